//! Strings and bytes.

use std::ffi::{CStr, c_int};

use super::builtin::{self, none_if_raised};
use crate::capi::CApi;
use crate::capi::wrapper::decode;
use crate::error::Result;
use crate::ffi::{Py_hash_t, Py_ssize_t};
use crate::object::{Object, Python};

#[inline]
pub fn PyUnicode_Equal<'py>(
    py: Python<'py>,
    left: &Object<'py>,
    right: &Object<'py>,
) -> Result<bool> {
    Ok(CApi::PyUnicode_Compare(py, left, right)? == 0)
}

#[inline]
pub fn PyUnicode_EqualToUTF8(py: Python<'_>, left: &Object<'_>, right: &CStr) -> Result<bool> {
    PyUnicode_EqualToUTF8AndSize(py, left, right.to_bytes())
}

#[inline]
pub fn PyUnicode_EqualToUTF8AndSize(
    py: Python<'_>,
    left: &Object<'_>,
    right: &[u8],
) -> Result<bool> {
    let text = none_if_raised(py, CApi::PyExc_UnicodeError, left.as_str())?;
    Ok(text.is_some_and(|text| text.as_bytes() == right))
}

/// A string is stored in the narrowest kind that holds its characters.
#[inline]
pub fn PyUnicode_KIND(py: Python<'_>, text: &Object<'_>) -> Result<c_int> {
    let mut characters = vec![0; CApi::PyUnicode_GetLength(py, text)? as usize];
    CApi::PyUnicode_AsUCS4(py, text, &mut characters, 0)?;
    Ok(match characters.into_iter().max().unwrap_or(0) {
        ..=0xff => 1,
        0x100..=0xffff => 2,
        _ => 4,
    })
}

#[inline]
pub fn PyBytes_Join<'py>(
    py: Python<'py>,
    separator: &Object<'py>,
    iterable: &Object<'py>,
) -> Result<Object<'py>> {
    builtin::method(py, CApi::PyBytes_Type, c"join", &[separator, iterable])
}

#[inline]
pub fn Py_HashBuffer(py: Python<'_>, bytes: &[u8]) -> Result<Py_hash_t> {
    CApi::PyObject_Hash(py, &CApi::PyBytes_FromStringAndSize(py, bytes)?)
}

#[inline]
pub fn PyBuffer_SizeFromFormat(py: Python<'_>, format: &CStr) -> Result<Py_ssize_t> {
    let size = builtin::function(py, c"_struct", c"calcsize", &[&decode(py, format)?])?;
    CApi::PyLong_AsSsize_t(py, &size)
}
