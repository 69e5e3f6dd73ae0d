//! What `Serde` reads besides dicts and lists.

use std::path::PathBuf;
use std::time::Duration;

use python_capi::Serde;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{assert_says, read, support, with};

#[derive(Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
struct Point {
    x: i8,
    y: i8,
}

const POINT: Serde<Point> = Serde(Point { x: 1, y: 2 });

/// Each has its fields in the opposite order to Rust's.
const RECORDS: &str = "
@dataclasses.dataclass
class Plain:
    y: int
    x: int
    count: typing.ClassVar[int] = 0
    seed: dataclasses.InitVar[int] = 0

@dataclasses.dataclass
class Slotted:
    __slots__ = 'y', 'x'
    y: int
    x: int

Named = collections.namedtuple('Named', 'y x')
class Bare:
    x, y = 1, 2
";

#[test]
fn a_struct_is_read_from_a_record_by_its_names() {
    with(RECORDS, |s| {
        for code in [
            "Plain(2, 1)",
            "Slotted(2, 1)",
            "Named(2, 1)",
            "types.SimpleNamespace(y=2, x=1)",
        ] {
            assert_eq!(read::<Serde<Point>>(s, code)?, POINT, "{code}");
        }
        assert_says(
            read::<Serde<Vec<Point>>>(s, "[Plain(300, 1)]"),
            "fits in i8, got 300 at [0].y",
        );
        for code in ["Bare()", "Plain", "(1, 2)"] {
            assert_says(
                read::<Serde<Point>>(s, code),
                "expected a mapping, or a record",
            );
        }
        s.run("unset = Slotted(2, 1); del unset.x")?;
        assert_says(read::<Serde<Point>>(s, "unset"), "missing field `x`");
        let Serde(value): Serde<Value> = read(s, "[Plain(2, 1), Named(2, 1)]")?;
        assert_eq!(value, json!([{"x": 1, "y": 2}, [2, 1]]));
        Ok(())
    });
}

#[test]
fn attrs_and_pydantic_objects_are_records() {
    if !support::python().has("pydantic") {
        return support::skip("it needs attrs and pydantic");
    }
    let setup = "
import attrs, pydantic, pydantic.v1
Attrs = attrs.make_class('Attrs', ['y', 'x'], slots=True)
class Model(pydantic.BaseModel, extra='allow'):
    y: int
    _private: int = 0
class Old(pydantic.v1.BaseModel):
    y: int
    x: int
";
    with(setup, |s| {
        for code in ["Attrs(2, 1)", "Model(y=2, x=1)", "Old(y=2, x=1)"] {
            assert_eq!(read::<Serde<Point>>(s, code)?, POINT, "{code}");
        }
        Ok(())
    });
}

#[test]
fn a_variant_is_read_from_a_member_of_an_enum() {
    #[derive(Debug, PartialEq, Deserialize)]
    enum Side {
        Buy,
        Sell,
    }
    #[derive(Debug, PartialEq, Deserialize)]
    #[serde(tag = "side")]
    enum Order {
        Sell { count: u8 },
    }
    let setup = "
Number = enum.IntEnum('Number', 'Buy Sell Hold')
Upper = enum.Enum('Upper', {'BUY': 'Buy'})
Crossed = enum.Enum('Crossed', {'Buy': 'Sell'})
Text = enum.Enum('Text', {'Buy': 'Sell'}, type=str)
";
    with(setup, |s| {
        let Serde(sides): Serde<Vec<Side>> =
            read(s, "[Number.Sell, Upper.BUY, Crossed.Buy, Text.Buy]")?;
        assert_eq!(sides, [Side::Sell, Side::Buy, Side::Buy, Side::Sell]);
        assert_says(
            read::<Serde<Side>>(s, "Number.Hold"),
            "unknown variant `Hold`",
        );
        let Serde(order): Serde<Order> =
            read(s, "types.SimpleNamespace(side=Number.Sell, count=3)")?;
        assert_eq!(order, Order::Sell { count: 3 });
        Ok(())
    });
}

#[test]
#[cfg(all(feature = "chrono", feature = "rust_decimal", feature = "uuid"))]
fn values_are_read_by_their_crates_own_impls() {
    use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, Utc};
    use rust_decimal::Decimal;

    type All = (
        NaiveDate,
        NaiveTime,
        NaiveDateTime,
        DateTime<Utc>,
        uuid::Uuid,
        Decimal,
    );
    let setup = "
