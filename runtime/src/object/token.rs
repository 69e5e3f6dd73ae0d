//! The proof that a thread is attached.

use std::fmt;
use std::marker::PhantomData;

use crate::capi::CApi;
use crate::error::Result;
use crate::library::Library;
use crate::object::Object;

/// Proof that this thread is attached to the interpreter, for the lifetime `'py`.
///
/// It has no size, and cannot leave its thread. Get one from [`Python::attach`].
///
/// ```
/// use python_capi::Python;
///
/// let answer: i32 = Python::attach(|py| py.eval("6 * 7")?.extract())?;
/// assert_eq!(answer, 42);
/// # Ok::<(), python_capi::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Python<'py>(PhantomData<(&'py (), *mut ())>);

impl<'py> Python<'py> {
    /// # Safety
    /// The thread is attached for as long as the token, or anything made with it, is used.
    /// `'py` must not be `'static` wherever a user's code sees it.
    #[inline]
    pub(crate) unsafe fn assume_attached() -> Self {
        Self(PhantomData)
    }

    /// The library that this Python runs from, which knows its version and flavour.
    #[inline]
    pub fn library(self) -> &'static Library {
        // SAFETY: a token is only made once a library has been accepted, and that is never undone.
        unsafe { Library::current().unwrap_unchecked() }
    }

    /// `None`.
    #[inline]
    pub fn none(self) -> Result<Object<'py>> {
        CApi::_Py_NoneStruct(self)
    }
}

impl fmt::Debug for Python<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Python({})", self.library().version())
    }
}
