//! A native function as a Rust value.

use std::ffi::{c_int, c_void};
use std::fmt;
use std::marker::PhantomData;

use super::signature::{PointerFree, Signature};
use super::source;
use super::source::description::{self, NativeSource, Trailing};
use super::value::Output;
use super::{raising, workqueue};
use crate::api::{FromPython, IntoPython};
use crate::error::{Error, Result};
use crate::interpreter::trampoline::unraisable;
use crate::library::os::keep_loaded;
use crate::object::{Handle, Object, Python};

/// A native function of type `S`, such as `fn(f64) -> f64`, and the Python object that owns it.
///
/// ```
/// # use python_capi::native::NativeFn;
/// # python_capi::Python::attach(|py| {
/// py.run("from ctypes import CFUNCTYPE, c_int")?;
/// let callback = py.eval("CFUNCTYPE(c_int, c_int, c_int)(max)")?;
/// let max: NativeFn<fn(i32, i32) -> i32> = callback.extract()?;
/// assert_eq!(max.call((2, 5)), 5);
/// # Ok(()) }).unwrap();
/// ```
///
/// Get one with [`Object::extract`], or as a function's parameter, from:
///
/// - a numba `cfunc`, or an `njit` function, which is compiled for `S` if need be;
/// - an object with `__wrapper_address__()` and `signature()`;
/// - a ctypes or cffi function;
/// - a capsule named by a C declaration, such as an entry of a Cython module's `__pyx_capi__`;
/// - a `scipy.LowLevelCallable`, whose user data is passed for a last `void *` that `S` leaves out.
///
/// Binding fails with a `TypeError` unless the declared signature is `S`, if an `njit` function's
/// integers may not fit its result, or if ctypes would do more than call the function, as it does
/// with an `errcheck`. An impossible address is a `ValueError`. Converted to Python, the value is
/// the object that it came from.
///
/// # Threads
/// Any thread may call it without being attached. A call [attaches](Self::attaches) by itself if
/// the function needs that, and numba does in order to report an exception. So
/// [`detach`](Python::detach) before waiting for threads that make calls.
///
/// numba's `workqueue` thread pool aborts if two threads enter it at once, so calls that use it
/// run one at a time. That cannot cover the calls that Python code makes by itself.
pub struct NativeFn<S> {
    pub(super) code: *const c_void,
    /// Whether a call is just a call of `code`, so that the usual case takes one test.
    pub(super) is_direct: bool,
    attaches: bool,
    uses_workqueue: bool,
    trailing: Trailing,
    pub(super) source: Option<Handle>,
    pub(super) owner: Option<Handle>,
    signature: PhantomData<S>,
}

// SAFETY: the pointers are only called or passed on, and the sources declare functions that any
// thread may call, attached if `attaches` says so.
unsafe impl<S> Send for NativeFn<S> {}
// SAFETY: as for `Send`.
unsafe impl<S> Sync for NativeFn<S> {}

impl<S: Signature> FromPython<'_> for NativeFn<S> {
    fn from_python(object: &Object<'_>) -> Result<Self> {
        let source = required_source::<S>(object)?;
        if let Some(wider) = &source.wider_result {
            return Err(Error::type_error(format!(
                "cannot bind {object} as a native {}: its result is {wider}, which may not fit; \
                 bind it with that result, or use a `Callable`, which checks each value",
                S::prototype()
            )));
        }
        Self::checked(object, source)
    }
}

fn required_source<S: Signature>(object: &Object<'_>) -> Result<NativeSource> {
    let wanted = S::prototype();
    source::find(object, &wanted)?.ok_or_else(|| {
        let what = format!("a native {wanted} from numba, ctypes, cffi, Cython or SciPy");
        Error::expected(&what, object)
    })
}

impl<S: Signature> NativeFn<S> {
    /// Binds like [`Object::extract`], on a thread that need not be attached.
    pub fn from_handle(handle: &Handle) -> Result<Self> {
        Python::attach(|py| handle.bind(py).extract())
    }

