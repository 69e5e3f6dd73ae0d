//! Tuples, lists, dictionaries and other mappings.

use std::ffi::CStr;

use super::builtin::{self, none_if_raised};
use crate::capi::wrapper::decode;
use crate::capi::{CApi, plain};
use crate::error::Result;
use crate::ffi::Py_ssize_t;
use crate::object::{Object, Python};

#[inline]
pub fn PyTuple_FromArray<'py>(py: Python<'py>, items: &[Object<'py>]) -> Result<Object<'py>> {
    plain::tuple_of(py, items.iter().cloned())
}

#[inline]
pub fn PyList_GetItemRef<'py>(
    py: Python<'py>,
    list: &Object<'py>,
    index: Py_ssize_t,
) -> Result<Object<'py>> {
    CApi::PyList_GetItem(py, list, index)
}

#[inline]
pub fn PyList_Extend<'py>(
    py: Python<'py>,
    list: &Object<'py>,
    iterable: &Object<'py>,
) -> Result<()> {
    builtin::method(py, CApi::PyList_Type, c"extend", &[list, iterable]).map(drop)
}

#[inline]
pub fn PyList_Clear(py: Python<'_>, list: &Object<'_>) -> Result<()> {
    CApi::PyList_SetSlice(py, list, 0, Py_ssize_t::MAX, None)
}

#[inline]
pub fn PyDict_ContainsString(py: Python<'_>, dict: &Object<'_>, key: &CStr) -> Result<bool> {
    CApi::PyDict_Contains(py, dict, &decode(py, key)?)
}

#[inline]
pub fn PyDict_GetItemRef<'py>(
    py: Python<'py>,
    dict: &Object<'py>,
    key: &Object<'py>,
) -> Result<Option<Object<'py>>> {
    CApi::PyDict_GetItemWithError(py, dict, key)
}

#[inline]
pub fn PyDict_GetItemStringRef<'py>(
    py: Python<'py>,
    dict: &Object<'py>,
    key: &CStr,
) -> Result<Option<Object<'py>>> {
    PyDict_GetItemRef(py, dict, &decode(py, key)?)
}

#[inline]
pub fn PyDict_SetDefaultRef<'py>(
    py: Python<'py>,
    dict: &Object<'py>,
    key: &Object<'py>,
    default: &Object<'py>,
) -> Result<(bool, Object<'py>)> {
    // The value alone cannot tell whether the key was there: it may have been `default` already.
    if let Some(value) = PyDict_GetItemRef(py, dict, key)? {
        return Ok((true, value));
    }
    let value = CApi::PyDict_SetDefault(py, dict, key, default)?;
    Ok((!value.is(default), value))
}

#[inline]
pub fn PyDict_Pop<'py>(
    py: Python<'py>,
    dict: &Object<'py>,
    key: &Object<'py>,
) -> Result<Option<Object<'py>>> {
    let absent = plain::call(&CApi::PyBaseObject_Type(py)?, &[])?;
    let value = builtin::method(py, CApi::PyDict_Type, c"pop", &[dict, key, &absent])?;
    Ok(Some(value).filter(|value| !value.is(&absent)))
}

#[inline]
pub fn PyDict_PopString<'py>(
    py: Python<'py>,
    dict: &Object<'py>,
    key: &CStr,
) -> Result<Option<Object<'py>>> {
    PyDict_Pop(py, dict, &decode(py, key)?)
}

#[inline]
pub fn PyMapping_GetOptionalItem<'py>(
    py: Python<'py>,
    mapping: &Object<'py>,
    key: &Object<'py>,
) -> Result<Option<Object<'py>>> {
    none_if_raised(
        py,
        CApi::PyExc_KeyError,
        CApi::PyObject_GetItem(py, mapping, key),
    )
}

#[inline]
pub fn PyMapping_GetOptionalItemString<'py>(
    py: Python<'py>,
    mapping: &Object<'py>,
    key: &CStr,
) -> Result<Option<Object<'py>>> {
    PyMapping_GetOptionalItem(py, mapping, &decode(py, key)?)
}

#[inline]
pub fn PyMapping_HasKeyWithError<'py>(
    py: Python<'py>,
    mapping: &Object<'py>,
    key: &Object<'py>,
) -> Result<bool> {
    Ok(PyMapping_GetOptionalItem(py, mapping, key)?.is_some())
}

#[inline]
pub fn PyMapping_HasKeyStringWithError(
    py: Python<'_>,
    mapping: &Object<'_>,
    key: &CStr,
) -> Result<bool> {
    Ok(PyMapping_GetOptionalItemString(py, mapping, key)?.is_some())
}
