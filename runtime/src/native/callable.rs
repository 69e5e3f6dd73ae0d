//! One way to call a function, compiled or not.

use std::fmt;

use super::function::NativeFn;
use super::signature::PointerFree;
use super::source::{self, numba::is_dispatcher};
use crate::catalog::CApi;
use crate::convert::{FromPython, IntoPython};
use crate::error::{Error, Result};
use crate::object::{Handle, Object};
use crate::token::Python;

/// A function of type `S` that is called natively if it can be, and through Python if not.
///
/// It binds what [`NativeFn`] does, with the same checks, and any other callable. An `njit`
/// function whose compiled signatures are not `S` is called through Python too.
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
    Python(Handle),
}

impl<S: PointerFree> FromPython<'_> for Callable<S> {
    fn from_python(object: &Object<'_>) -> Result<Self> {
        let wanted = S::prototype();
        match source::find(object, &wanted)? {
            // A dispatcher converts its arguments and result itself, so Python can always call it.
            Some(source) if !is_dispatcher(object)? || source.code.is_ok() => {
                NativeFn::checked(object, source).map(Self::from)
            }
            _ if CApi::PyCallable_Check(object.py(), object)? => {
                Ok(Self(Route::Python(object.clone().unbind())))
            }
            _ => Err(Error::expected(
                &format!("a callable or a native {wanted}"),
                object,
            )),
        }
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
    /// What a Python function raises, or a result that does not convert. Native code that swallows
    /// its exceptions, as numba's does, gives `Ok` with what [`NativeFn::call`] would.
    #[inline]
    pub fn call(&self, args: S::Args) -> Result<S::Output> {
        match &self.0 {
            Route::Native(function) => function.try_call(args),
            Route::Python(handle) => Python::attach(|py| S::call_python(handle.bind(py), args)),
        }
    }

    /// The native function, unless calls go through Python.
    pub fn as_native(&self) -> Option<&NativeFn<S>> {
        match &self.0 {
            Route::Native(function) => Some(function),
            Route::Python(_) => None,
        }
    }
}

/// Gives the object that the value came from.
impl<'py, S: PointerFree> IntoPython<'py> for &Callable<S> {
    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        match &self.0 {
            Route::Native(function) => function.into_python(py),
            Route::Python(handle) => handle.into_python(py),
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
            Route::Python(_) => write!(f, "Callable({} through Python)", S::prototype()),
        }
    }
}
