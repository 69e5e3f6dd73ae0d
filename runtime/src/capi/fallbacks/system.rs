//! `sys`, auditing, clocks and version numbers.

use std::ffi::{CStr, c_double, c_int};

use super::builtin;
use crate::capi::CApi;
use crate::capi::wrapper::decode;
use crate::error::{Error, Exception, Result};
use crate::ffi::PyTime_t;
use crate::object::{Object, Python};

#[inline]
pub fn PySys_GetOptionalAttr<'py>(
    py: Python<'py>,
    name: &Object<'py>,
) -> Result<Option<Object<'py>>> {
    if !CApi::PyUnicode_Check(py, name)? {
        return Err(Error::expected("a str", name));
    }
    // `PySys_GetObject` only lends its result, which is not safe without the GIL.
    let namespace = CApi::PyModule_GetDict(py, &builtin::module(py, c"sys")?)?;
    CApi::PyDict_GetItemWithError(py, &namespace, name)
}

#[inline]
pub fn PySys_GetOptionalAttrString<'py>(
    py: Python<'py>,
    name: &CStr,
) -> Result<Option<Object<'py>>> {
    PySys_GetOptionalAttr(py, &decode(py, name)?)
}

#[inline]
pub fn PySys_GetAttr<'py>(py: Python<'py>, name: &Object<'py>) -> Result<Object<'py>> {
    PySys_GetOptionalAttr(py, name)?.ok_or_else(|| {
        let message = format!("sys has no attribute {name:?}");
        Error::deferred(Exception::RuntimeError, message)
    })
}

#[inline]
pub fn PySys_GetAttrString<'py>(py: Python<'py>, name: &CStr) -> Result<Object<'py>> {
    PySys_GetAttr(py, &decode(py, name)?)
}

/// Only 3.7 lacks it, and that has no hooks to tell.
#[inline]
pub fn PySys_Audit_Safe(_py: Python<'_>, _event: &CStr, _args: &Object<'_>) -> Result<()> {
    Ok(())
}

#[inline]
pub fn PySys_AuditTuple(py: Python<'_>, event: &CStr, args: Option<&Object<'_>>) -> Result<()> {
    match args {
        Some(args) => CApi::PySys_Audit_Safe(py, event, args),
        None => CApi::PySys_Audit_Safe(py, event, &CApi::PyTuple_FromArray(py, &[])?),
    }
}

#[inline]
pub fn PyFile_OpenCodeObject<'py>(py: Python<'py>, path: &Object<'py>) -> Result<Object<'py>> {
    builtin::function(py, c"_io", c"open", &[path, &decode(py, c"rb")?])
}

#[inline]
pub fn PyFile_OpenCode<'py>(py: Python<'py>, path: &CStr) -> Result<Object<'py>> {
    PyFile_OpenCodeObject(py, &decode(py, path)?)
}

#[inline]
fn read_clock(py: Python<'_>, function: &CStr) -> Result<PyTime_t> {
    CApi::PyLong_AsLongLong(py, &builtin::function(py, c"time", function, &[])?)
}

#[inline]
pub fn PyTime_Monotonic(py: Python<'_>) -> Result<PyTime_t> {
    read_clock(py, c"monotonic_ns")
}

#[inline]
pub fn PyTime_PerfCounter(py: Python<'_>) -> Result<PyTime_t> {
    read_clock(py, c"perf_counter_ns")
}

#[inline]
pub fn PyTime_Time(py: Python<'_>) -> Result<PyTime_t> {
    read_clock(py, c"time_ns")
}

#[inline]
pub fn PyTime_AsSecondsDouble(nanoseconds: PyTime_t) -> Result<c_double> {
    const SECOND: PyTime_t = 1_000_000_000;
    // Whole seconds stay exact, even where their nanoseconds are too many for a double.
    Ok(match nanoseconds % SECOND {
        0 => (nanoseconds / SECOND) as c_double,
        _ => nanoseconds as c_double / SECOND as c_double,
    })
}

#[inline]
pub fn Py_PACK_FULL_VERSION(
    major: c_int,
    minor: c_int,
    micro: c_int,
    level: c_int,
    serial: c_int,
) -> Result<u32> {
    let last = (level << 4 | serial & 0xf) as u8;
    Ok(u32::from_be_bytes([
        major as u8,
        minor as u8,
        micro as u8,
        last,
    ]))
}

#[inline]
pub fn Py_PACK_VERSION(major: c_int, minor: c_int) -> Result<u32> {
    Py_PACK_FULL_VERSION(major, minor, 0, 0, 0)
}
