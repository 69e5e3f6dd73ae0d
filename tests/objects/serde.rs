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
fn a_decimal_type_gets_the_digits() {
    /// Asks as `rust_decimal` does: for anything, saying that it expects a decimal.
    struct Digits(String);
    impl<'de> Deserialize<'de> for Digits {
        fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
            from.deserialize_any(Digits(String::new()))
        }
    }
    impl serde::de::Visitor<'_> for Digits {
        type Value = Self;
        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("a Decimal number")
        }
        fn visit_f64<E>(self, value: f64) -> Result<Self, E> {
            Ok(Self(value.to_string()))
        }
        fn visit_str<E>(self, text: &str) -> Result<Self, E> {
            Ok(Self(text.to_owned()))
        }
    }
    with("from decimal import Decimal", |s| {
        let digits = |text: &str| s.eval("Decimal")?.call((text,))?.extract::<Serde<Digits>>();
        let third = format!("-0.{}", "3".repeat(28));
        for text in ["12345678901234567.89", "19.990", &third] {
            assert_eq!(digits(text)?.0.0, text);
        }
        assert!(message(digits(&format!("{third}3"))).contains("would be rounded"));
        Ok(())
    });
}
