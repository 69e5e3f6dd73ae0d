//! Whatever the direct route or serde's accepts equals what went in, and the two agree.

use std::any::type_name;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fmt::Debug;
use std::path::PathBuf;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use chrono::{
    DateTime, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, SubsecRound, TimeDelta, Utc,
};
use fastrand::Rng;
use python_capi::{FromPython, IntoPython, Result, Serde};
use rust_decimal::Decimal;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{Scope, with};

trait Direct: for<'py> FromPython<'py> + for<'py> IntoPython<'py> {}
impl<T: for<'py> FromPython<'py> + for<'py> IntoPython<'py>> Direct for T {}

trait BothRoutes: Direct + Serialize + DeserializeOwned + Clone + Debug + PartialEq {}
impl<T: Direct + Serialize + DeserializeOwned + Clone + Debug + PartialEq> BothRoutes for T {}

#[derive(Deserialize)]
struct Holder<T> {
    value: T,
}

/// Reads every sample as a `T` by both routes. Serde's gets it inside a dataclass.
fn from_python<T: BothRoutes>(s: &Scope<'_>) -> Result<()> {
    let (same, holder, name) = (s.eval("same")?, s.eval("Holder")?, type_name::<T>());
    let mut agreed = 0;
    for sample in s.eval("samples")?.iter()? {
        let sample = sample?;
        let by_serde = holder.call((&sample,))?.extract::<Serde<Holder<T>>>();
        let value = match (sample.extract::<T>(), by_serde.map(|it| it.0.value)) {
            (Ok(direct), Ok(by_serde)) => {
                // Text also compares scales, offsets and NaN.
                let (direct_text, text) = (format!("{direct:?}"), format!("{by_serde:?}"));
                assert_eq!(direct_text, text, "{sample:?} as {name}");
                agreed += 1;
                direct
            }
            (Ok(direct), Err(error)) => {
                let is_before_1970 = error.to_string().contains("later than UNIX_EPOCH");
                assert!(is_before_1970, "{sample:?} as {name}: {error}");
                direct
            }
            (Err(_), Ok(by_serde)) => by_serde,
            (Err(_), Err(_)) => continue,
        };
        let back = value.into_python(s.py)?;
        let is_same = same.call((&sample, &back))?.is_truthy()?;
        assert!(is_same, "{sample:?} came back as {back:?} through {name}");
    }
    assert!(agreed > 0, "no sample is a {name}");
    Ok(())
}

#[test]
fn what_is_read_from_python_equals_what_went_in() {
    with(include_str!("routes.py"), |s| {
        s.run("samples = make_samples(seed=27, rounds=4)")?;
        macro_rules! check {
            ($($ty:ty),*) => {$(
                from_python::<$ty>(s)?;
                from_python::<BTreeMap<$ty, i8>>(s)?;
                from_python::<BTreeSet<$ty>>(s)?;
            )*};
        }
        check!(Option<i128>, String, PathBuf, OsString, Decimal, Uuid);
        check!(Duration, TimeDelta, SystemTime, DateTime<Utc>);
        from_python::<DateTime<FixedOffset>>(s)?;
        from_python::<NaiveDate>(s)?;
        from_python::<NaiveTime>(s)?;
        from_python::<NaiveDateTime>(s)?;
        from_python::<Vec<Option<Decimal>>>(s)?;
        from_python::<Vec<f64>>(s)?;
        from_python::<i8>(s)?;
        from_python::<u64>(s)?;
        from_python::<bool>(s)?;
        from_python::<char>(s)
    });
}

/// Sends `value` to Python by each route, and reads it back by each. `cut` is what Python keeps
/// of it, or `None` if that merges keys.
fn there_and_back<T: BothRoutes>(s: &Scope<'_>, value: T, cut: Option<T>) -> Result<()> {
    let written = Serde(&value).into_python(s.py)?;
    assert_eq!(written.extract::<Serde<T>>()?.0, value);
    if let Ok(direct) = written.extract::<T>() {
        assert_eq!(direct, value);
    }
    match (value.clone().into_python(s.py), cut) {
        (Ok(object), Some(cut)) => {
            assert_eq!(object.extract::<T>()?, cut);
            assert_eq!(object.extract::<Serde<T>>()?.0, cut);
        }
        (Err(error), None) => assert!(error.to_string().contains("stay distinct"), "{error}"),
        (outcome, _) => panic!("{value:?} became {outcome:?}"),
    }
    Ok(())
}

