//! jiff's dates, times, zones and durations.
//!
//! A zone crosses by its name, and each side has a database of its own. So each time in a named
//! zone is checked: both must give it the same offset.

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};
use jiff::{SignedDuration, Timestamp, ZonedDateTime};

use super::civil::{self, DATE, DATETIME, TIME, TIMEZONE, TZINFO};
use super::duration;
use super::fields::Fields;
use crate::api::packages::is_instance;
use crate::api::{FromPython, IntoPython, TypeHint};
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::object::{Handle, Object, Python};
use crate::process::OnceCell;

impl<'py> IntoPython<'py> for Date {
    const TYPE_HINT: TypeHint = DATE;

    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        civil::make_date(
            py,
            self.year().into(),
            self.month() as u32,
            self.day() as u32,
        )
    }
}

impl FromPython<'_> for Date {
    const TYPE_HINT: TypeHint = DATE;

    fn from_python(object: &Object<'_>) -> Result<Self> {
        let (year, month, day) = civil::read_date(object)?;
        in_range(Self::new(year as i16, month as i8, day as i8), object)
    }
}

impl<'py> IntoPython<'py> for Time {
    const TYPE_HINT: TypeHint = TIME;

    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        let [hour, minute, second] =
            [self.hour(), self.minute(), self.second()].map(|it| it as u32);
        civil::make_time(py, [hour, minute, second, self.subsec_nanosecond() as u32])
    }
}

impl FromPython<'_> for Time {
    const TYPE_HINT: TypeHint = TIME;

    fn from_python(object: &Object<'_>) -> Result<Self> {
        let [hour, minute, second, nanosecond] = civil::read_time(object)?;
        let time = Self::new(hour as i8, minute as i8, second as i8, nanosecond as i32);
        in_range(time, object)
    }
}

impl<'py> IntoPython<'py> for DateTime {
    const TYPE_HINT: TypeHint = DATETIME;

    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        fields_of(self).into_datetime(py, None)
    }
}

impl FromPython<'_> for DateTime {
    const TYPE_HINT: TypeHint = DATETIME;

    fn from_python(object: &Object<'_>) -> Result<Self> {
        datetime_of(Fields::of_naive(object)?, object)
    }
}

impl<'py> IntoPython<'py> for Timestamp {
    const TYPE_HINT: TypeHint = DATETIME;

    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        let utc = CApi::PyDateTime_TimeZone_UTC(py)?;
        fields_of(Offset::UTC.to_datetime(self)).into_datetime(py, Some(&utc))
    }
}

/// From a `datetime` in any time zone.
impl FromPython<'_> for Timestamp {
    const TYPE_HINT: TypeHint = DATETIME;

    fn from_python(object: &Object<'_>) -> Result<Self> {
        let (fields, offset) = Fields::of_aware(object)?;
        let epoch = const { DateTime::constant(1970, 1, 1, 0, 0, 0, 0) };
        let elapsed = datetime_of(fields, object)?.duration_since(epoch);
        let time = Self::from_nanosecond(elapsed.as_nanos() - i128::from(offset));
        in_range(time, object)
    }
}

/// The second of two times that the clock shows alike has `fold=1`.
impl<'py> IntoPython<'py> for &ZonedDateTime {
    const TYPE_HINT: TypeHint = DATETIME;

    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        let (local, zone) = (self.datetime(), self.time_zone());
        let mut made = fields_of(local).into_datetime(py, Some(&zone.into_python(py)?))?;
        if let AmbiguousOffset::Fold { after, .. } = zone.to_ambiguous_timestamp(local).offset()
            && after == self.offset()
        {
            made = made.call_method_with("replace", (), [("fold", 1)])?;
        }
        match offset_of(Fields::of_aware(&made)?.1, &made)? {
            offset if offset == self.offset() => Ok(made),
            offset => Err(disagreement(local, zone, offset)),
        }
    }
}

impl<'py> IntoPython<'py> for ZonedDateTime {
    const TYPE_HINT: TypeHint = DATETIME;

    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        (&self).into_python(py)
    }
}

/// It is the instant that Python takes the `datetime` for, in a fold and in a gap too.
impl FromPython<'_> for ZonedDateTime {
    const TYPE_HINT: TypeHint = DATETIME;

    fn from_python(object: &Object<'_>) -> Result<Self> {
        let (fields, offset) = Fields::of_aware(object)?;
        let (local, offset) = (datetime_of(fields, object)?, offset_of(offset, object)?);
        let zone: TimeZone = object.getattr("tzinfo")?.extract()?;
        let possible = match zone.to_ambiguous_timestamp(local).offset() {
            AmbiguousOffset::Unambiguous { offset } => [offset; 2],
            AmbiguousOffset::Gap { before, after } | AmbiguousOffset::Fold { before, after } => {
                [before, after]
            }
        };
        if !possible.contains(&offset) {
            return Err(disagreement(local, &zone, offset));
        }
        Ok(Self::new(
            in_range(offset.to_timestamp(local), object)?,
            zone,
        ))
    }
}

