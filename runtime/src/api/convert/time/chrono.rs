//! chrono's dates, times, offsets and durations.

use chrono::{
    DateTime, Datelike, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, Offset, TimeDelta,
    TimeZone, Timelike, Utc,
};

use super::civil::{self, DATE, DATETIME, TIME, TIMEZONE, TZINFO};
use super::fields::Fields;
use super::{NANOSECONDS_PER_SECOND, duration};
use crate::api::{FromPython, IntoPython, TypeHint};
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::object::{Object, Python};

impl<'py> IntoPython<'py> for NaiveDate {
    const TYPE_HINT: TypeHint = DATE;

    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        civil::make_date(py, self.year(), self.month(), self.day())
    }
}

impl FromPython<'_> for NaiveDate {
    const TYPE_HINT: TypeHint = DATE;

    fn from_python(object: &Object<'_>) -> Result<Self> {
        let (year, month, day) = civil::read_date(object)?;
        Self::from_ymd_opt(year, month, day).ok_or_else(|| unrepresentable(object))
    }
}

impl<'py> IntoPython<'py> for NaiveTime {
    const TYPE_HINT: TypeHint = TIME;

    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        civil::make_time(
            py,
            [self.hour(), self.minute(), self.second(), nanosecond(self)?],
        )
    }
}

impl FromPython<'_> for NaiveTime {
    const TYPE_HINT: TypeHint = TIME;

    fn from_python(object: &Object<'_>) -> Result<Self> {
        let [hour, minute, second, nanosecond] = civil::read_time(object)?;
        let time = Self::from_hms_nano_opt(hour, minute, second, nanosecond);
        time.ok_or_else(|| unrepresentable(object))
    }
}

impl<'py> IntoPython<'py> for NaiveDateTime {
    const TYPE_HINT: TypeHint = DATETIME;

    #[inline]
    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        fields_of(self)?.into_datetime(py, None)
    }
}

impl FromPython<'_> for NaiveDateTime {
    const TYPE_HINT: TypeHint = DATETIME;

    #[inline]
    fn from_python(object: &Object<'_>) -> Result<Self> {
        naive(Fields::of_naive(object)?).ok_or_else(|| unrepresentable(object))
    }
}

/// The offset is kept, and the rules of the zone are not.
impl<'py, Z: TimeZone> IntoPython<'py> for &DateTime<Z> {
    const TYPE_HINT: TypeHint = DATETIME;

    #[inline]
    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        let (utc, offset) = (self.naive_utc(), self.offset().fix());
        // Only a year that is far out of range overflows, and that is refused next.
        let local = match offset.local_minus_utc() {
            0 => utc,
            _ => utc.checked_add_offset(offset).unwrap_or(utc),
        };
        fields_of(local)?.into_datetime(py, Some(&offset.into_python(py)?))
    }
}

impl<'py, Z: TimeZone> IntoPython<'py> for DateTime<Z> {
    const TYPE_HINT: TypeHint = DATETIME;

    #[inline]
    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        (&self).into_python(py)
    }
}

/// From a `datetime` in any time zone.
impl FromPython<'_> for DateTime<Utc> {
    const TYPE_HINT: TypeHint = DATETIME;

    #[inline]
    fn from_python(object: &Object<'_>) -> Result<Self> {
        let (fields, offset) = Fields::of_aware(object)?;
        let utc = naive(fields).and_then(|local| match offset {
            0 => Some(local),
            _ => local.checked_sub_signed(TimeDelta::nanoseconds(offset)),
        });
        Ok(utc.ok_or_else(|| unrepresentable(object))?.and_utc())
    }
}

/// From a `datetime` in any time zone, with the offset that the zone has at that time.
impl FromPython<'_> for DateTime<FixedOffset> {
    const TYPE_HINT: TypeHint = DATETIME;

    #[inline]
    fn from_python(object: &Object<'_>) -> Result<Self> {
        let (fields, offset) = Fields::of_aware(object)?;
        let offset = fixed_offset(offset, object)?;
        let utc = naive(fields).and_then(|local| local.checked_sub_offset(offset));
        Ok(offset.from_utc_datetime(&utc.ok_or_else(|| unrepresentable(object))?))
    }
}

impl<'py> IntoPython<'py> for FixedOffset {
    const TYPE_HINT: TypeHint = TIMEZONE;

    #[inline]
    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        civil::make_timezone(py, self.local_minus_utc())
    }
}

impl FromPython<'_> for FixedOffset {
    const TYPE_HINT: TypeHint = TZINFO;

    fn from_python(object: &Object<'_>) -> Result<Self> {
        fixed_offset(civil::read_fixed_offset(object)?, object)
    }
}

impl<'py> IntoPython<'py> for Utc {
    const TYPE_HINT: TypeHint = TIMEZONE;

    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        CApi::PyDateTime_TimeZone_UTC(py)
    }
}

impl FromPython<'_> for Utc {
    const TYPE_HINT: TypeHint = TZINFO;

    fn from_python(object: &Object<'_>) -> Result<Self> {
        match object.extract::<FixedOffset>()?.local_minus_utc() {
            0 => Ok(Self),
            _ => Err(Error::value_error(format!("expected UTC, got {object:?}"))),
        }
    }
}

impl<'py> IntoPython<'py> for TimeDelta {
    const TYPE_HINT: TypeHint = duration::HINT;

    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        let whole = i128::from(self.num_seconds()) * NANOSECONDS_PER_SECOND;
        duration::timedelta(py, whole + i128::from(self.subsec_nanos()))
    }
}

impl FromPython<'_> for TimeDelta {
    const TYPE_HINT: TypeHint = duration::HINT;

    fn from_python(object: &Object<'_>) -> Result<Self> {
        let (seconds, fraction) = duration::seconds_and_nanoseconds(object)?;
        let seconds = i64::try_from(seconds).ok();
        let delta = seconds.and_then(|seconds| Self::new(seconds, fraction));
        delta.ok_or_else(|| unrepresentable(object))
    }
}

#[inline]
fn naive(fields: Fields) -> Option<NaiveDateTime> {
    let date = NaiveDate::from_ymd_opt(fields.year, fields.month, fields.day)?;
    date.and_hms_nano_opt(fields.hour, fields.minute, fields.second, fields.nanosecond)
}

#[inline]
fn fields_of(time: NaiveDateTime) -> Result<Fields> {
    Ok(Fields {
        year: time.year(),
        month: time.month(),
        day: time.day(),
        hour: time.hour(),
        minute: time.minute(),
        second: time.second(),
        nanosecond: nanosecond(time.time())?,
    })
}

/// chrono writes a leap second as a billion nanoseconds or more.
#[inline]
fn nanosecond(time: NaiveTime) -> Result<u32> {
    #[cold]
    fn refusal(time: NaiveTime) -> Error {
        Error::value_error(format!(
            "expected a time that Python has, got the leap second {time}"
        ))
    }
    match time.nanosecond() {
        nanosecond @ ..1_000_000_000 => Ok(nanosecond),
        _ => Err(refusal(time)),
    }
}

#[inline]
fn fixed_offset(nanoseconds: i64, object: &Object<'_>) -> Result<FixedOffset> {
    FixedOffset::east_opt(civil::whole_seconds(nanoseconds, object)?)
        .ok_or_else(|| unrepresentable(object))
}

#[cold]
fn unrepresentable(object: &Object<'_>) -> Error {
    Error::value_error(format!(
        "expected a value within chrono's range, got {object:?}"
    ))
}
