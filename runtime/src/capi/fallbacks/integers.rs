//! Integers.

use std::ffi::{CStr, c_int};

use super::builtin;
use crate::capi::{CApi, plain};
use crate::error::{Error, Result};
use crate::ffi::{
    Py_ASNATIVEBYTES_ALLOW_INDEX, Py_ASNATIVEBYTES_DEFAULTS, Py_ASNATIVEBYTES_LITTLE_ENDIAN,
    Py_ASNATIVEBYTES_NATIVE_ENDIAN, Py_ASNATIVEBYTES_REJECT_NEGATIVE,
    Py_ASNATIVEBYTES_UNSIGNED_BUFFER, Py_ssize_t,
};
use crate::object::{Object, Python};

#[inline]
pub fn PyLong_FromInt32<'py>(py: Python<'py>, value: i32) -> Result<Object<'py>> {
    CApi::PyLong_FromLongLong(py, value.into())
}

#[inline]
pub fn PyLong_FromInt64<'py>(py: Python<'py>, value: i64) -> Result<Object<'py>> {
    CApi::PyLong_FromLongLong(py, value)
}

#[inline]
pub fn PyLong_FromUInt32<'py>(py: Python<'py>, value: u32) -> Result<Object<'py>> {
    CApi::PyLong_FromUnsignedLongLong(py, value.into())
}

#[inline]
pub fn PyLong_FromUInt64<'py>(py: Python<'py>, value: u64) -> Result<Object<'py>> {
    CApi::PyLong_FromUnsignedLongLong(py, value)
}

#[inline]
fn narrow<T: TryFrom<i128>>(value: i128) -> Result<T> {
    T::try_from(value).map_err(|_| {
        Error::overflow_error(format!(
            "{value} does not fit in {}",
            std::any::type_name::<T>()
        ))
    })
}

#[inline]
fn refuse_negative(integer: &Object<'_>) -> Result<()> {
    match PyLong_IsNegative(integer.py(), integer)? {
        true => Err(Error::value_error("expected an int that is not negative")),
        false => Ok(()),
    }
}

#[inline]
pub fn PyLong_AsInt(py: Python<'_>, object: &Object<'_>) -> Result<c_int> {
    narrow(PyLong_AsInt64(py, object)?.into())
}

#[inline]
pub fn PyLong_AsInt32(py: Python<'_>, object: &Object<'_>) -> Result<i32> {
    narrow(PyLong_AsInt64(py, object)?.into())
}

#[inline]
pub fn PyLong_AsInt64(py: Python<'_>, object: &Object<'_>) -> Result<i64> {
    // Before 3.10 the conversion would itself take a float, and drop its fraction.
    CApi::PyLong_AsLongLong(py, &CApi::PyNumber_Index(py, object)?)
}

#[inline]
pub fn PyLong_AsUInt32(py: Python<'_>, object: &Object<'_>) -> Result<u32> {
    narrow(PyLong_AsUInt64(py, object)?.into())
}

#[inline]
pub fn PyLong_AsUInt64(py: Python<'_>, object: &Object<'_>) -> Result<u64> {
    let integer = CApi::PyNumber_Index(py, object)?;
    refuse_negative(&integer)?;
    CApi::PyLong_AsUnsignedLongLong(py, &integer)
}

#[inline]
pub fn PyLong_GetSign(py: Python<'_>, object: &Object<'_>) -> Result<c_int> {
    if !CApi::PyLong_Check(py, object)? {
        return Err(Error::expected("an int", object));
    }
    Ok(match CApi::PyLong_AsLongLongAndOverflow(py, object)? {
        (value, 0) => value.signum() as c_int,
        (_, overflow) => overflow,
    })
}

#[inline]
pub fn PyLong_IsPositive(py: Python<'_>, object: &Object<'_>) -> Result<bool> {
    Ok(PyLong_GetSign(py, object)? > 0)
}

#[inline]
pub fn PyLong_IsNegative(py: Python<'_>, object: &Object<'_>) -> Result<bool> {
    Ok(PyLong_GetSign(py, object)? < 0)
}

#[inline]
pub fn PyLong_IsZero(py: Python<'_>, object: &Object<'_>) -> Result<bool> {
    Ok(PyLong_GetSign(py, object)? == 0)
}

#[inline]
fn bit_length(integer: &Object<'_>) -> Result<usize> {
    let py = integer.py();
    CApi::PyLong_AsSize_t(
        py,
        &builtin::method(py, CApi::PyLong_Type, c"bit_length", &[integer])?,
    )
}

