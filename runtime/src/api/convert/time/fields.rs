//! Reading and making a `datetime.datetime`.

use std::ffi::c_int;
use std::mem::ManuallyDrop;

use super::duration;
use crate::api::packages::is_instance;
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::object::{Object, Python, inline};
use crate::symbol::guard::guarded;

/// What a calendar and a clock show, in no particular time zone.
#[derive(Clone, Copy)]
pub(super) struct Fields {
    pub year: i32,
    pub month: u32,
    pub day: u32,
    pub hour: u32,
    pub minute: u32,
    pub second: u32,
    pub nanosecond: u32,
}

impl Fields {
    /// Reads a `datetime` with no time zone.
    #[cfg(any(feature = "chrono", feature = "jiff"))]
    #[inline]
    pub fn of_naive(object: &Object<'_>) -> Result<Self> {
        match Self::read(object)? {
            (fields, None) => Ok(fields),
            _ => Err(Error::type_error(
                "expected a naive datetime, got one with a time zone; read it as a type that has one",
            )),
        }
    }

    /// Reads a `datetime` with a time zone, and the nanoseconds by which it is ahead of UTC.
    #[inline]
    pub fn of_aware(object: &Object<'_>) -> Result<(Self, i64)> {
        match Self::read(object)? {
            (fields, Some(offset)) => Ok((fields, offset)),
            _ => Err(Error::type_error(
                "expected a datetime with a time zone, got a naive one; give it a tzinfo",
            )),
        }
    }

    /// Reads any `datetime`, and its offset if it has one.
    #[inline(always)]
    pub fn read(object: &Object<'_>) -> Result<(Self, Option<i64>)> {
        let symbols = CApi::symbols();
        if object.type_ptr() == symbols.PyDateTime_DateTimeType().get()?
            // SAFETY: the object is a `datetime`.
            && let Some((data, zone)) = unsafe { inline::datetime(object) }
        {
            let [
                year @ ..,
                month,
                day,
                hour,
                minute,
                second,
                high,
                middle,
                low,
            ] = data;
            let fields = Self {
                year: u16::from_be_bytes(year).into(),
                month: month.into(),
                day: day.into(),
                hour: hour.into(),
                minute: minute.into(),
                second: second.into(),
                nanosecond: u32::from_be_bytes([0, high, middle, low]) * 1000,
            };
            let offset = match zone {
                None => None,
                Some(zone) if zone == symbols.PyDateTime_TimeZone_UTC().get()? => Some(0),
                Some(zone) => {
                    // SAFETY: the `datetime` keeps its zone alive, and this copy is never dropped.
                    let zone =
                        ManuallyDrop::new(unsafe { Object::from_owned_ptr(object.py(), zone) }?);
                    utc_offset(&zone.call_method("utcoffset", (object,))?)?
                }
            };
            return Ok((fields, offset));
        }
        Self::read_by_calls(object)
    }

    /// For a subclass, and for a build whose offsets are not known.
    #[inline(never)]
    fn read_by_calls(object: &Object<'_>) -> Result<(Self, Option<i64>)> {
        let py = object.py();
        if !CApi::PyDateTime_Check(py, object)? {
            return Err(Error::expected("a datetime", object));
        }
        refuse_not_a_time(object)?;
        let mut fields = Self {
            year: CApi::PyDateTime_GET_YEAR(py, object)?,
            month: CApi::PyDateTime_GET_MONTH(py, object)? as u32,
            day: CApi::PyDateTime_GET_DAY(py, object)? as u32,
            hour: CApi::PyDateTime_DATE_GET_HOUR(py, object)? as u32,
            minute: CApi::PyDateTime_DATE_GET_MINUTE(py, object)? as u32,
            second: CApi::PyDateTime_DATE_GET_SECOND(py, object)? as u32,
            nanosecond: CApi::PyDateTime_DATE_GET_MICROSECOND(py, object)? as u32 * 1000,
        };
        if is_instance(object, "pandas", "Timestamp")? {
            // For a year that `datetime` cannot hold, pandas stores another in its place.
            check_year(object.getattr("year")?.extract()?)?;
            fields.nanosecond += u32::from(object.getattr("nanosecond")?.extract::<u16>()?);
        }
        Ok((fields, utc_offset(&object.call_method("utcoffset", ())?)?))
    }

    /// Makes a `datetime`, cut to microseconds. `zone` is a `tzinfo`.
    #[inline]
    pub fn into_datetime<'py>(
        self,
        py: Python<'py>,
        zone: Option<&Object<'py>>,
    ) -> Result<Object<'py>> {
        check_year(self.year.into())?;
        let symbols = CApi::symbols();
        let make = symbols.PyDateTime_FromDateAndTime().get()?;
        let class = symbols.PyDateTime_DateTimeType().get()?;
        let zone = zone.map_or_else(|| symbols._Py_NoneStruct().get(), |zone| Ok(zone.as_ptr()))?;
        let [month, day, hour, minute, second, microsecond] = [
            self.month,
            self.day,
            self.hour,
            self.minute,
            self.second,
            self.nanosecond / 1000,
        ]
        .map(|number| number as c_int);
        // SAFETY: the thread is attached, the function checks the numbers and the zone, and it
        // returns a new reference. Its safe wrapper takes no zone.
        unsafe {
            let made = guarded(|| {
                make(
                    self.year,
                    month,
                    day,
                    hour,
                    minute,
                    second,
                    microsecond,
                    zone,
                    class,
                )
            });
            Object::from_owned_ptr(py, made)
        }
    }
}

/// The answer of a zone that was asked about the very `datetime`, so that it saw its `fold`.
#[inline]
fn utc_offset(answer: &Object<'_>) -> Result<Option<i64>> {
    const DAY: u64 = 86_400_000_000_000;
    if answer.is_none() {
        return Ok(None);
    }
    match i64::try_from(duration::nanoseconds(answer)?) {
        Ok(offset) if offset.unsigned_abs() < DAY => Ok(Some(offset)),
        _ => Err(Error::value_error(format!(
            "expected an offset from UTC of less than a day, got {answer:?}"
        ))),
    }
}

#[inline]
pub(super) fn check_year(year: i64) -> Result<()> {
    #[cold]
    fn refusal(year: i64) -> Error {
        Error::value_error(format!("expected a year from 1 to 9999, got {year}"))
    }
    match year {
        1..=9999 => Ok(()),
        _ => Err(refusal(year)),
    }
}

/// `pandas.NaT` is a `datetime`, whose fields say 0001-01-01. Like NaN, it differs from itself.
fn refuse_not_a_time(object: &Object<'_>) -> Result<()> {
    if object.ne(object)? {
        return Err(Error::value_error(format!(
            "expected a time, got the missing value {object:?}; replace it with None, and read an `Option`"
        )));
    }
    Ok(())
}
