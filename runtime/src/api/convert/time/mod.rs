//! Dates, times and durations.

#[cfg(feature = "chrono")]
mod chrono;
mod duration;
mod fields;
mod system_time;

#[cfg(feature = "serde")]
pub(super) use fields::refuse_not_a_time;

const NANOSECONDS_PER_SECOND: i128 = 1_000_000_000;
const SECONDS_PER_DAY: i128 = 86_400;
