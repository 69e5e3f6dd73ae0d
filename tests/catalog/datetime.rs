//! `datetime.h`, and the safe forms that fix an argument, against what Python itself gives.

use python_capi::{CApi, Object, Python, Result};

use crate::support::Scope;

type Accessor = for<'py> fn(Python<'py>, &Object<'py>) -> Result<i32>;
type Check = for<'py> fn(Python<'py>, &Object<'py>) -> Result<bool>;

const NUMBERS: [(Accessor, &str, &str); 16] = [
    (CApi::PyDateTime_GET_YEAR, "date", "year"),
    (CApi::PyDateTime_GET_MONTH, "date", "month"),
    (CApi::PyDateTime_GET_DAY, "date", "day"),
    (CApi::PyDateTime_DATE_GET_HOUR, "datetime", "hour"),
    (CApi::PyDateTime_DATE_GET_MINUTE, "datetime", "minute"),
    (CApi::PyDateTime_DATE_GET_SECOND, "datetime", "second"),
    (
        CApi::PyDateTime_DATE_GET_MICROSECOND,
        "datetime",
        "microsecond",
    ),
    (CApi::PyDateTime_DATE_GET_FOLD, "datetime", "fold"),
    (CApi::PyDateTime_TIME_GET_HOUR, "time", "hour"),
    (CApi::PyDateTime_TIME_GET_MINUTE, "time", "minute"),
    (CApi::PyDateTime_TIME_GET_SECOND, "time", "second"),
    (CApi::PyDateTime_TIME_GET_MICROSECOND, "time", "microsecond"),
    (CApi::PyDateTime_TIME_GET_FOLD, "time", "fold"),
    (CApi::PyDateTime_DELTA_GET_DAYS, "timedelta", "days"),
    (CApi::PyDateTime_DELTA_GET_SECONDS, "timedelta", "seconds"),
    (
        CApi::PyDateTime_DELTA_GET_MICROSECONDS,
        "timedelta",
        "microseconds",
    ),
];

const CHECKS: [(Check, Check, &str); 5] = [
    (CApi::PyDate_Check, CApi::PyDate_CheckExact, "date"),
    (
        CApi::PyDateTime_Check,
        CApi::PyDateTime_CheckExact,
        "datetime",
    ),
    (CApi::PyTime_Check, CApi::PyTime_CheckExact, "time"),
    (CApi::PyDelta_Check, CApi::PyDelta_CheckExact, "timedelta"),
    (CApi::PyTZInfo_Check, CApi::PyTZInfo_CheckExact, "tzinfo"),
];

const SAMPLES: &str = "from datetime import *
class Odd(datetime):
    year = tzinfo = property(lambda self: 1 // 0)
class Liar:
    __class__ = datetime
samples = [
    date.min, date.max, datetime.max, datetime(2024, 2, 29, 1, 2, 3, 456789, timezone.utc, fold=1),
    Odd(300, 4, 5, 6), time.max, time(1, 2, 3, 70000, timezone.min, fold=1), timedelta.min,
    timedelta(-1, 2, 3), timezone.utc, tzinfo(), Liar(), None, 7, date,
]
derives = lambda class_name: issubclass(type(sample), eval(class_name))";

#[test]
fn checks_and_accessors_agree_with_python() {
    Python::attach(|py| {
        let scope = Scope::new(py, SAMPLES)?;
        for sample in scope.eval("samples")?.extract::<Vec<Object<'_>>>()? {
            scope.set("sample", &sample)?;
            let agrees = |outcome: Result<String>, class: &str, name: &str| {
                let expected = scope.repr(&format!("{class}.{name}.__get__(sample)"));
                match scope.repr(&format!("derives('{class}')")).unwrap().as_str() {
                    "True" => assert_eq!(outcome.unwrap(), expected.unwrap()),
                    _ => assert!(outcome.unwrap_err().to_string().starts_with("TypeError")),
                }
            };
            for (read, class, name) in NUMBERS {
                agrees(
                    read(py, &sample).map(|number| number.to_string()),
                    class,
                    name,
                );
            }
            let repr = |zone: Object<'_>| format!("{zone:?}");
            agrees(
                CApi::PyDateTime_DATE_GET_TZINFO(py, &sample).map(repr),
                "datetime",
                "tzinfo",
            );
            agrees(
                CApi::PyDateTime_TIME_GET_TZINFO(py, &sample).map(repr),
                "time",
                "tzinfo",
            );
            for (check, exact, class) in CHECKS {
                let expected =
                    scope.eval(&format!("derives('{class}'), type(sample) is {class}"))?;
                assert_eq!(
                    (check(py, &sample)?, exact(py, &sample)?),
                    expected.extract()?
                );
            }
        }
        Ok(())
    })
    .unwrap();
}

