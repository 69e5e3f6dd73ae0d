use std::collections::{BTreeMap, BTreeSet};

use python_capi::{IntoPython, Serde};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{message, support, with};

/// A self-describing target. Unlike JSON's, it holds every float.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum Any {
    None(()),
    Bool(bool),
    Int(i64),
    Unsigned(u64),
    Float(f64),
    Text(#[serde(deserialize_with = "only_text")] String),
    List(Vec<Any>),
    Dict(BTreeMap<String, Any>),
}

/// Serde's own `String` would take bytes too.
fn only_text<'de, D: serde::Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    String::deserialize(Value::deserialize(from)?).map_err(serde::de::Error::custom)
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Shape {
    Empty,
    Circle(f64),
    Line(u8, u8),
    Box { side: u128 },
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Drawing {
    title: Option<String>,
    shapes: Vec<Shape>,
    layers: BTreeMap<(i8, i8), BTreeSet<char>>,
}

#[test]
fn a_struct_survives_the_trip() {
    with("", |s| {
        let shapes = vec![
            Shape::Empty,
            Shape::Circle(0.5),
            Shape::Line(1, 2),
            Shape::Box { side: 1 << 100 },
        ];
        let drawing = Drawing {
            title: None,
            shapes,
            layers: [((1, 2), ['a'].into())].into(),
        };
        let object = Serde(&drawing).into_python(s.py)?;
        let shapes = "['Empty', {'Circle': 0.5}, {'Line': (1, 2)}, {'Box': {'side': 2**100}}]";
        assert_eq!(
            object.to_string(),
            s.repr(&format!(
                "{{'title': None, 'shapes': {shapes}, 'layers': {{(1, 2): ['a']}}}}"
            ))?
        );
        assert_eq!(object.extract::<Serde<Drawing>>()?.0, drawing);
        Ok(())
    });
}

#[test]
fn self_describing_values() {
    with("", |s| {
        let Serde(value): Serde<Value> = s
            .eval("{'a': [1, -2, 2**63, 0.5, True, None, ('x',), {3}]}")?
            .extract()?;
        assert_eq!(
            value,
            json!({"a": [1, -2, 1_u64 << 63, 0.5, true, null, ["x"], [3]]})
        );
        assert_eq!(
            message(s.eval("[object()]")?.extract::<Serde<Value>>()),
            "TypeError: expected any valid JSON value, got object at [0]"
        );
        Ok(())
    });
}

#[test]
fn errors_have_a_place() {
    with("loop = []\nloop.append(loop)", |s| {
        let refusal = |shapes: &str| {
            message(
                s.eval(&format!("{{'shapes': {shapes}, 'layers': {{}}}}"))
                    .unwrap()
                    .extract::<Serde<Drawing>>(),
            )
        };
        assert_eq!(
            refusal("[{'Line': (1, 256)}]"),
            "OverflowError: expected an integer that fits in u8, got 256 at ['shapes'][0]['Line'][1]"
        );
        assert_eq!(
            refusal("[{'Line': (1, 2, 3)}]"),
            "ValueError: expected a sequence of 2 items, got 3 at ['shapes'][0]['Line']"
        );
        assert_eq!(
            refusal("[{'Box': {}}]"),
            "ValueError: missing field `side` at ['shapes'][0]['Box']"
        );
        assert_eq!(
            refusal("'Empty'"),
            "TypeError: expected a sequence, got str at ['shapes']"
        );
        assert!(refusal("['Star']").starts_with("ValueError: unknown variant `Star`"));
        assert!(
            message(s.eval("loop")?.extract::<Serde<Value>>()).contains("nested deeper than 128")
        );
        Ok(())
    });
}

#[test]
fn a_self_describing_target_gets_a_number_exactly_or_not_at_all() {
    with(
        "from decimal import Decimal\nfrom fractions import Fraction",
        |s| {
            let value = |source: &str| s.eval(source)?.extract().map(|Serde::<Value>(value)| value);
            assert_eq!(value("Decimal('0.5'), Fraction(1, 4)")?, json!([0.5, 0.25]));
            for source in ["Decimal('12345678901234567.89')", "Fraction(1, 3)"] {
                assert!(message(value(source)).contains("would be rounded"));
            }
            assert_eq!(s.eval("Decimal('0.1')")?.extract::<Serde<f64>>()?.0, 0.1);
            if support::python().has("numpy") {
                s.run("import numpy as np")?;
                assert_eq!(
                    value("[np.array(3), np.array('a'), np.float32(0.5), np.array(True)]")?,
                    json!([3, "a", 0.5, true])
                );
                for source in ["np.datetime64('2024-01-01', 'ns')", "np.complex128(2+3j)"] {
                    assert!(message(value(source)).starts_with("TypeError"));
                }
            }
            Ok(())
        },
    );
}

#[test]
fn a_decimal_type_is_known_by_what_it_is_and_not_by_what_it_says() {
    /// Takes anything, and would keep text as text.
    #[derive(Debug, PartialEq)]
    struct Kind(&'static str);
    impl<'de> Deserialize<'de> for Kind {
        fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
            from.deserialize_any(Kind(""))
        }
    }
    impl serde::de::Visitor<'_> for Kind {
        type Value = Self;
        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("a number, or a hexadecimal colour")
        }
        fn visit_f64<E>(self, _: f64) -> Result<Self, E> {
            Ok(Self("number"))
        }
        fn visit_str<E>(self, _: &str) -> Result<Self, E> {
            Ok(Self("colour"))
        }
    }
    with("from decimal import Decimal", |s| {
        let Serde(kind): Serde<Kind> = s.eval("Decimal(100)")?.extract()?;
        assert_eq!(kind, Kind("number"));
        for text in ["19.990", &format!("-0.{}", "3".repeat(50))] {
            let number = s.eval("Decimal")?.call((text,))?;
            let Serde(number): Serde<bigdecimal::BigDecimal> = number.extract()?;
            assert_eq!(number.to_string(), text);
        }
        Ok(())
    });
}
