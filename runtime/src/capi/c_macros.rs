//! Safe equivalents of what C has only as macros. The tests of one type and the singletons are
//! expanded with the catalog, from the rows in `manifest/src/c_macros.rs`.
//!
//! Each has the shape of a wrapper, so that the catalog can take over a name that CPython exports.
#![allow(non_snake_case)]

use std::ffi::c_ulong;

use crate::capi::CApi;
use crate::error::Result;
use crate::object::{Object, Python};

impl CApi {
    /// The object's real type, on every version.
    #[inline]
    pub fn Py_TYPE<'py>(_py: Python<'py>, object: &Object<'py>) -> Result<Object<'py>> {
        object.get_type()
    }

    /// Whether the object's real type is exactly `class`, on every version.
    #[inline]
    pub fn Py_IS_TYPE<'py>(
        _py: Python<'py>,
        object: &Object<'py>,
        class: &Object<'py>,
    ) -> Result<bool> {
        Ok(object.type_ptr() == class.as_ptr().cast())
    }

    /// Whether the object's real type is, or derives from, `class`, which must be a type.
    #[inline]
    pub fn PyObject_TypeCheck<'py>(
        py: Python<'py>,
        object: &Object<'py>,
        class: &Object<'py>,
    ) -> Result<bool> {
        Self::PyType_IsSubtype(py, &object.get_type()?, class)
    }

    /// Whether `class`, which must be a type, has any of the `Py_TPFLAGS_*` bits in `flags`.
    #[inline]
    pub fn PyType_HasFeature<'py>(
        py: Python<'py>,
        class: &Object<'py>,
        flags: c_ulong,
    ) -> Result<bool> {
        Ok(Self::PyType_GetFlags(py, class)? & flags != 0)
    }

    /// Whether the object is `BaseException` or a class derived from it.
    #[inline]
    pub fn PyExceptionClass_Check<'py>(py: Python<'py>, object: &Object<'py>) -> Result<bool> {
        Ok(Self::PyType_Check(py, object)?
            && Self::PyType_IsSubtype(py, object, &Self::PyExc_BaseException(py)?)?)
    }

    /// Whether the object's real type is, or derives from, `BaseException`.
    #[inline]
    pub fn PyExceptionInstance_Check<'py>(py: Python<'py>, object: &Object<'py>) -> Result<bool> {
        Self::PyObject_TypeCheck(py, object, &Self::PyExc_BaseException(py)?)
    }
}