#[test]
fn constructors_agree_with_python() {
    Python::attach(|py| {
        let scope = Scope::new(py, "from datetime import *")?;
        let (offset, name) = (scope.eval("timedelta(hours=2)")?, scope.eval("'Two'")?);
        let stamp = scope.eval("86400.5,")?;
        for (made, expected) in [
            (CApi::PyDate_FromDate(py, 2024, 2, 29), "date(2024, 2, 29)"),
            (CApi::PyDate_FromDate(py, 2023, 2, 29), "date(2023, 2, 29)"),
            (
                CApi::PyDateTime_FromDateAndTime(py, 1, 2, 3, 4, 5, 6, 7),
                "datetime(1, 2, 3, 4, 5, 6, 7)",
            ),
            (
                CApi::PyDateTime_FromDateAndTimeAndFold(py, 1, 2, 3, 4, 5, 6, 7, 1),
                "datetime(1, 2, 3, 4, 5, 6, 7, fold=1)",
            ),
            (CApi::PyTime_FromTime(py, 1, 2, 3, 4), "time(1, 2, 3, 4)"),
            (
                CApi::PyTime_FromTimeAndFold(py, 1, 2, 3, 4, 1),
                "time(1, 2, 3, 4, fold=1)",
            ),
            (
                CApi::PyTime_FromTimeAndFold(py, 1, 2, 3, 4, 2),
                "time(1, 2, 3, 4, fold=2)",
            ),
            (
                CApi::PyDelta_FromDSU(py, 1, 2_147_480_000, i32::MAX),
                "timedelta(1, 2147480000, 2**31 - 1)",
            ),
            (
                CApi::PyDelta_FromDSU(py, 1, -2_147_480_000, i32::MIN + 1_000_000),
                "timedelta(1, -2147480000, 10**6 - 2**31)",
            ),
            (
                CApi::PyTimeZone_FromOffset(py, &offset),
                "timezone(timedelta(hours=2))",
            ),
            (
                CApi::PyTimeZone_FromOffsetAndName(py, &offset, &name),
                "timezone(timedelta(hours=2), 'Two')",
            ),
            (
                CApi::PyDate_FromTimestamp(py, &stamp),
                "date.fromtimestamp(86400.5)",
            ),
            (
                CApi::PyDateTime_FromTimestamp(py, &stamp),
                "datetime.fromtimestamp(86400.5)",
            ),
            (CApi::PyDateTime_TimeZone_UTC(py), "timezone.utc"),
            (
                CApi::PyLong_FromString_Safe(py, c"0x_ff", 0),
                "int('0x_ff', 0)",
            ),
            (CApi::PyLong_FromString_Safe(py, c"12a", 10), "int('12a')"),
        ] {
            let shown = |outcome: Result<Object<'_>>| {
                outcome
                    .map(|made| format!("{made:?}"))
                    .map_err(|error| error.to_string())
            };
            assert_eq!(shown(made), shown(scope.eval(expected)));
        }
        Ok(())
    })
    .unwrap();
}
