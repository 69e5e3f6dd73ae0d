//! Errors as Python exceptions: taking, raising and inspecting them.

use std::ptr::null_mut;

use super::{Error, Exception, Repr, Result};
use crate::capi::wrapper::owned;
use crate::capi::{CApi, plain};
use crate::object::{Object, Python};

impl Error {
    /// An exception of `class`, made with `message` as its one argument.
    ///
    /// This is for a class that is not built in; for those, see [`Exception::error`].
    /// If making it fails, that failure is returned instead.
    ///
    /// ```
    /// # python_capi::Python::attach(|py| {
    /// let class = py.import("statistics")?.getattr("StatisticsError")?;
    /// let error = python_capi::Error::new(&class, "no rows");
    /// assert_eq!(error.to_string(), "StatisticsError: no rows");
    /// # Ok(()) }).unwrap();
    /// ```
    pub fn new(class: &Object<'_>, message: &str) -> Self {
        instantiate(class, message).map_or_else(|error| error, Self::from_value)
    }

    /// Wraps an exception instance. Anything else gives a `TypeError`, as `raise` would.
    pub fn from_value(exception: Object<'_>) -> Self {
        match CApi::PyExc_BaseException(exception.py()) {
            Ok(base) if exception.is_of(&base) => Self::raised(exception),
            Ok(_) => Self::expected("an instance of BaseException", &exception),
            Err(error) => error,
        }
    }

    /// Takes the pending exception, if there is one. Only a raw call can have left one.
    ///
    /// ```
    /// # python_capi::Python::attach(|py| {
    /// use python_capi::{CApi, Error};
    ///
    /// let (length_of, none) = (CApi::symbols().PyObject_Size().get()?, py.none()?);
    /// // SAFETY: the thread is attached, and the exception is taken before any other call.
    /// let length = unsafe { length_of(none.as_ptr()) };
    /// assert!(length == -1 && Error::take(py).is_some());
    /// # Ok(()) }).unwrap();
    /// ```
    #[inline]
    pub fn take(py: Python<'_>) -> Option<Self> {
        // SAFETY: `py` proves attachment, and the call hands over the reference that it returns.
        unsafe {
            match raw!(PyErr_GetRaisedException()) {
                Some(exception) => owned(py, exception).map(Self::raised),
                None => Self::fetch(py),
            }
        }
    }

    /// Before 3.12, a pending exception is three objects.
    #[inline(never)] // Inlined, it slows `take` on later versions past the benchmark's target.
    fn fetch(py: Python<'_>) -> Option<Self> {
        let mut parts = [null_mut(); 3];
        let [class, value, traceback] = parts.each_mut().map(std::ptr::from_mut);
        // SAFETY: `py` proves attachment, and the calls hand over the references that they write.
        unsafe {
            raw!(PyErr_Fetch(class, value, traceback));
            raw!(PyErr_NormalizeException(class, value, traceback));
            let [_class, value, traceback] = parts.map(|part| owned(py, part));
            let error = Self::from_value(value?);
            if let (Repr::Raised(raised), Some(traceback)) = (error.repr(), traceback)
                && let exception = raised.exception(py).as_ptr()
                && raw!(PyException_SetTraceback(exception, traceback.as_ptr())) != Some(0)
            {
                raw!(PyErr_Clear());
            }
            Some(error)
        }
    }

    /// Makes this the pending exception. Only the trampoline calls this: safe code never runs with one.
    #[cold]
    pub(crate) fn restore(self, py: Python<'_>) {
        if let Repr::Deferred(deferred) = self.repr()
            && let Ok((class, text)) = deferred.parts(py)
        {
            // SAFETY: `py` proves attachment, and `class` is a class of exceptions.
            unsafe { raw!(PyErr_SetObject(class.as_ptr(), text.as_ptr())) };
            return;
        }
        let was_raised = self.is_raised();
        // If the exception cannot be made, the reason is raised, which is as a rule a `MemoryError`.
        let parts = self
            .value(py)
            .or_else(|error| error.value(py))
            .and_then(|value| Ok((value.get_type()?, value)));
        drop(self);
        // SAFETY: `py` proves attachment, `value` is an exception of `class`, and `PyErr_Restore`
        // takes over the three references that it is given.
        unsafe {
            match parts {
                Ok((class, value)) if was_raised => {
                    let traceback =
                        raw!(PyException_GetTraceback(value.as_ptr())).unwrap_or(null_mut());
                    raw!(PyErr_Restore(class.into_ptr(), value.into_ptr(), traceback));
                }
                // `PyErr_SetObject` also records the exception being handled as the new one's context.
                Ok((class, value)) => _ = raw!(PyErr_SetObject(class.as_ptr(), value.as_ptr())),
                Err(_) => _ = raw!(PyErr_NoMemory()),
            }
        }
    }

