//! serde_json's values. `scripts/checks/arbitrary_precision.py` runs these with that feature too.

use python_capi::{IntoPython, Serde};
use serde_json::{Value, json};

use crate::{assert_says, read, with};

#[test]
fn a_number_is_a_number() {
    with("", |s| {
        let value = json!({"n": [2, -3, u64::MAX, 0.1, 2.0, -0.0, 1e300]});
        let object = Serde(&value).into_python(s.py)?;
        let expected = s.repr("{'n': [2, -3, 2**64 - 1, 0.1, 2.0, -0.0, 1e300]}")?;
        assert_eq!(object.to_string(), expected);
        assert_eq!(object.extract::<Serde<Value>>()?.0, value);
        Ok(())
    });
}

#[test]
fn a_number_keeps_the_digits_that_serde_json_kept() {
    with("", |s| {
        for (text, kind) in [
            ("1.50", "float"),
            ("123456789012345678901234567890123456789012345", "int"),
            ("0.12345678901234567890123", "Decimal"),
            ("1e-400", "Decimal"),
        ] {
            let value: Value = text.parse().unwrap();
            // Without the feature, parsing has rounded each of them to a float.
            let has_digits = "1.50".parse::<Value>().unwrap() != json!(1.5);
            let expected = match has_digits {
                true => format!("{kind}('{text}')"),
                false => format!("float('{value}')"),
            };
            let object = Serde(value).into_python(s.py)?;
            assert_eq!(format!("{object:?}"), s.repr(&expected)?);
        }
        Ok(())
    });
}

#[test]
fn a_float_that_json_lacks_does_not_become_null() {
    with("", |s| {
        for code in ["[float('nan')]", "[-1e999]", "[Decimal('Infinity')]"] {
            assert_says(read::<Serde<Value>>(s, code), "expected a finite number");
        }
        Ok(())
    });
}

#[test]
fn unparsed_text_is_refused() {
    with("", |s| {
        let raw = serde_json::value::to_raw_value(&[1]).unwrap();
        assert_says(Serde(raw).into_python(s.py), "only its own format");
        Ok(())
    });
}
