//! Calls made of `CApi` alone, for the code that lies below the object API.

use std::ffi::CStr;

use crate::capi::CApi;
use crate::error::Result;
use crate::object::{Object, Python};

/// `module.name`.
pub(crate) fn member<'py>(py: Python<'py>, module: &CStr, name: &CStr) -> Result<Object<'py>> {
    attribute(&CApi::PyImport_ImportModule(py, module)?, name)
}

pub(crate) fn attribute<'py>(object: &Object<'py>, name: &CStr) -> Result<Object<'py>> {
    CApi::PyObject_GetAttrString(object.py(), object, name)
}

/// `function(*arguments)`.
pub(crate) fn call<'py>(function: &Object<'py>, arguments: &[&Object<'py>]) -> Result<Object<'py>> {
    let py = function.py();
    // SAFETY: it has no items to set.
    let list = unsafe { CApi::PyList_New(py, 0) }?;
    for argument in arguments {
        CApi::PyList_Append(py, &list, argument)?;
    }
    CApi::PyObject_Call(py, function, &CApi::PyList_AsTuple(py, &list)?, None)
}

pub(crate) fn string<'py>(py: Python<'py>, text: &str) -> Result<Object<'py>> {
    CApi::PyUnicode_FromStringAndSize(py, text.as_bytes())
}
