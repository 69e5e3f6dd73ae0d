use chrono::{
    DateTime, Datelike, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Timelike, Utc,
};
use python_capi::IntoPython;

use crate::{assert_says, is_spelled, read, support, with};

#[test]
fn every_type_survives_the_trip() {
    let mut random = fastrand::Rng::with_seed(2);
    with("class Derived(datetime): pass", |s| {
        for _ in 0..200 {
            let date = NaiveDate::from_num_days_from_ce_opt(random.i32(1..=3_652_059)).unwrap();
            let time = NaiveTime::MIN + TimeDelta::microseconds(random.i64(0..86_400_000_000));
            let day = format!("{}, {}, {}", date.year(), date.month(), date.day());
            let clock = format!(
                "{}, {}, {}, {}",
                time.hour(),
                time.minute(),
                time.second(),
                time.nanosecond() / 1000
            );
            let seconds = random.i32(1..86_400) * random.choice([1, -1]).unwrap();
            let zone = format!("timezone(timedelta(seconds={seconds}))");
            let (naive, offset) = (date.and_time(time), FixedOffset::east_opt(seconds).unwrap());
            let (aware, code) = (
                naive.and_local_timezone(offset).unwrap(),
                format!("datetime({day}, {clock}, {zone})"),
            );

            is_spelled(s, date, &format!("date({day})"))?;
            is_spelled(s, time, &format!("time({clock})"))?;
            is_spelled(s, naive, &format!("datetime({day}, {clock})"))?;
            is_spelled(
                s,
                naive.and_utc(),
                &format!("datetime({day}, {clock}, utc)"),
            )?;
            is_spelled(s, offset, &zone)?;
            is_spelled(s, aware, &code)?;
            assert_eq!(read::<DateTime<Utc>>(s, &code)?, aware);
            assert_eq!(
                read::<NaiveDateTime>(s, &format!("Derived({day}, {clock})"))?,
                naive
            );
            let microseconds = random.i64(..) >> random.u8(..60);
            is_spelled(
                s,
                TimeDelta::microseconds(microseconds),
                &format!("timedelta(microseconds={microseconds})"),
            )?;
        }
        is_spelled(s, Utc, "utc")?;
        is_spelled(s, read::<TimeDelta>(s, "timedelta.min")?, "timedelta.min")
    });
}

#[test]
fn one_kind_of_time_is_never_taken_for_another() {
    with(
        "naive = datetime(2024, 1, 1); aware = naive.replace(tzinfo=utc)",
        |s| {
            assert_says(
                read::<NaiveDateTime>(s, "aware"),
                "TypeError: expected a naive datetime",
            );
            assert_says(
                read::<DateTime<Utc>>(s, "naive"),
                "TypeError: expected a datetime with a time zone",
            );
            assert_says(read::<DateTime<FixedOffset>>(s, "naive"), "got a naive one");
            assert_says(read::<NaiveDate>(s, "naive"), "whose time would be lost");
            assert_says(
                read::<NaiveDateTime>(s, "naive.date()"),
                "expected a datetime, got datetime.date",
            );
            assert_says(
                read::<NaiveTime>(s, "aware.timetz()"),
                "expected a naive time",
            );
            assert_says(
                read::<NaiveTime>(s, "naive"),
                "expected a time, got datetime.datetime",
            );
            assert_says(
                read::<NaiveDate>(s, "'2024-01-01'"),
                "expected a date, got str",
            );
            assert_says(
                read::<FixedOffset>(s, "Autumn()"),
                "a time zone with a fixed offset",
            );
            assert_says(
                read::<FixedOffset>(s, "timezone(timedelta(microseconds=1))"),
                "whole seconds",
            );
            assert_says(
                read::<Utc>(s, "timezone(timedelta(hours=1))"),
                "expected UTC",
            );
            Ok(())
        },
    );
}

#[test]
fn fold_chooses_the_offset() {
    with(
        "first = datetime(2024, 10, 27, 2, 30, tzinfo=Autumn())",
        |s| {
            let shown = |code| read::<DateTime<FixedOffset>>(s, code).map(|time| time.to_string());
            assert_eq!(shown("first")?, "2024-10-27 02:30:00 +02:00");
            assert_eq!(
                shown("first.replace(fold=1)")?,
                "2024-10-27 02:30:00 +01:00"
            );
            Ok(())
        },
    );
}

#[test]
fn what_python_lacks_is_refused_or_cut() {
    with("", |s| {
        let year = |year| NaiveDate::from_ymd_opt(year, 1, 1).unwrap();
        assert_says(
            vec![year(1), year(0)].into_python(s.py),
            "a year from 1 to 9999, got 0 at [1]",
        );
        assert_says(
            year(10_000).and_time(NaiveTime::MIN).into_python(s.py),
            "got 10000",
        );
        let east = FixedOffset::east_opt(3600).unwrap();
        assert_says(
            DateTime::<Utc>::MAX_UTC
                .with_timezone(&east)
                .into_python(s.py),
            "a year from",
        );
        assert_says(TimeDelta::MIN.into_python(s.py), "OverflowError");
        let clock = |nanosecond| NaiveTime::from_hms_nano_opt(23, 59, 59, nanosecond).unwrap();
        assert_says(
            clock(1_000_000_000).into_python(s.py),
            "the leap second 23:59:60",
        );
        assert_says(
            year(2016).and_time(clock(1_000_000_000)).into_python(s.py),
            "leap second",
        );
        assert_eq!(
            clock(999_999_999).into_python(s.py)?.to_string(),
            "23:59:59.999999"
        );
        assert!(
            s.eval("timedelta(microseconds=-1)")?
                .eq(TimeDelta::nanoseconds(-1999))?
        );
        Ok(())
    });
}

#[test]
fn pandas_values_keep_their_nanoseconds() {
    if !support::python().has("pandas") {
        return support::skip("it needs pandas");
    }
    with("import pandas as pd", |s| {
        let time: NaiveDateTime = read(s, "pd.Timestamp('2024-02-29 12:00:00.123456789')")?;
        assert_eq!(time.to_string(), "2024-02-29 12:00:00.123456789");
        assert_eq!(
            read::<TimeDelta>(s, "pd.Timedelta(-1001)")?,
            TimeDelta::nanoseconds(-1001)
        );
        assert_says(read::<NaiveDateTime>(s, "pd.NaT"), "the missing value NaT");
        assert_says(read::<NaiveDate>(s, "pd.NaT"), "expected a date");
        Ok(())
    });
}