#[inline]
pub fn PyUnstable_Long_IsCompact(py: Python<'_>, object: &Object<'_>) -> Result<bool> {
    let digit = plain::attribute(&CApi::PyLong_GetInfo(py)?, c"bits_per_digit")?;
    Ok(bit_length(object)? <= CApi::PyLong_AsSize_t(py, &digit)?)
}

/// Whether `flags` has `flag`. The defaults have every bit set, and stand for none of them.
#[inline]
fn has(flags: c_int, flag: c_int) -> bool {
    flags != Py_ASNATIVEBYTES_DEFAULTS && flags & flag != 0
}

#[inline]
fn is_little_endian(flags: c_int) -> bool {
    match flags & (Py_ASNATIVEBYTES_NATIVE_ENDIAN ^ Py_ASNATIVEBYTES_LITTLE_ENDIAN) {
        0 => has(flags, Py_ASNATIVEBYTES_LITTLE_ENDIAN),
        _ => cfg!(target_endian = "little"),
    }
}

/// `int.from_bytes` or `int.to_bytes`, which take `signed` only as a keyword.
#[inline]
fn convert<'py>(
    py: Python<'py>,
    method: &CStr,
    arguments: &[Object<'py>],
    signed: bool,
) -> Result<Object<'py>> {
    let keywords = CApi::PyDict_New(py)?;
    CApi::PyDict_SetItemString(
        py,
        &keywords,
        c"signed",
        &CApi::PyBool_FromLong(py, signed.into())?,
    )?;
    let method = plain::attribute(&CApi::PyLong_Type(py)?, method)?;
    CApi::PyObject_VectorcallDict(py, &method, arguments, Some(&keywords))
}

#[inline]
fn from_bytes<'py>(
    py: Python<'py>,
    bytes: &[u8],
    flags: c_int,
    signed: bool,
) -> Result<Object<'py>> {
    let order = plain::string(
        py,
        if is_little_endian(flags) {
            "little"
        } else {
            "big"
        },
    )?;
    convert(
        py,
        c"from_bytes",
        &[CApi::PyBytes_FromStringAndSize(py, bytes)?, order],
        signed,
    )
}

#[inline]
pub fn PyLong_FromNativeBytes<'py>(
    py: Python<'py>,
    bytes: &[u8],
    flags: c_int,
) -> Result<Object<'py>> {
    from_bytes(
        py,
        bytes,
        flags,
        !has(flags, Py_ASNATIVEBYTES_UNSIGNED_BUFFER),
    )
}

#[inline]
pub fn PyLong_FromUnsignedNativeBytes<'py>(
    py: Python<'py>,
    bytes: &[u8],
    flags: c_int,
) -> Result<Object<'py>> {
    from_bytes(py, bytes, flags, false)
}

/// Gives the least size that holds the value. The real function may give a larger one.
#[inline]
pub fn PyLong_AsNativeBytes(
    py: Python<'_>,
    object: &Object<'_>,
    buffer: &mut [u8],
    flags: c_int,
) -> Result<Py_ssize_t> {
    let integer = match has(flags, Py_ASNATIVEBYTES_ALLOW_INDEX) {
        true => CApi::PyNumber_Index(py, object)?,
        false => object.clone(),
    };
    let is_negative = PyLong_IsNegative(py, &integer)?;
    if has(flags, Py_ASNATIVEBYTES_REJECT_NEGATIVE) {
        refuse_negative(&integer)?;
    }
    let length = CApi::PyLong_FromSize_t(py, bit_length(&integer)? / 8 + 1)?;
    let bytes = convert(
        py,
        c"to_bytes",
        &[integer, length, plain::string(py, "little")?],
        true,
    )?;
    let (bytes, padding) = (bytes.as_bytes()?, if is_negative { 0xff } else { 0 });
    for (index, byte) in buffer.iter_mut().enumerate() {
        *byte = bytes.get(index).copied().unwrap_or(padding);
    }
    if !is_little_endian(flags) {
        buffer.reverse();
    }
    // The last byte is not needed if it holds only a sign, which is implied or is in the one before.
    let is_unsigned = !is_negative && flags & Py_ASNATIVEBYTES_UNSIGNED_BUFFER != 0;
    let ends_with_padding = matches!(*bytes, [.., before, last] if last == padding && (is_unsigned || (before >= 0x80) == is_negative));
    Ok((bytes.len() - usize::from(ends_with_padding)) as Py_ssize_t)
}
