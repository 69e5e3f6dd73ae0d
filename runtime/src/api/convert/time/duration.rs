//! `datetime.timedelta`, and `Duration`.

use std::ffi::c_int;
use std::time::Duration;

use super::{NANOSECONDS_PER_SECOND, SECONDS_PER_DAY};
use crate::api::packages::is_instance;
use crate::api::{FromPython, IntoPython, TypeHint};
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::object::{Object, Python, inline};

pub(super) const HINT: TypeHint = TypeHint::new("datetime.timedelta");

/// `timedelta.max.days`, and without its sign `timedelta.min.days`.
const MAX_DAYS: i128 = 999_999_999;

/// The length of a `timedelta`.
pub(super) fn nanoseconds(object: &Object<'_>) -> Result<i128> {
    let py = object.py();
    let total = |[days, seconds, microseconds]: [i64; 3]| {
        let seconds = i128::from(days) * SECONDS_PER_DAY + i128::from(seconds);
        seconds * NANOSECONDS_PER_SECOND + i128::from(microseconds) * 1000
    };
    if CApi::PyDelta_CheckExact(py, object)? {
        // SAFETY: the object is a `timedelta`.
        if let Some(parts) = unsafe { inline::timedelta(object) } {
            return Ok(total(parts.map(i64::from)));
        }
    } else if !CApi::PyDelta_Check(py, object)? {
        return Err(Error::expected("a timedelta", object));
    } else if is_instance(object, "pandas", "Timedelta")? {
        // One that counts seconds or milliseconds leaves the fields of its base class at zero.
        let part = |name| object.getattr(name)?.extract::<i64>();
        let parts = [part("days")?, part("seconds")?, part("microseconds")?];
        return Ok(total(parts) + i128::from(part("nanoseconds")?));
    }
    Ok(total([
        CApi::PyDateTime_DELTA_GET_DAYS(py, object)?.into(),
        CApi::PyDateTime_DELTA_GET_SECONDS(py, object)?.into(),
        CApi::PyDateTime_DELTA_GET_MICROSECONDS(py, object)?.into(),
    ]))
}

/// The length of a `timedelta` as chrono keeps it: the nanoseconds are never negative.
#[cfg(any(feature = "chrono", feature = "serde"))]
pub(in crate::api::convert) fn seconds_and_nanoseconds(object: &Object<'_>) -> Result<(i128, u32)> {
    let total = nanoseconds(object)?;
    let fraction = total.rem_euclid(NANOSECONDS_PER_SECOND) as u32;
    Ok((total.div_euclid(NANOSECONDS_PER_SECOND), fraction))
}

/// A `timedelta` of this length, cut towards zero to microseconds.
pub(super) fn timedelta(py: Python<'_>, nanoseconds: i128) -> Result<Object<'_>> {
    let microseconds = nanoseconds / 1000;
    let seconds = microseconds.div_euclid(1_000_000);
    let days = seconds.div_euclid(SECONDS_PER_DAY);
    if days.abs() > MAX_DAYS {
        return Err(Error::overflow_error(format!(
            "expected a duration of at most {MAX_DAYS} days, got {days}"
        )));
    }
    CApi::PyDelta_FromDSU(
        py,
        days as c_int,
        (seconds - days * SECONDS_PER_DAY) as c_int,
        (microseconds - seconds * 1_000_000) as c_int,
    )
}

/// `None` if it is negative or too long.
pub(super) fn from_nanoseconds(nanoseconds: i128) -> Option<Duration> {
    let seconds = nanoseconds
        .div_euclid(NANOSECONDS_PER_SECOND)
        .try_into()
        .ok()?;
    Some(Duration::new(
        seconds,
        (nanoseconds % NANOSECONDS_PER_SECOND) as u32,
    ))
}

impl<'py> IntoPython<'py> for Duration {
    const TYPE_HINT: TypeHint = HINT;

    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        timedelta(py, self.as_nanos().cast_signed())
    }
}

impl FromPython<'_> for Duration {
    const TYPE_HINT: TypeHint = HINT;

    fn from_python(object: &Object<'_>) -> Result<Self> {
        from_nanoseconds(nanoseconds(object)?).ok_or_else(|| {
            Error::value_error(format!(
                "expected a timedelta that is not negative, got {object:?}"
            ))
        })
    }
}