naive = datetime(2024, 10, 27, 2, 30, 0, 5)
aware = naive.replace(tzinfo=Autumn(), fold=1)
values = naive.date(), naive.time(), naive, aware, uuid.UUID(int=7), Decimal('19.990')
";
    with(setup, |s| {
        let (Serde(by_serde), direct): (Serde<All>, All) = read(s, "values, values")?;
        assert_eq!(format!("{by_serde:?}"), format!("{direct:?}"));
        assert_eq!(read::<Serde<String>>(s, "values[-1]")?.0, "19.990");
        assert_eq!(
            read::<Serde<Value>>(s, "naive.date()")?.0,
            json!("2024-10-27")
        );
        assert_says(read::<Serde<NaiveDateTime>>(s, "aware"), "ValueError");
        assert_says(read::<Serde<DateTime<Utc>>>(s, "naive"), "ValueError");
        assert_says(read::<Serde<NaiveDate>>(s, "naive"), "ValueError");
        assert_says(
            read::<Serde<NaiveTime>>(s, "time(1, tzinfo=utc)"),
            "ValueError",
        );
        s.run("odd = naive.replace(tzinfo=timezone(-timedelta(seconds=30)))")?;
        assert!(
            s.eval("odd.isoformat()")?
                .eq(read::<Serde<String>>(s, "odd")?.0)?
        );
        assert_says(read::<Serde<DateTime<Utc>>>(s, "odd"), "ValueError");
        for text in ["NaN", "1.5E-28", "1E+29", "0.12345678901234567890123456789"] {
            let code = format!("Decimal('{text}')");
            let refusal = read::<Decimal>(s, &code).unwrap_err().to_string();
            assert_says(read::<Serde<Decimal>>(s, &code), &refusal);
        }
        if support::python().has("pandas") {
            s.run("import pandas as pd")?;
            assert_says(read::<Serde<String>>(s, "pd.NaT"), "the missing value NaT");
            let Serde(time): Serde<NaiveDateTime> = read(s, "pd.Timestamp(1)")?;
            assert_eq!(time.to_string(), "1970-01-01 00:00:00.000000001");
            let Serde(length): Serde<Duration> = read(s, "pd.Timedelta(1)")?;
            assert_eq!(length, Duration::from_nanos(1));
        }
        Ok(())
    });
}

#[test]
fn a_pydantic_model_is_its_declared_fields_or_its_root() {
    if !support::python().has("pydantic") {
        return support::skip("it needs pydantic");
    }
    let setup = "
import functools, pydantic, pydantic.v1
from pydantic import RootModel
class Model(pydantic.BaseModel, extra='allow'):
    y: int
    @functools.cached_property
    def area(self): return 2
class Old(pydantic.v1.BaseModel, extra='allow', keep_untouched=(functools.cached_property,)):
    y: int = 2
    @functools.cached_property
    def area(self): return 2
class OldRoot(pydantic.v1.BaseModel):
    __root__: list
models = [Model(y=2, x=1), Old(x=1)]
assert all(model.area for model in models)
";
    with(setup, |s| {
        let Serde(points): Serde<Vec<Point>> = read(s, "models")?;
        assert_eq!(points, [POINT.0, POINT.0]);
        for code in [
            "RootModel([1])",
            "OldRoot(__root__=[1])",
            "[RootModel(RootModel(1))]",
        ] {
            assert_eq!(read::<Serde<Value>>(s, code)?.0, json!([1]), "{code}");
            assert_eq!(read::<Serde<Vec<u8>>>(s, code)?.0, [1], "{code}");
        }
        assert_eq!(read::<Serde<Option<u8>>>(s, "RootModel(None)")?.0, None);
        s.run("endless = RootModel(1); endless.root = endless")?;
        assert_says(read::<Serde<Value>>(s, "endless"), "contains itself");
        Ok(())
    });
}

