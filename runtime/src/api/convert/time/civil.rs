//! Reading and making a `date`, a `time` and a `timezone`, for both chrono and jiff.

use std::ffi::c_int;

use super::duration;
use super::fields::check_year;
use crate::api::TypeHint;
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::object::{Object, Python};

pub(super) const DATE: TypeHint = TypeHint::new("datetime.date");
pub(super) const TIME: TypeHint = TypeHint::new("datetime.time");
pub(super) const DATETIME: TypeHint = TypeHint::new("datetime.datetime");
pub(super) const TIMEZONE: TypeHint = TypeHint::new("datetime.timezone");
pub(super) const TZINFO: TypeHint = TypeHint::new("datetime.tzinfo");

pub(super) fn make_date(py: Python<'_>, year: i32, month: u32, day: u32) -> Result<Object<'_>> {
    check_year(year.into())?;
    CApi::PyDate_FromDate(py, year, month as c_int, day as c_int)
}

/// The year, month and day of a `date` that is no `datetime`.
pub(super) fn read_date(object: &Object<'_>) -> Result<(i32, u32, u32)> {
    let py = object.py();
    if !CApi::PyDate_Check(py, object)? {
        return Err(Error::expected("a date", object));
    }
    if CApi::PyDateTime_Check(py, object)? {
        return Err(Error::type_error(format!(
            "expected a date, got {}, whose time would be lost; pass its date()",
            object.type_name()
        )));
    }
    Ok((
        CApi::PyDateTime_GET_YEAR(py, object)?,
        CApi::PyDateTime_GET_MONTH(py, object)? as u32,
        CApi::PyDateTime_GET_DAY(py, object)? as u32,
    ))
}

/// A `time` of this hour, minute, second and nanosecond, cut to microseconds.
pub(super) fn make_time(py: Python<'_>, parts: [u32; 4]) -> Result<Object<'_>> {
    let [hour, minute, second, nanosecond] = parts.map(|number| number as c_int);
    CApi::PyTime_FromTime(py, hour, minute, second, nanosecond / 1000)
}

/// The hour, minute, second and nanosecond of a `time` with no time zone.
pub(super) fn read_time(object: &Object<'_>) -> Result<[u32; 4]> {
    let py = object.py();
    if !CApi::PyTime_Check(py, object)? {
        return Err(Error::expected("a time", object));
    }
    if !CApi::PyDateTime_TIME_GET_TZINFO(py, object)?.is_none() {
        return Err(Error::type_error(
            "expected a naive time, got one with a time zone",
        ));
    }
    Ok([
        CApi::PyDateTime_TIME_GET_HOUR(py, object)? as u32,
        CApi::PyDateTime_TIME_GET_MINUTE(py, object)? as u32,
        CApi::PyDateTime_TIME_GET_SECOND(py, object)? as u32,
        CApi::PyDateTime_TIME_GET_MICROSECOND(py, object)? as u32 * 1000,
    ])
}

/// The `timezone` that is `seconds` ahead of UTC.
#[inline]
pub(super) fn make_timezone(py: Python<'_>, seconds: i32) -> Result<Object<'_>> {
    match seconds {
        0 => CApi::PyDateTime_TimeZone_UTC(py),
        _ => CApi::PyTimeZone_FromOffset(py, &CApi::PyDelta_FromDSU(py, 0, seconds, 0)?),
    }
}

/// The nanoseconds by which a `tzinfo` is always ahead of UTC.
pub(super) fn read_fixed_offset(object: &Object<'_>) -> Result<i64> {
    if !CApi::PyTZInfo_Check(object.py(), object)? {
        return Err(Error::expected("a tzinfo", object));
    }
    // With no date to go by, a zone answers only if its offset never changes.
    let offset = object.call_method("utcoffset", ((),))?;
    if offset.is_none() {
        return Err(Error::value_error(format!(
            "expected a time zone with a fixed offset, got {object:?}"
        )));
    }
    i64::try_from(duration::nanoseconds(&offset)?).map_err(|_| bad_offset(object))
}

/// The seconds of an offset from UTC, which was read from `object`.
#[inline]
pub(super) fn whole_seconds(nanoseconds: i64, object: &Object<'_>) -> Result<i32> {
    match (nanoseconds / 1_000_000_000, nanoseconds % 1_000_000_000) {
        (seconds @ -86_399..=86_399, 0) => Ok(seconds as i32),
        _ => Err(bad_offset(object)),
    }
}

#[cold]
fn bad_offset(object: &Object<'_>) -> Error {
    Error::value_error(format!(
        "expected an offset of whole seconds, under a day, got {object:?}"
    ))
}
