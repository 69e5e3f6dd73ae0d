//! `rust_decimal`'s `Decimal`, as `decimal.Decimal`.

use rust_decimal::Decimal;

use super::class_cache::CachedClass;
use super::{FromPython, IntoPython, TypeHint};
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::object::{Object, Python};

static CLASS: CachedClass = CachedClass::new(c"decimal", c"Decimal");

impl<'py> IntoPython<'py> for Decimal {
    const TYPE_HINT: TypeHint = TypeHint::new("decimal.Decimal");

    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        // The constructor keeps every digit of a text, whatever the context's precision.
        CLASS.get(py)?.call((self.to_string(),))
    }
}

/// From a `Decimal` or an `int`. A `float` is refused: its digits are not the ones that it prints.
impl FromPython<'_> for Decimal {
    const TYPE_HINT: TypeHint = TypeHint::new("decimal.Decimal | int");

    fn from_python(object: &Object<'_>) -> Result<Self> {
        let too_long = || {
            Error::overflow_error(format!(
                "expected a decimal of at most 96 bits (28 digits always fit) and 28 places, got a longer {}; \
                 round it first, as `quantize` does",
                object.type_name()
            ))
        };
        if object.is_exactly(CApi::symbols().PyLong_Type()) {
            let number = object.extract().map_err(|_| too_long())?;
            return Self::try_from_i128_with_scale(number, 0).map_err(|_| too_long());
        }
        if !object.has_base(CLASS.get(object.py())?.as_ptr().cast()) {
            return Err(Error::expected("a Decimal", object));
        }
        if !object.call_method("is_finite", ())?.is_truthy()? {
            return Err(Error::value_error(format!(
                "expected a finite Decimal, got {object:?}"
            )));
        }
        let (sign, digits, exponent): (u8, Vec<u8>, i64) =
            object.call_method("as_tuple", ())?.extract()?;
        let mut number = exactly(&digits, exponent).ok_or_else(too_long)?;
        number.set_sign_negative(sign == 1);
        Ok(number)
    }
}

/// The digits times ten to the `exponent`, unless that would lose a digit or change the scale.
fn exactly(digits: &[u8], exponent: i64) -> Option<Decimal> {
    let mut number = (digits.iter()).try_fold(0_i128, |number, &digit| {
        number.checked_mul(10)?.checked_add(digit.into())
    })?;
    if exponent > 0 && number != 0 {
        number = number.checked_mul(10_i128.checked_pow(exponent.try_into().ok()?)?)?;
    }
    let scale = exponent.min(0).unsigned_abs().try_into().ok()?;
    Decimal::try_from_i128_with_scale(number, scale).ok()
}
