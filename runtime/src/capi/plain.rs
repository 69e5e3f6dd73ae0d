//! The few calls that errors, `eval`, start-up and exit make, out of line.
//!
//! Every program carries that code, and the object API is inlined for speed.

use std::ffi::CStr;

use crate::capi::CApi;
use crate::error::Result;
use crate::object::{Object, Python};

/// `module.name`.
#[inline(never)]
pub(crate) fn member<'py>(py: Python<'py>, module: &CStr, name: &CStr) -> Result<Object<'py>> {
    attribute(&CApi::PyImport_ImportModule(py, module)?, name)
}

#[inline(never)]
pub(crate) fn attribute<'py>(object: &Object<'py>, name: &CStr) -> Result<Object<'py>> {
    CApi::PyObject_GetAttrString(object.py(), object, name)
}

/// `function(*arguments)`.
#[inline]
pub(crate) fn call<'py>(function: &Object<'py>, arguments: &[&Object<'py>]) -> Result<Object<'py>> {
    call_with(function, arguments, None)
}

/// `function(*arguments, **keywords)`.
#[inline(never)]
pub(crate) fn call_with<'py>(
    function: &Object<'py>,
    arguments: &[&Object<'py>],
    keywords: Option<&Object<'py>>,
) -> Result<Object<'py>> {
    let (py, list) = (function.py(), empty_list(function.py())?);
    for argument in arguments {
        CApi::PyList_Append(py, &list, argument)?;
    }
    CApi::PyObject_Call(py, function, &CApi::PyList_AsTuple(py, &list)?, keywords)
}

#[inline(never)]
pub(crate) fn empty_list(py: Python<'_>) -> Result<Object<'_>> {
    // SAFETY: it has no items to set.
    unsafe { CApi::PyList_New(py, 0) }
}

#[inline(never)]
pub(crate) fn string<'py>(py: Python<'py>, text: &str) -> Result<Object<'py>> {
    CApi::PyUnicode_FromStringAndSize(py, text.as_bytes())
}
