use jiff::civil::{Date, DateTime, Time, date};
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use python_capi::IntoPython;

use crate::{assert_says, is_spelled, read, support, with};

#[test]
fn every_type_survives_the_trip() {
    let mut random = fastrand::Rng::with_seed(3);
    with("", |s| {
        for _ in 0..100 {
            let (year, month, day) = (random.i16(2..9999), random.i8(1..=12), random.i8(1..=28));
            let (hour, minute, second) = (random.i8(0..24), random.i8(0..60), random.i8(0..60));
            let (microsecond, seconds) = (random.i32(0..1_000_000), random.i32(-86_399..86_400));
            let local = date(year, month, day).at(hour, minute, second, microsecond * 1000);
            let day = format!("{year}, {month}, {day}");
            let clock = format!("{hour}, {minute}, {second}, {microsecond}");
            let zone = format!("timezone(timedelta(seconds={seconds}))");
            let offset = Offset::from_seconds(seconds).unwrap();
            let instant = offset.to_timestamp(local).unwrap();
            let aware = format!("datetime({day}, {clock}, {zone})");

            is_spelled(s, local.date(), &format!("date({day})"))?;
            is_spelled(s, local.time(), &format!("time({clock})"))?;
            is_spelled(s, local, &format!("datetime({day}, {clock})"))?;
            is_spelled(s, offset, &zone)?;
            is_spelled(s, TimeZone::fixed(offset), &zone)?;
            is_spelled(
                s,
                ZonedDateTime::new(instant, TimeZone::fixed(offset)),
                &aware,
            )?;
            is_spelled(s, instant, &format!("{aware}.astimezone(utc)"))?;
            assert_eq!(read::<Timestamp>(s, &aware)?, instant);
            let length = random.i64(..);
            is_spelled(
                s,
                SignedDuration::from_micros(length),
                &format!("timedelta(microseconds={length})"),
            )?;
        }
        // Cutting makes a time earlier, and a duration shorter.
        s.set(
            "cut",
            (
                Timestamp::from_nanosecond(-1).unwrap(),
                SignedDuration::from_nanos(-1),
            ),
        )?;
        s.run("assert cut == (datetime(1969, 12, 31, 23, 59, 59, 999999, utc), timedelta())")
    });
}

#[test]
fn what_would_change_is_refused() {
    with(
        "naive = datetime(2024, 1, 1)\nautumn = naive.replace(tzinfo=Autumn())",
        |s| {
            assert_says(read::<Date>(s, "naive"), "whose time would be lost");
            assert_says(read::<Time>(s, "time(tzinfo=utc)"), "expected a naive time");
            assert_says(read::<DateTime>(s, "autumn"), "expected a naive datetime");
            assert_says(read::<Timestamp>(s, "naive"), "got a naive one");
            assert_says(
                read::<Timestamp>(s, "datetime.max.replace(tzinfo=utc)"),
                "jiff's range",
            );
            assert_says(read::<ZonedDateTime>(s, "naive"), "got a naive one");
            assert_says(read::<ZonedDateTime>(s, "autumn"), "a fixed offset");
            assert_says(
                read::<Offset>(s, "timezone(timedelta(microseconds=1))"),
                "whole seconds",
            );
            assert_says(read::<TimeZone>(s, "'UTC'"), "expected a tzinfo, got str");
            assert_says(date(0, 1, 1).into_python(s.py), "a year from 1 to 9999");
            assert_says(Timestamp::MIN.into_python(s.py), "a year from 1 to 9999");
            assert_says(SignedDuration::MAX.into_python(s.py), "OverflowError");
            assert_says(Offset::MAX.into_python(s.py), "ValueError");
            for zone in [
                TimeZone::unknown(),
                TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").unwrap(),
            ] {
                assert_says(zone.into_python(s.py), "got one with neither");
            }
            Ok(())
        },
    );
}