/// `make` turns a number into a value, and neighbours into values that are close.
fn to_python<T: BothRoutes + Ord>(
    s: &Scope<'_>,
    make: impl Fn(u64) -> T,
    cut: impl Fn(T) -> T,
) -> Result<()> {
    let mut random = Rng::with_seed(27);
    for _ in 0..40 {
        let first = random.u64(..1 << 62) >> random.u8(..62);
        let values = BTreeSet::from([first, first + random.u64(..2000)].map(&make));
        let kept = BTreeSet::from_iter(values.iter().cloned().map(&cut));
        let kept = (kept.len() == values.len()).then_some(kept);
        there_and_back(s, make(first), Some(cut(make(first))))?;
        there_and_back(s, values.clone(), kept.clone())?;

        let numbered = |keys: BTreeSet<T>| BTreeMap::from_iter(keys.into_iter().zip(0_i8..));
        // Serde writes some values as dicts, which cannot be keys.
        if s.eval("hash")?.call((Serde(make(first)),)).is_ok() {
            there_and_back(s, numbered(values), kept.map(numbered))?;
        }
    }
    Ok(())
}

#[test]
fn what_is_sent_to_python_comes_back_equal() {
    fn whole<T>(value: T) -> T {
        value
    }
    let length = |n: u64| Duration::from_nanos(n);
    let cut_length = |length: Duration| Duration::from_micros(length.as_micros() as u64);
    let instant = |n: u64| DateTime::from_timestamp_nanos(n.cast_signed() - (1 << 50));
    let zoned = |n: u64| {
        let offset = FixedOffset::east_opt((n % 2879) as i32 * 60 - 86_340).unwrap();
        instant(n).with_timezone(&offset)
    };
    let text = |n: u64| {
        let mut random = Rng::with_seed(n);
        String::from_iter((0..n % 9).map(|_| random.char(..)))
    };
    let decimal = |n: u64| Decimal::from_i128_with_scale(-i128::from(n) << 33, (n % 29) as u32);
    with("", |s| {
        to_python(s, |n| (n, -i128::from(n) << 64, n % 2 == 0), whole)?;
        to_python(s, |n| (n % 3 > 0).then(|| text(n)), whole)?;
        to_python(s, |n| PathBuf::from(format!("a/{n}")), whole)?;
        to_python(s, |n| Uuid::from_u64_pair(n, !n), whole)?;
        to_python(s, decimal, whole)?;
        to_python(s, length, cut_length)?;
        to_python(
            s,
            |n| UNIX_EPOCH + length(n),
            |time| UNIX_EPOCH + cut_length(time.duration_since(UNIX_EPOCH).unwrap()),
        )?;
        to_python(
            s,
            |n| TimeDelta::nanoseconds(n.cast_signed() - (1 << 30)),
            |delta| TimeDelta::microseconds(delta.num_nanoseconds().unwrap() / 1000),
        )?;
        to_python(s, instant, |time| time.trunc_subsecs(6))?;
        to_python(s, zoned, |time| time.trunc_subsecs(6))?;
        to_python(s, |n| instant(n).naive_utc(), |time| time.trunc_subsecs(6))?;
        to_python(s, |n| instant(n).time(), |time| time.trunc_subsecs(6))?;
        to_python(s, |n| instant(n).date_naive(), whole)?;
        let mut random = Rng::with_seed(27);
        let floats = Vec::from_iter((0..200).map(|_| f64::from_bits(random.u64(..0x7ff << 52))));
        there_and_back(s, floats.clone(), Some(floats))
    });
}
