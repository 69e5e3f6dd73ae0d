//! Exceptions.

use std::ptr::null_mut;

use super::builtin;
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::object::{Object, Python};

#[inline]
pub fn PyErr_GetRaisedException<'py>(py: Python<'py>) -> Result<Option<Object<'py>>> {
    Error::take(py).map(|error| error.value(py)).transpose()
}

#[inline]
pub fn PyErr_SetRaisedException(_py: Python<'_>, exception: Object<'_>) -> Result<()> {
    Err(Error::from_value(exception))
}

#[inline]
pub fn PyErr_GetHandledException<'py>(py: Python<'py>) -> Result<Option<Object<'py>>> {
    Ok(CApi::PyErr_GetExcInfo(py)?.1)
}

#[inline]
pub fn PyErr_DisplayException(py: Python<'_>, exception: &Object<'_>) -> Result<()> {
    let (class, traceback) = (
        exception.get_type()?,
        CApi::PyException_GetTraceback(py, exception)?,
    );
    // SAFETY: an exception's traceback is absent, `None` or a traceback.
    unsafe { CApi::PyErr_Display(py, Some(&class), exception, traceback.as_ref()) }
}

#[inline]
pub fn PyException_GetArgs<'py>(_py: Python<'py>, exception: &Object<'py>) -> Result<Object<'py>> {
    builtin::member(CApi::PyExc_BaseException, exception, c"args")
}

/// `BaseException.__init__` keeps the very tuple that it is called with, whereas assigning to
/// `args` makes a plain tuple of a named one. So does the wrapper of `PyObject_Call`.
#[inline]
pub fn PyException_SetArgs<'py>(
    py: Python<'py>,
    exception: &Object<'py>,
    args: &Object<'py>,
) -> Result<()> {
    let init = builtin::member(CApi::PyExc_BaseException, exception, c"__init__")?;
    // SAFETY: `py` proves attachment, the wrapper checked that `args` is a tuple, and the result is new.
    unsafe {
        let result = raw!(PyObject_Call(init.as_ptr(), args.as_ptr(), null_mut()));
        Object::from_owned_ptr(py, result.unwrap_or(null_mut())).map(drop)
    }
}
