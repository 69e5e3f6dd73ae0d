//! Capsules, times, UUIDs, decimals, records, derives, logging, and the example that uses JSON.

#[path = "../support/mod.rs"]
mod support;

mod capsules;
#[cfg(feature = "chrono")]
mod chrono;
mod derives;
#[cfg(feature = "jiff")]
mod jiff;
#[cfg(feature = "serde")]
mod json;
mod keys;
mod leaks;
mod logging;
#[cfg(all(feature = "rust_decimal", feature = "uuid"))]
mod numbers;
#[cfg(feature = "serde")]
mod records;
#[cfg(all(
    feature = "chrono",
    feature = "rust_decimal",
    feature = "serde",
    feature = "uuid"
))]
mod routes;
mod rust_json;
mod times;

use python_capi::{FromPython, IntoPython, Result};
use support::Scope;

python_capi::allow_static_python!();

const IMPORTS: &str = "
import collections, dataclasses, enum, gc, sys, types, typing, uuid
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from decimal import Decimal
utc = timezone.utc

class Autumn(tzinfo):
    'A zone whose clocks have just gone back.'
    def utcoffset(self, when):
        return when and timedelta(hours=1 if when.fold else 2)
";

/// As the shared `with`, after [`IMPORTS`].
fn with(setup: &str, test: impl for<'py> FnOnce(&Scope<'py>) -> Result<()>) {
    support::attached::with(&format!("{IMPORTS}{setup}"), test);
}

fn read<'py, T: FromPython<'py>>(scope: &Scope<'py>, code: &str) -> Result<T> {
    scope.eval(code)?.extract()
}

/// `value` becomes what `code` gives, and is read from it.
#[track_caller]
fn is_spelled<'py, T>(s: &Scope<'py>, value: T, code: &str) -> Result<()>
where
    T: IntoPython<'py> + FromPython<'py> + Clone + std::fmt::Debug,
{
    assert_eq!(
        format!("{:?}", value.clone().into_python(s.py)?),
        s.repr(code)?
    );
    assert_eq!(format!("{:?}", read::<T>(s, code)?), format!("{value:?}"));
    Ok(())
}

#[track_caller]
fn assert_says<T>(result: Result<T>, expected: &str) {
    let error = result.map(drop).expect_err(expected).to_string();
    assert!(error.contains(expected), "no {expected:?} in {error:?}");
}
