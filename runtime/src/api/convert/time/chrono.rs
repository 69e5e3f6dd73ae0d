//! chrono's dates, times, offsets and durations.

use std::ffi::c_int;

use chrono::{
    DateTime, Datelike, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, Offset, TimeDelta,
    TimeZone, Timelike, Utc,
};

use super::fields::{Fields, check_year};
use super::{NANOSECONDS_PER_SECOND, duration};
use crate::api::{FromPython, IntoPython, TypeHint};
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::object::{Object, Python};

const DATE: TypeHint = TypeHint::new("datetime.date");
const TIME: TypeHint = TypeHint::new("datetime.time");
const DATETIME: TypeHint = TypeHint::new("datetime.datetime");
const TIMEZONE: TypeHint = TypeHint::new("datetime.timezone");
const TZINFO: TypeHint = TypeHint::new("datetime.tzinfo");

impl<'py> IntoPython<'py> for NaiveDate {
    const TYPE_HINT: TypeHint = DATE;

    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        check_year(self.year().into())?;
        CApi::PyDate_FromDate(py, self.year(), self.month() as c_int, self.day() as c_int)
    }
}

impl FromPython<'_> for NaiveDate {
    const TYPE_HINT: TypeHint = DATE;

    fn from_python(object: &Object<'_>) -> Result<Self> {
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
        let date = Self::from_ymd_opt(
            CApi::PyDateTime_GET_YEAR(py, object)?,
            CApi::PyDateTime_GET_MONTH(py, object)? as u32,
            CApi::PyDateTime_GET_DAY(py, object)? as u32,
        );
        date.ok_or_else(|| unrepresentable(object))
    }
}

impl<'py> IntoPython<'py> for NaiveTime {
    const TYPE_HINT: TypeHint = TIME;

    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        let microsecond = nanosecond(self)? / 1000;
        let [hour, minute, second, microsecond] =
            [self.hour(), self.minute(), self.second(), microsecond].map(|number| number as c_int);
        CApi::PyTime_FromTime(py, hour, minute, second, microsecond)
    }
}

impl FromPython<'_> for NaiveTime {
    const TYPE_HINT: TypeHint = TIME;

    fn from_python(object: &Object<'_>) -> Result<Self> {
        let py = object.py();
        if !CApi::PyTime_Check(py, object)? {
            return Err(Error::expected("a time", object));
        }
        if !CApi::PyDateTime_TIME_GET_TZINFO(py, object)?.is_none() {
            return Err(Error::type_error(
                "expected a naive time, got one with a time zone",
            ));
        }
        let time = Self::from_hms_micro_opt(
            CApi::PyDateTime_TIME_GET_HOUR(py, object)? as u32,
            CApi::PyDateTime_TIME_GET_MINUTE(py, object)? as u32,
            CApi::PyDateTime_TIME_GET_SECOND(py, object)? as u32,
            CApi::PyDateTime_TIME_GET_MICROSECOND(py, object)? as u32,
        );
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
        match self.local_minus_utc() {
            0 => CApi::PyDateTime_TimeZone_UTC(py),
            seconds => CApi::PyTimeZone_FromOffset(py, &CApi::PyDelta_FromDSU(py, 0, seconds, 0)?),
        }
    }
}

impl FromPython<'_> for FixedOffset {
    const TYPE_HINT: TypeHint = TZINFO;

    fn from_python(object: &Object<'_>) -> Result<Self> {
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
        let offset = duration::nanoseconds(&offset)?.try_into();
        fixed_offset(offset.map_err(|_| unrepresentable(object))?, object)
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
    let seconds = (nanoseconds % 1_000_000_000 == 0).then_some(nanoseconds / 1_000_000_000);
    seconds
        .and_then(|seconds| FixedOffset::east_opt(seconds.try_into().ok()?))
        .ok_or_else(|| {
            Error::value_error(format!(
                "expected an offset of whole seconds, under a day, got {object:?}"
            ))
        })
}

#[cold]
fn unrepresentable(object: &Object<'_>) -> Error {
    Error::value_error(format!(
        "expected a value within chrono's range, got {object:?}"
    ))
}