#[test]
#[cfg_attr(windows, ignore = "Python for Windows has no database of zones")]
fn a_zoned_time_keeps_its_zone_in_folds_and_gaps() {
    if support::python().minor < 9 {
        return with("", |s| {
            let zone = TimeZone::get("Europe/Paris").unwrap();
            assert_says(zone.into_python(s.py), "Python has named zones from 3.9");
            Ok(())
        });
    }
    with("from zoneinfo import ZoneInfo", |s| {
        let (mut folds, mut gaps) = (0, 0);
        // Lord Howe moves by half an hour, Dublin's summer is its standard, and Apia skipped a day.
        for name in [
            "America/New_York",
            "Australia/Lord_Howe",
            "Europe/Dublin",
            "Pacific/Apia",
        ] {
            let zone = TimeZone::get(name).unwrap();
            s.run(&format!("zone = ZoneInfo('{name}')"))?;
            for change in zone.following("2011-01-01T00:00Z".parse().unwrap()).take(4) {
                for seconds in [-3601, -1800, -1, 0, 1, 1799, 1800, 3600] {
                    let instant = change.timestamp() + SignedDuration::from_secs(seconds);
                    let code = format!("datetime.fromtimestamp({}, zone)", instant.as_second());
                    is_spelled(s, ZonedDateTime::new(instant, zone.clone()), &code)?;
                    folds += read::<u32>(s, &format!("{code}.fold"))?;

                    // Python's arithmetic moves the clock, and so can land in a gap.
                    for fold in [0, 1] {
                        s.run(&format!(
                            "moved = ({code} + timedelta(minutes=20)).replace(fold={fold})"
                        ))?;
                        let moved: ZonedDateTime = read(s, "moved")?;
                        assert_eq!(
                            moved.timestamp().as_second(),
                            read::<i64>(s, "int(moved.timestamp())")?
                        );
                        assert_eq!(moved.time_zone().iana_name(), Some(name));
                        gaps += u32::from(
                            moved.datetime() != read::<DateTime>(s, "moved.replace(tzinfo=None)")?,
                        );
                    }
                }
            }
        }
        assert!(folds > 0 && gaps > 0);

        // One name with other rules, as two versions of the database can have.
        s.run("class Stale(ZoneInfo):\n    def utcoffset(self, when): return timedelta(hours=5)")?;
        let stale = read::<ZonedDateTime>(s, "datetime(2020, 1, 1, tzinfo=Stale('Europe/Paris'))");
        assert_says(stale, "only Python gives it the offset +05");
        s.run("import io, struct\nrules = b'TZif' + bytes(16) + struct.pack('>6ilbb', 0, 0, 0, 0, 1, 2, 60, 0, 0) + b'X\\0'")?;
        let other = TimeZone::tzif("Europe/Paris", &read::<Vec<u8>>(s, "rules")?).unwrap();
        let stale = ZonedDateTime::new(Timestamp::UNIX_EPOCH, other).into_python(s.py);
        assert_says(stale, "only Python gives it the offset +01");
        let unknown = read::<TimeZone>(s, "ZoneInfo.from_file(io.BytesIO(rules), 'No/Where')");
        assert_says(unknown, "a time zone that jiff finds");
        Ok(())
    });
}

#[test]
fn a_pandas_time_keeps_its_zone_and_nanoseconds() {
    if !support::python().has("pandas") {
        return support::skip("it needs pandas");
    }
    // Before pandas 3 the zone is pytz's.
    with("import pandas as pd", |s| {
        let time: ZonedDateTime = read(
            s,
            "pd.Timestamp('2021-10-31T01:30:00.000000001Z').tz_convert('Europe/Paris')",
        )?;
        assert_eq!(
            time.to_string(),
            "2021-10-31T02:30:00.000000001+01:00[Europe/Paris]"
        );
        assert_says(read::<ZonedDateTime>(s, "pd.NaT"), "the missing value");
        Ok(())
    });
}
