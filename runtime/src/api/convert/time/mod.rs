//! Dates, times and durations.

#[cfg(feature = "chrono")]
mod chrono;
#[cfg(any(feature = "chrono", feature = "jiff"))]
mod civil;
mod duration;
mod fields;
#[cfg(feature = "serde")]
mod iso;
#[cfg(feature = "jiff")]
mod jiff;
mod system_time;

#[cfg(feature = "serde")]
pub(super) use {duration::seconds_and_nanoseconds, iso::iso_text};

const NANOSECONDS_PER_SECOND: i128 = 1_000_000_000;
const SECONDS_PER_DAY: i128 = 86_400;
