//! Identity, attributes and constants.

use std::ffi::{CStr, c_uint};

use super::builtin::{self, none_if_raised};
use crate::capi::wrapper::decode;
use crate::capi::{CApi, plain};
use crate::error::{Error, Exception, Result};
use crate::ffi::{self, Py_hash_t};
use crate::object::{Object, Python};

#[inline]
pub fn Py_Is<'py>(_py: Python<'py>, left: &Object<'py>, right: &Object<'py>) -> Result<bool> {
    Ok(left.is(right))
}

#[inline]
pub fn Py_IsNone(_py: Python<'_>, object: &Object<'_>) -> Result<bool> {
    Ok(object.is_none())
}

#[inline]
pub fn Py_IsTrue(py: Python<'_>, object: &Object<'_>) -> Result<bool> {
    Ok(object.is(&CApi::Py_True(py)?))
}

#[inline]
pub fn Py_IsFalse(py: Python<'_>, object: &Object<'_>) -> Result<bool> {
    Ok(object.is(&CApi::Py_False(py)?))
}

#[inline]
pub fn PyObject_GenericHash(py: Python<'_>, object: &Object<'_>) -> Result<Py_hash_t> {
    let hash = builtin::method(py, CApi::PyBaseObject_Type, c"__hash__", &[object])?;
    CApi::PyLong_AsSsize_t(py, &hash)
}

#[inline]
pub fn PyObject_GetOptionalAttr<'py>(
    py: Python<'py>,
    object: &Object<'py>,
    name: &Object<'py>,
) -> Result<Option<Object<'py>>> {
    none_if_raised(
        py,
        CApi::PyExc_AttributeError,
        CApi::PyObject_GetAttr(py, object, name),
    )
}

#[inline]
pub fn PyObject_GetOptionalAttrString<'py>(
    py: Python<'py>,
    object: &Object<'py>,
    name: &CStr,
) -> Result<Option<Object<'py>>> {
    PyObject_GetOptionalAttr(py, object, &decode(py, name)?)
}

#[inline]
pub fn PyObject_HasAttrWithError<'py>(
    py: Python<'py>,
    object: &Object<'py>,
    name: &Object<'py>,
) -> Result<bool> {
    Ok(PyObject_GetOptionalAttr(py, object, name)?.is_some())
}

#[inline]
pub fn PyObject_HasAttrStringWithError(
    py: Python<'_>,
    object: &Object<'_>,
    name: &CStr,
) -> Result<bool> {
    Ok(PyObject_GetOptionalAttrString(py, object, name)?.is_some())
}

#[inline]
pub fn PyObject_DelAttr<'py>(
    py: Python<'py>,
    object: &Object<'py>,
    name: &Object<'py>,
) -> Result<()> {
    CApi::PyObject_SetAttr(py, object, name, None)
}

#[inline]
pub fn PyObject_DelAttrString(py: Python<'_>, object: &Object<'_>, name: &CStr) -> Result<()> {
    CApi::PyObject_SetAttrString(py, object, name, None)
}

#[inline]
pub fn Py_GetConstant<'py>(py: Python<'py>, id: c_uint) -> Result<Object<'py>> {
    match id {
        ffi::Py_CONSTANT_NONE => CApi::Py_None(py),
        ffi::Py_CONSTANT_FALSE => CApi::Py_False(py),
        ffi::Py_CONSTANT_TRUE => CApi::Py_True(py),
        ffi::Py_CONSTANT_ELLIPSIS => CApi::Py_Ellipsis(py),
        ffi::Py_CONSTANT_NOT_IMPLEMENTED => CApi::Py_NotImplemented(py),
        ffi::Py_CONSTANT_ZERO => CApi::PyLong_FromLong(py, 0),
        ffi::Py_CONSTANT_ONE => CApi::PyLong_FromLong(py, 1),
        ffi::Py_CONSTANT_EMPTY_STR => plain::string(py, ""),
        ffi::Py_CONSTANT_EMPTY_BYTES => CApi::PyBytes_FromStringAndSize(py, b""),
        ffi::Py_CONSTANT_EMPTY_TUPLE => plain::tuple_of(py, std::iter::empty()),
        _ => {
            let message = format!("{id} is not one of the `Py_CONSTANT_*` numbers");
            Err(Error::deferred(Exception::SystemError, message))
        }
    }
}
