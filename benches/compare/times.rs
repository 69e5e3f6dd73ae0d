//! The times that both Rust contestants convert.

use chrono::{DateTime, FixedOffset, NaiveDateTime, Utc};

pub fn offset() -> DateTime<FixedOffset> {
    DateTime::parse_from_rfc3339("2024-02-29T12:34:56.789012+01:00").unwrap()
}

pub fn utc() -> DateTime<Utc> {
    offset().to_utc()
}

pub fn naive() -> NaiveDateTime {
    offset().naive_local()
}