    /// Binds whatever signature the object declares, or none. The address is still checked.
    ///
    /// # Safety
    /// The object's function is a C function of type `S`.
    pub unsafe fn from_object_unchecked(object: &Object<'_>) -> Result<Self> {
        let source = required_source::<S>(object)?;
        let trailing = source.fit(&S::prototype()).unwrap_or(Trailing::None);
        Self::bound(object, source, trailing)
    }

    /// A Rust function, to hand to Python. As in any `extern "C"` function, a panic in it aborts.
    ///
    /// ```
    /// # use python_capi::native::NativeFn;
    /// # python_capi::Python::attach(|py| {
    /// extern "C" fn square(x: f64) -> f64 {
    ///     x * x
    /// }
    /// let square = NativeFn::<fn(f64) -> f64>::from_fn(square);
    /// assert_eq!(py.eval("lambda f: f(3)")?.call((square,))?.extract::<f64>()?, 9.0);
    /// # Ok(()) }).unwrap();
    /// ```
    pub fn from_fn(function: S::Extern) -> Self {
        Self::at(S::address(function))
    }

    /// The function at `address`. It fails if that is 0 or -1.
    ///
    /// # Safety
    /// It is a C function of type `S` that any thread may call, for as long as this value or
    /// anything made from it is used.
    pub unsafe fn from_address(address: *const c_void) -> Result<Self> {
        description::checked(address).map(Self::at)
    }

    fn at(code: *const c_void) -> Self {
        Self {
            code,
            is_direct: true,
            attaches: false,
            uses_workqueue: false,
            trailing: Trailing::None,
            source: None,
            owner: None,
            signature: PhantomData,
        }
    }

    pub(super) fn checked(object: &Object<'_>, source: NativeSource) -> Result<Self> {
        let wanted = S::prototype();
        wanted.check_abi()?;
        if let Some(addition) = source.python_adds {
            return Err(Error::type_error(format!(
                "cannot call this ctypes function natively, which would ignore {addition}; \
                 bind a copy without that, or use a `Callable`, which goes through Python"
            )));
        }
        match source.fit(&wanted) {
            Some(trailing) => Self::bound(object, source, trailing),
            None => Err(wanted.mismatch(&source.declaration?.prototype)),
        }
    }

    fn bound(object: &Object<'_>, source: NativeSource, trailing: Trailing) -> Result<Self> {
        let (py, mut code, mut owner) = (object.py(), source.code?, source.owner);
        // A cffi function does not keep its library open.
        keep_loaded(code);
        if let Some((copier, arguments)) = source.copier {
            let arguments = Vec::from_iter(arguments.into_iter().map(|it| it.into_object(py)));
            let copy = raising::function(py, copier)?.call(arguments)?;
            if !copy.is_none() {
                code = description::code_at(&copy.get_item(0)?)?;
                owner = Some((owner, copy).into_python(py)?.unbind());
            }
        }
        let attaches = source.attaches || source.uses_workqueue;
        Ok(Self {
            is_direct: !attaches && trailing == Trailing::None,
            attaches,
            uses_workqueue: source.uses_workqueue,
            trailing,
            source: Some(object.clone().unbind()),
            owner,
            ..Self::at(code)
        })
    }

    /// Whether each call attaches, as it does for a Python callback, a function of `ctypes.PyDLL`,
    /// numba's `parallel=True`, and a capsule that is not one of SciPy's.
    pub fn attaches(&self) -> bool {
        self.attaches
    }

    /// Stops calls from attaching.
    ///
    /// # Safety
    /// The function may be called by detached threads, several at once, and leaves no exception
    /// set. In Cython's words it is `noexcept nogil`.
    #[must_use]
    pub unsafe fn assume_nogil(mut self) -> Self {
        self.attaches = false;
        self.is_direct = self.trailing == Trailing::None;
        self
    }

