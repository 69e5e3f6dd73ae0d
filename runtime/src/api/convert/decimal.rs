//! `decimal.Decimal`, and which of its values `rust_decimal` holds exactly.
//!
//! That rule does not use the crate, since `Serde` meets its type without the feature.

use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::object::{Handle, Object, Python};
use crate::process::OnceCell;

const MAX_BITS: u32 = 96;
const MAX_SCALE: u32 = 28;

pub(super) fn class(py: Python<'_>) -> Result<&Object<'_>> {
    static CLASS: OnceCell<Handle> = OnceCell::new();
    CLASS.import(py, "decimal", "Decimal")
}

/// The constructor keeps every digit of a text, whatever the context's precision.
pub(super) fn parse<'py>(py: Python<'py>, text: &str) -> Result<Object<'py>> {
    class(py)?.call((text,))
}

/// A number that `rust_decimal` holds: `magnitude`, divided by ten to the `scale`.
pub(super) struct Digits {
    pub is_negative: bool,
    pub magnitude: u128,
    pub scale: u32,
}

impl Digits {
    /// Reads a `Decimal` or an `int`. A `float` is refused: its digits are not the ones that it prints.
    pub fn of(object: &Object<'_>) -> Result<Self> {
        let digits = if object.is_exactly(CApi::symbols().PyLong_Type()) {
            let number = object.extract::<i128>().ok();
            number.and_then(|number| Self::new(number < 0, number.unsigned_abs(), 0))
        } else if !object.is_of(class(object.py())?) {
            return Err(Error::expected("a Decimal", object));
        } else if object.call_method("is_finite", ())?.is_truthy()? {
            let (sign, digits, exponent): (u8, Vec<u8>, i64) =
                object.call_method("as_tuple", ())?.extract()?;
            Self::exactly(sign == 1, &digits, exponent)
        } else {
            return Err(Error::value_error(format!(
                "expected a finite Decimal, got {object:?}"
            )));
        };
        digits.ok_or_else(|| {
            Error::overflow_error(format!(
                "expected a decimal of at most {MAX_BITS} bits (28 digits always fit) and {MAX_SCALE} places, \
                 got a longer {}; round it first, as `quantize` does",
                object.type_name()
            ))
        })
    }

    /// The digits times ten to the `exponent`, unless that would lose a digit or change the scale.
    fn exactly(is_negative: bool, digits: &[u8], exponent: i64) -> Option<Self> {
        let mut magnitude = (digits.iter()).try_fold(0_u128, |number, &digit| {
            number.checked_mul(10)?.checked_add(digit.into())
        })?;
        if exponent > 0 && magnitude != 0 {
            magnitude = magnitude.checked_mul(10_u128.checked_pow(exponent.try_into().ok()?)?)?;
        }
        let scale = exponent.min(0).unsigned_abs().try_into().ok()?;
        Self::new(is_negative, magnitude, scale)
    }

    fn new(is_negative: bool, magnitude: u128, scale: u32) -> Option<Self> {
        (magnitude >> MAX_BITS == 0 && scale <= MAX_SCALE).then_some(Self {
            is_negative,
            magnitude,
            scale,
        })
    }
}

#[cfg(feature = "rust_decimal")]
mod conversions {
    use rust_decimal::Decimal;

    use super::{Digits, Object, Python, Result, parse};
    use crate::api::{FromPython, IntoPython, TypeHint};

    impl<'py> IntoPython<'py> for Decimal {
        const TYPE_HINT: TypeHint = TypeHint::new("decimal.Decimal");

        fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
            parse(py, &self.to_string())
        }
    }

    /// From a `Decimal` or an `int`. A `float` is refused: its digits are not the ones that it prints.
    impl FromPython<'_> for Decimal {
        const TYPE_HINT: TypeHint = TypeHint::new("decimal.Decimal | int");

        fn from_python(object: &Object<'_>) -> Result<Self> {
            let digits = Digits::of(object)?;
            let [low, middle, high] = [0, 32, 64].map(|shift| (digits.magnitude >> shift) as u32);
            let mut number = Self::from_parts(low, middle, high, false, digits.scale);
            number.set_sign_negative(digits.is_negative);
            Ok(number)
        }
    }
}
