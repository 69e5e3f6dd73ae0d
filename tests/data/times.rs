//! `Duration` and `SystemTime`.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use python_capi::IntoPython;

use crate::{assert_says, read, support, with};

#[test]
fn durations_and_times_survive_the_trip() {
    let mut random = fastrand::Rng::with_seed(1);
    with("epoch = datetime(1970, 1, 1, tzinfo=utc)", |s| {
        for _ in 0..300 {
            // About 350 years, since Windows has no time before 1601.
            let microseconds = random.u64(..11_000_000_000_000_000) >> random.u8(..50);
            let duration = Duration::from_micros(microseconds);
            let delta = format!("timedelta(microseconds={microseconds})");
            assert!(s.eval(&delta)?.eq(duration)?, "{delta}");
            assert_eq!(read::<Duration>(s, &delta)?, duration);
            for (sign, time) in [('+', UNIX_EPOCH + duration), ('-', UNIX_EPOCH - duration)] {
                let code = format!("(epoch {sign} {delta})");
                assert_eq!(format!("{:?}", time.into_python(s.py)?), s.repr(&code)?);
                let offset = random.i64(-86_399_999_999..86_400_000_000);
                let elsewhere =
                    format!("{code}.astimezone(timezone(timedelta(microseconds={offset})))");
                assert_eq!(read::<SystemTime>(s, &elsewhere)?, time, "{elsewhere}");
            }
        }
        Ok(())
    });
}

#[test]
fn what_is_finer_than_a_microsecond_is_cut() {
    with("", |s| {
        let step = Duration::from_nanos(1900);
        assert_eq!(step.into_python(s.py)?.to_string(), "0:00:00.000001");
        let shown = |time: SystemTime| time.into_python(s.py).unwrap().to_string();
        assert_eq!(shown(UNIX_EPOCH + step), "1970-01-01 00:00:00.000001+00:00");
        assert_eq!(shown(UNIX_EPOCH - step), "1969-12-31 23:59:59.999998+00:00");
        Ok(())
    });
}

#[test]
fn fold_chooses_the_instant() {
    with(
        "first = datetime(2024, 10, 27, 2, 30, tzinfo=Autumn())",
        |s| {
            let first: SystemTime = read(s, "first")?;
            assert_eq!(first, read(s, "datetime(2024, 10, 27, 0, 30, tzinfo=utc)")?);
            assert_eq!(
                read::<SystemTime>(s, "first.replace(fold=1)")?,
                first + Duration::from_secs(3600)
            );
            Ok(())
        },
    );
}

#[test]
fn refusals_say_what_and_where() {
    with("", |s| {
        assert_says(
            read::<Vec<Duration>>(s, "[timedelta(0), timedelta(microseconds=-1)]"),
            "ValueError: expected a timedelta that is not negative, got datetime.timedelta(days=-1, \
             seconds=86399, microseconds=999999) at [1]",
        );
        assert_says(
            read::<Duration>(s, "1.5"),
            "TypeError: expected a timedelta, got float",
        );
        assert_says(
            read::<SystemTime>(s, "datetime(2024, 1, 1)"),
            "got a naive one",
        );
        assert_says(
            read::<SystemTime>(s, "date(2024, 1, 1)"),
            "expected a datetime, got datetime.date",
        );

        let longest: Duration = read(s, "timedelta.max")?;
        assert!(s.eval("timedelta.max")?.eq(longest)?);
        for duration in [longest + Duration::from_micros(1), Duration::MAX] {
            assert_says(
                duration.into_python(s.py),
                "OverflowError: expected a duration of at most",
            );
        }
        let last: SystemTime = read(s, "datetime.max.replace(tzinfo=utc)")?;
        assert_eq!(
            last.into_python(s.py)?.getattr("year")?.extract::<i32>()?,
            9999
        );
        assert_says(
            (last + Duration::from_micros(1)).into_python(s.py),
            "a year from 1 to 9999",
        );
        Ok(())
    });
}

#[test]
fn pandas_values_keep_their_nanoseconds() {
    if !support::python().has("pandas") {
        return support::skip("it needs pandas");
    }
    with("import numpy as np, pandas as pd", |s| {
        assert_eq!(
            read::<Duration>(s, "pd.Timedelta(1_000_000_123)")?,
            Duration::new(1, 123)
        );
        let time: SystemTime = read(s, "pd.Timestamp(-1_000_000_123, tz='Asia/Tokyo')")?;
        assert_eq!(time, UNIX_EPOCH - Duration::new(1, 123));
        assert_says(read::<Duration>(s, "pd.Timedelta(-1)"), "not negative");
        assert_says(read::<SystemTime>(s, "pd.NaT"), "the missing value NaT");
        assert_says(read::<Duration>(s, "pd.NaT"), "expected a timedelta");
        // Units other than nanoseconds came with pandas 2.
        if read(s, "hasattr(pd.Timedelta, 'as_unit')")? {
            let coarse: Duration = read(s, "pd.Timedelta(seconds=90).as_unit('s')")?;
            assert_eq!(coarse, Duration::from_secs(90));
            let distant = "pd.Timestamp(np.datetime64('20000-01-01', 's'), tz='UTC')";
            assert_says(
                read::<SystemTime>(s, distant),
                "a year from 1 to 9999, got 20000",
            );
        }
        Ok(())
    });
}

#[test]
fn a_zone_whose_answer_python_refuses_is_an_error() {
    let setup = "
def answering(answer):
    zone = type('Zone', (tzinfo,), {'utcoffset': lambda self, when: answer})()
    return datetime(2024, 2, 29, tzinfo=zone)";
    with(setup, |s| {
        for (answer, expected) in [
            ("timedelta(days=1)", "day"),
            ("timedelta(days=-1)", "day"),
            ("3600", "timedelta"),
            ("None", "naive"),
        ] {
            let time = read::<SystemTime>(s, &format!("answering({answer})"));
            // A debug build asks through `datetime`, whose own message is about hours.
            let text = time.unwrap_err().to_string().replace("hours=24", "day");
            assert!(text.contains(expected), "{text}");
        }
        Ok(())
    });
}