#[test]
fn a_path_and_a_duration_are_read_as_they_are_directly() {
    #[derive(Debug, Deserialize)]
    struct Job {
        path: PathBuf,
        limit: Option<Duration>,
    }
    let setup =
        "from pathlib import Path\nJob = dataclasses.make_dataclass('Job', ['path', 'limit'])";
    with(setup, |s| {
        let Serde(job): Serde<Job> = read(s, "Job(Path('a'), timedelta(seconds=1.5))")?;
        assert_eq!(job.path, PathBuf::from("a"));
        assert_eq!(job.limit, Some(Duration::from_millis(1500)));
        assert_eq!(read::<Serde<Value>>(s, "Path('a')")?.0, json!("a"));
        for (code, refusal) in [
            (
                "Job('a', timedelta(-1))",
                "a timedelta that is not negative",
            ),
            ("Job(Path('\\udc80'), None)", "expected a path in UTF-8"),
            ("Job(date.min, None)", "expected a path, got datetime.date"),
        ] {
            assert_says(read::<Serde<Job>>(s, code), refusal);
        }
        assert_says(read::<Serde<(i64, i32)>>(s, "timedelta(1)"), "TypeError");
        Ok(())
    });
}

#[derive(Debug, Deserialize)]
struct Flat<T> {
    #[serde(flatten)]
    inner: Field<T>,
}

#[derive(Debug, Deserialize)]
struct Field<T> {
    field: T,
}

#[test]
fn where_serde_names_no_variants_a_text_value_wins() {
    #[derive(Debug, PartialEq, Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum Colour {
        Red,
    }
    #[derive(Debug, PartialEq, Deserialize)]
    #[serde(tag = "colour", rename_all = "lowercase")]
    enum Tagged {
        Red,
    }
    with(
        "Colour = enum.Enum('Colour', {'RED': 'red', 'BLUE': 2})",
        |s| {
            let Serde(value): Serde<Value> = read(s, "{Colour.RED: [*Colour]}")?;
            assert_eq!(value, json!({"red": ["red", "BLUE"]}));
            let Serde(flat): Serde<Flat<Colour>> = read(s, "{'field': Colour.RED}")?;
            assert_eq!(flat.inner.field, Colour::Red);
            let Serde(tagged): Serde<Tagged> = read(s, "{'colour': Colour.RED}")?;
            assert_eq!(tagged, Tagged::Red);
            Ok(())
        },
    );
}

#[test]
fn a_named_tuple_goes_by_its_names_where_serde_buffers_it() {
    #[derive(Debug, PartialEq, Deserialize)]
    #[serde(tag = "kind")]
    enum Tagged {
        Point { x: i8, y: i8 },
    }
    with(RECORDS, |s| {
        let Serde(flat): Serde<Flat<Point>> = read(s, "{'field': Named(2, 1)}")?;
        assert_eq!(flat.inner.field, POINT.0);
        let code = "collections.namedtuple('Tagged', 'kind y x')('Point', 2, 1)";
        let Serde(tagged): Serde<Tagged> = read(s, code)?;
        assert_eq!(tagged, Tagged::Point { x: 1, y: 2 });
        Ok(())
    });
}

#[test]
#[cfg(feature = "rust_decimal")]
fn a_decimal_is_not_rounded_on_its_way_through_a_float() {
    with("", |s| {
        let flat = |number: &str| {
            read::<Serde<Flat<rust_decimal::Decimal>>>(s, &format!("{{'field': {number}}}"))
        };
        assert_eq!(flat("Decimal('0.25')")?.0.inner.field.to_string(), "0.25");
        assert_says(flat("Decimal(2**70)"), "would be rounded");
        assert_says(flat("Decimal(0.1)"), "would be rounded");
        Ok(())
    });
}

#[test]
fn times_are_read_while_freezegun_has_replaced_their_classes() {
    if !support::python().has("freezegun") {
        return support::skip("it needs freezegun");
    }
    let setup = "
import datetime as module, freezegun
real = [datetime(2020, 1, 2, 3), date(2020, 1, 2)]
freezegun.freeze_time('2021-03-04').start()
values = [*real, module.datetime.now(), module.date.today()]
";
    support::in_fresh_process(|| {
        with(setup, |s| {
            let texts = [
                "2020-01-02T03:00:00",
                "2020-01-02",
                "2021-03-04T00:00:00",
                "2021-03-04",
            ];
            assert_eq!(read::<Serde<Vec<String>>>(s, "values")?.0, texts);
            assert_eq!(read::<Serde<Value>>(s, "values")?.0, json!(texts));
            Ok(())
        });
    });
}
