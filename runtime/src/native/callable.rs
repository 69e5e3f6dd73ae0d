//! One way to call a function, compiled or not.

use std::fmt;

use super::function::NativeFn;
use super::signature::PointerFree;
use super::source::{self, numba::is_dispatcher};
use super::workqueue;
use crate::api::{FromPython, IntoPython};
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::object::{Handle, Object, Python};

/// A function of type `S` that is called natively if it can be, and through Python if not.
///
/// It binds what [`NativeFn`] does, with the same checks, and any other callable. An `njit`
/// function whose compiled signatures are not `S` is called through Python too, and so is a
/// ctypes function with an `errcheck`, its own `from_param` or a byte-swapped type.
///
/// ```
/// use python_capi::{Python, native::Callable};
///
/// let inverse: Callable<fn(f64) -> f64> = Python::attach(|py| py.eval("lambda x: 1 / x")?.extract())?;
/// assert_eq!(inverse.call((4.0,))?, 0.25);
/// assert!(inverse.call((0.0,)).is_err());
/// # Ok::<(), python_capi::Error>(())
/// ```
pub struct Callable<S>(Route<S>);

enum Route<S> {
    Native(NativeFn<S>),
    Python {
        function: Handle,
        uses_workqueue: bool,
    },
}

impl<S: PointerFree> FromPython<'_> for Callable<S> {
    fn from_python(object: &Object<'_>) -> Result<Self> {
        let wanted = S::prototype();
        let uses_workqueue = match source::find(object, &wanted)? {
            // A dispatcher converts its arguments and result itself, so Python can always call it.
            Some(source) if source.code.is_err() && is_dispatcher(object)? => source.uses_workqueue,
            // ctypes would call a null address too, so that is still refused.
            Some(source) if source.python_adds.is_some() => source.code.map(|_| false)?,
            Some(source) => return NativeFn::checked(object, source).map(Self::from),
            None if CApi::PyCallable_Check(object.py(), object)? => false,
            None => {
                return Err(Error::expected(
                    &format!("a callable or a native {wanted}"),
                    object,
                ));
            }
        };
        let function = object.clone().unbind();
        Ok(Self(Route::Python {
            function,
            uses_workqueue,
        }))
    }
}

impl<S: PointerFree> From<NativeFn<S>> for Callable<S> {
    fn from(function: NativeFn<S>) -> Self {
        Self(Route::Native(function))
    }
}

impl<S: PointerFree> Callable<S> {
    /// Calls the function, attaching if it needs that. One argument is written `(value,)`.
    ///
    /// # Errors
    /// What the function raises, whether it is plain Python, numba's or a callback, or a result
    /// that does not fit the type.
    #[inline]
    pub fn call(&self, args: S::Args) -> Result<S::Output> {
        match &self.0 {
            Route::Native(function) => function.try_call(args),
            Route::Python {
                function,
                uses_workqueue,
            } => Python::attach(|py| {
                workqueue::lock_if(py, *uses_workqueue, || {
                    S::call_python(function.bind(py), args)
                })?
            }),
        }
    }

    /// The native function, unless calls go through Python.
    pub fn as_native(&self) -> Option<&NativeFn<S>> {
        match &self.0 {
            Route::Native(function) => Some(function),
            Route::Python { .. } => None,
        }
    }
}

/// Gives the object that the value came from.
impl<'py, S: PointerFree> IntoPython<'py> for &Callable<S> {
    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        match &self.0 {
            Route::Native(function) => function.into_python(py),
            Route::Python { function, .. } => function.into_python(py),
        }
    }
}

impl<'py, S: PointerFree> IntoPython<'py> for Callable<S> {
    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        (&self).into_python(py)
    }
}

impl<S: PointerFree> fmt::Debug for Callable<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Route::Native(function) => write!(f, "Callable({function:?})"),
            Route::Python { .. } => write!(f, "Callable({} through Python)", S::prototype()),
        }
    }
}
