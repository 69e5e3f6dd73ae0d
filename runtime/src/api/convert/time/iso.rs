//! Dates and times as ISO 8601, which is how serde's types take them.

use super::fields::Fields;
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::object::Object;

/// What `isoformat` gives, if the object is a date or a time. A subclass's own method is not asked.
pub(in crate::api::convert) fn iso_text(object: &Object<'_>) -> Result<Option<String>> {
    let py = object.py();
    let class = if CApi::PyDateTime_Check(py, object)? {
        return datetime(object).map(Some);
    } else if CApi::PyDate_Check(py, object)? {
        CApi::PyDateTime_DateType(py)?
    } else if !CApi::PyTime_Check(py, object)? {
        return Ok(None);
    } else if CApi::PyDateTime_TIME_GET_TZINFO(py, object)?.is_none()
        || !object.call_method("utcoffset", ())?.is_none()
    {
        CApi::PyDateTime_TimeType(py)?
    } else {
        return Err(Error::value_error(format!(
            "expected a time that is naive or has a fixed offset, got {object:?}"
        )));
    };
    class
        .call_method("isoformat", (object,))?
        .extract()
        .map(Some)
}

fn datetime(object: &Object<'_>) -> Result<String> {
    let (at, offset) = Fields::read(object)?;
    let date = format!("{:04}-{:02}-{:02}", at.year, at.month, at.day);
    let time = clock(
        [at.hour, at.minute, at.second].map(u64::from),
        at.nanosecond.into(),
    );
    let Some(offset) = offset else {
        return Ok(format!("{date}T{time}"));
    };
    let (sign, offset) = (if offset < 0 { '-' } else { '+' }, offset.unsigned_abs());
    let (seconds, nanoseconds) = (offset / 1_000_000_000, offset % 1_000_000_000);
    let zone = clock(
        [seconds / 3600, seconds / 60 % 60, seconds % 60],
        nanoseconds,
    );
    let zone = zone.strip_suffix(":00").unwrap_or(&zone);
    Ok(format!("{date}T{time}{sign}{zone}"))
}

fn clock([hour, minute, second]: [u64; 3], nanosecond: u64) -> String {
    let whole = format!("{hour:02}:{minute:02}:{second:02}");
    match (nanosecond / 1000, nanosecond % 1000) {
        (0, 0) => whole,
        (microsecond, 0) => format!("{whole}.{microsecond:06}"),
        _ => format!("{whole}.{nanosecond:09}"),
    }
}
