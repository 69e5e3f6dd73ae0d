//! What `Serde` reads besides dicts and lists.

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
        for text in ["NaN", "1E-29", "1E+29", "0.12345678901234567890123456789"] {
            assert_says(
                read::<Serde<Decimal>>(s, &format!("Decimal('{text}')")),
                "ValueError",
            );
        }
        if support::python().has("pandas") {
            s.run("import pandas as pd")?;
            assert_says(read::<Serde<String>>(s, "pd.NaT"), "the missing value NaT");
            let Serde(time): Serde<NaiveDateTime> = read(s, "pd.Timestamp(1)")?;
            assert_eq!(time.to_string(), "1970-01-01 00:00:00.000000001");
        }
        Ok(())
    });
}