    /// Calls the function. One argument is written `(value,)`.
    ///
    /// An exception cannot come back: it goes to `sys.unraisablehook`, and the result is zero. A
    /// call that must attach and cannot, because Python has been finalised, returns zero too. To
    /// get an `Err` for both, convert this into a [`Callable`](super::Callable).
    ///
    /// A signature with pointers has only [`call_unchecked`](Self::call_unchecked):
    ///
    /// ```compile_fail,E0277
    /// fn read(function: python_capi::native::NativeFn<fn(*const f64) -> f64>) -> f64 {
    ///     function.call((std::ptr::null(),))
    /// }
    /// ```
    #[inline]
    pub fn call(&self, args: S::Args) -> S::Output
    where
        S: PointerFree,
    {
        // SAFETY: there are no pointers, and the source declared the function for such numbers.
        unsafe { self.call_unchecked(args) }
    }

    /// As [`call`](Self::call), for a signature with pointers.
    ///
    /// ```
    /// # use python_capi::native::NativeFn;
    /// # python_capi::Python::attach(|py| {
    /// py.run("from ctypes import CFUNCTYPE, POINTER, c_int")?;
    /// let callback = py.eval("CFUNCTYPE(c_int, POINTER(c_int))(lambda p: p[0])")?;
    /// let read: NativeFn<fn(*const i32) -> i32> = callback.extract()?;
    /// // SAFETY: the function reads one `i32`.
    /// assert_eq!(unsafe { read.call_unchecked((&7,)) }, 7);
    /// # Ok(()) }).unwrap();
    /// ```
    ///
    /// # Safety
    /// Each pointer is valid for all that the function does with it. `const` is not checked when
    /// binding, so that includes any writing.
    #[inline]
    pub unsafe fn call_unchecked(&self, args: S::Args) -> S::Output {
        // SAFETY: the signature was checked or vouched for, and the caller vouches for the pointers.
        unsafe {
            if self.is_direct {
                S::invoke(self.code, args)
            } else {
                self.call_indirectly(args)
            }
        }
    }

    /// # Safety
    /// As for `call_unchecked`.
    #[cold]
    unsafe fn call_indirectly(&self, args: S::Args) -> S::Output {
        // SAFETY: the pointers in `args` are valid, and what needs attachment runs attached.
        unsafe {
            if !self.attaches {
                return self.invoke(args);
            }
            let attached = Python::attach(|py| {
                let output = workqueue::lock_if(py, self.uses_workqueue, || self.invoke(args))?;
                Ok(Error::take(py).map_or(output, |error| {
                    unraisable(|_| Err(error));
                    S::Output::ZERO
                }))
            });
            attached.unwrap_or(S::Output::ZERO)
        }
    }

    /// As `call`, but an exception that the function delivers or leaves set is returned.
    #[inline]
    pub(super) fn try_call(&self, args: S::Args) -> Result<S::Output>
    where
        S: PointerFree,
    {
        if !self.attaches {
            return raising::catch(|| self.call(args));
        }
        Python::attach(|py| {
            // SAFETY: as in `call`, and the thread is attached.
            let call = || raising::catch(|| unsafe { self.invoke(args) });
            let output = workqueue::lock_if(py, self.uses_workqueue, call)?;
            Error::take(py).map_or(output, Err)
        })
    }

    /// # Safety
    /// As for `call_unchecked`, and the thread is attached if the function needs that.
    #[inline]
    unsafe fn invoke(&self, args: S::Args) -> S::Output {
        // SAFETY: the pointers in `args` are valid, the thread is attached if it must be, and
        // `trailing` is what the declaration has beyond `S`.
        unsafe {
            match self.trailing {
                Trailing::None => S::invoke(self.code, args),
                Trailing::SkipDispatch => S::invoke_with::<c_int>(self.code, args, 0),
                Trailing::UserData(data) => S::invoke_with(self.code, args, data),
            }
        }
    }
}

impl<S: Signature> fmt::Debug for NativeFn<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "NativeFn({} at {:p})", S::prototype(), self.code)
    }
}