impl<'py> IntoPython<'py> for &TimeZone {
    const TYPE_HINT: TypeHint = TZINFO;

    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        static ZONE_INFO: OnceCell<Handle> = OnceCell::new();
        match (self.to_fixed_offset(), self.iana_name()) {
            (Ok(offset), _) if !self.is_unknown() => offset.into_python(py),
            (_, Some(name)) if py.library().version() < (3, 9) => Err(Error::value_error(format!(
                "expected a time zone with a fixed offset, got {name}; Python has named zones from 3.9"
            ))),
            (_, Some(name)) => ZONE_INFO.import(py, "zoneinfo", "ZoneInfo")?.call((name,)),
            (_, None) => Err(Error::value_error(
                "expected a time zone with a name or a fixed offset, got one with neither; convert a `Timestamp`",
            )),
        }
    }
}

impl<'py> IntoPython<'py> for TimeZone {
    const TYPE_HINT: TypeHint = TZINFO;

    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        (&self).into_python(py)
    }
}

/// From a zone of `zoneinfo` or pytz that has a name, or any `tzinfo` whose offset is fixed.
impl FromPython<'_> for TimeZone {
    const TYPE_HINT: TypeHint = TZINFO;

    fn from_python(object: &Object<'_>) -> Result<Self> {
        for (module, class, attribute) in [
            ("zoneinfo", "ZoneInfo", "key"),
            ("pytz.tzinfo", "BaseTzInfo", "zone"),
        ] {
            if is_instance(object, module, class)?
                && let Some(name) = object.getattr(attribute)?.extract::<Option<String>>()?
            {
                return Self::get(&name).map_err(|error| {
                    Error::value_error(format!(
                        "expected a time zone that jiff finds, got {object:?}: {error}"
                    ))
                });
            }
        }
        object.extract().map(Self::fixed)
    }
}

impl<'py> IntoPython<'py> for Offset {
    const TYPE_HINT: TypeHint = TIMEZONE;

    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        civil::make_timezone(py, self.seconds())
    }
}

impl FromPython<'_> for Offset {
    const TYPE_HINT: TypeHint = TZINFO;

    fn from_python(object: &Object<'_>) -> Result<Self> {
        offset_of(civil::read_fixed_offset(object)?, object)
    }
}

impl<'py> IntoPython<'py> for SignedDuration {
    const TYPE_HINT: TypeHint = duration::HINT;

    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        duration::timedelta(py, self.as_nanos())
    }
}

impl FromPython<'_> for SignedDuration {
    const TYPE_HINT: TypeHint = duration::HINT;

    fn from_python(object: &Object<'_>) -> Result<Self> {
        let duration = Self::try_from_nanos_i128(duration::nanoseconds(object)?);
        in_range(duration.ok_or(()), object)
    }
}

fn fields_of(time: DateTime) -> Fields {
    Fields {
        year: time.year().into(),
        month: time.month() as u32,
        day: time.day() as u32,
        hour: time.hour() as u32,
        minute: time.minute() as u32,
        second: time.second() as u32,
        nanosecond: time.subsec_nanosecond() as u32,
    }
}

fn datetime_of(fields: Fields, object: &Object<'_>) -> Result<DateTime> {
    let time = DateTime::new(
        fields.year as i16,
        fields.month as i8,
        fields.day as i8,
        fields.hour as i8,
        fields.minute as i8,
        fields.second as i8,
        fields.nanosecond as i32,
    );
    in_range(time, object)
}

fn offset_of(nanoseconds: i64, object: &Object<'_>) -> Result<Offset> {
    let seconds = civil::whole_seconds(nanoseconds, object)?;
    in_range(Offset::from_seconds(seconds), object)
}

fn in_range<T, E>(value: Result<T, E>, object: &Object<'_>) -> Result<T> {
    value.map_err(|_| {
        Error::value_error(format!(
            "expected a value within jiff's range, got {object:?}"
        ))
    })
}

#[cold]
fn disagreement(local: DateTime, zone: &TimeZone, in_python: Offset) -> Error {
    let name = zone.iana_name().unwrap_or("its zone");
    Error::value_error(format!(
        "expected Python and jiff to agree on {local} in {name}, but only Python gives it the offset \
         {in_python}; update their databases of zones, or convert a `Timestamp`"
    ))
}
