//! `SystemTime`, as a `datetime` in UTC.

use std::time::{SystemTime, UNIX_EPOCH};

use super::fields::Fields;
use super::{NANOSECONDS_PER_SECOND, SECONDS_PER_DAY, duration};
use crate::api::{FromPython, IntoPython, TypeHint};
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::object::{Object, Python};

const EPOCH: Fields = Fields {
    year: 1970,
    month: 1,
    day: 1,
    hour: 0,
    minute: 0,
    second: 0,
    nanosecond: 0,
};
/// What `toordinal()` gives for 1970-01-01 and for 9999-12-31. It counts from 1 for 0001-01-01.
const EPOCH_ORDINAL: i128 = 719_163;
const LAST_ORDINAL: i128 = 3_652_059;

fn nanoseconds_since_epoch(time: SystemTime) -> i128 {
    match time.duration_since(UNIX_EPOCH) {
        Ok(after) => after.as_nanos().cast_signed(),
        Err(before) => -before.duration().as_nanos().cast_signed(),
    }
}

impl<'py> IntoPython<'py> for SystemTime {
    const TYPE_HINT: TypeHint = TypeHint::new("datetime.datetime");

    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        let nanoseconds = nanoseconds_since_epoch(self);
        let days = nanoseconds.div_euclid(SECONDS_PER_DAY * NANOSECONDS_PER_SECOND);
        if !(1..=LAST_ORDINAL).contains(&(EPOCH_ORDINAL + days)) {
            return Err(Error::value_error(format!(
                "expected a time in a year from 1 to 9999, got one that is {days} days from 1970"
            )));
        }
        // Cutting digits off a time makes it earlier, before 1970 too.
        let elapsed = duration::timedelta(py, nanoseconds - nanoseconds.rem_euclid(1000))?;
        let epoch = EPOCH.into_datetime(py, Some(&CApi::PyDateTime_TimeZone_UTC(py)?))?;
        CApi::PyNumber_Add(py, &epoch, &elapsed)
    }
}

impl FromPython<'_> for SystemTime {
    const TYPE_HINT: TypeHint = TypeHint::new("datetime.datetime");

    fn from_python(object: &Object<'_>) -> Result<Self> {
        let (fields, offset) = Fields::of_aware(object)?;
        let days = object.call_method("toordinal", ())?.extract::<i32>()?;
        let seconds = (i128::from(days) - EPOCH_ORDINAL) * SECONDS_PER_DAY
            + i128::from((fields.hour * 60 + fields.minute) * 60 + fields.second);
        let nanoseconds =
            seconds * NANOSECONDS_PER_SECOND + i128::from(fields.nanosecond) - i128::from(offset);
        let time =
            duration::from_nanoseconds(nanoseconds.abs()).and_then(|distance| match nanoseconds {
                0.. => UNIX_EPOCH.checked_add(distance),
                _ => UNIX_EPOCH.checked_sub(distance),
            });
        // Windows counts in steps of 100 ns, from 1601.
        time.filter(|&time| nanoseconds_since_epoch(time) == nanoseconds)
            .ok_or_else(|| {
                Error::value_error(format!(
                    "expected a time that this platform's SystemTime holds exactly, got {object:?}"
                ))
            })
    }
}