    /// Works out the summary while the thread is still attached, so that showing it needs no GIL.
    #[cold]
    pub(crate) fn prepare_to_leave(&self, py: Python<'_>) {
        match self.unwrapped().repr() {
            Repr::Raised(raised) => raised.summarise(py),
            Repr::Lazy(lazy) if lazy.message.is_none() => {
                _ = lazy.made(py).map(|made| made.prepare_to_leave(py));
            }
            Repr::Caused { error, cause } => {
                error.prepare_to_leave(py);
                cause.prepare_to_leave(py);
            }
            _ => {}
        }
    }

    /// The exception instance. For an error that Python did not raise, it is made as if raising it.
    pub fn value<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        match self.unwrapped().repr() {
            Repr::Raised(raised) => Ok(raised.exception(py).clone()),
            Repr::Deferred(deferred) => {
                let (class, text) = deferred.parts(py)?;
                plain::call(&class, &[&text])
            }
            Repr::Lazy(lazy) => lazy.made(py)?.value(py),
            Repr::Caused { error, cause } => {
                let exception = error.value(py)?;
                CApi::PyException_SetCause(py, &exception, Some(cause.value(py)?))?;
                Ok(exception)
            }
            Repr::Message(..) | Repr::Other(_) => self.unwrapped().new_exception(py),
        }
    }

    /// Whether `except class:` would catch this. `class` may be a tuple of classes.
    pub fn is_instance(&self, class: &Object<'_>) -> bool {
        let py = class.py();
        let matches = |given: &Object<'_>| CApi::PyErr_GivenExceptionMatches(py, given, class);
        let answer = match self.repr() {
            Repr::Raised(raised) if raised.exception(py).type_ptr() == class.as_ptr().cast() => {
                Ok(true)
            }
            // Its class tells, so the exception need not be made.
            Repr::Deferred(deferred) => (deferred.class)(py).and_then(|own| matches(&own)),
            _ => self.value(py).and_then(|value| matches(&value)),
        };
        answer.unwrap_or(false)
    }

    /// Whether `except class:` would catch this, for a built-in class.
    #[inline]
    pub fn is(&self, py: Python<'_>, class: Exception) -> bool {
        class.class(py).is_ok_and(|class| self.is_instance(&class))
    }

    /// The exception named by `raise … from`, or that which the source of a Rust error becomes.
    pub fn cause(&self, py: Python<'_>) -> Option<Self> {
        CApi::PyException_GetCause(py, &self.value(py).ok()?)
            .ok()
            .flatten()
            .map(Self::from_value)
    }

    /// The traceback, with its chain of causes, as Python's `traceback` module prints it.
    ///
    /// If that module fails, this is the one line of `Display`.
    pub fn traceback(&self, py: Python<'_>) -> String {
        #[cfg(feature = "worker")]
        if let Some(text) = super::failure::Failure::of(self).and_then(|it| it.traceback()) {
            return text.to_owned();
        }
        let format = || {
            let value = self.value(py)?;
            let traceback =
                CApi::PyException_GetTraceback(py, &value)?.map_or_else(|| py.none(), Ok)?;
            let format = plain::module_member(py, "traceback", "format_exception")?;
            let lines = plain::call(&format, &[&value.get_type()?, &value, &traceback])?;
            CApi::PyUnicode_Join(py, &plain::string(py, "")?, &lines)?.escaped_text()
        };
        format().unwrap_or_else(|_: Self| format!("{self}\n"))
    }
}

pub(super) fn instantiate<'py>(class: &Object<'py>, message: &str) -> Result<Object<'py>> {
    plain::call(class, &[&plain::string(class.py(), message)?])
}
