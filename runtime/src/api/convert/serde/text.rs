//! The text of a value that serde has no other form for. The direct conversions do the reading.

use std::ffi::OsString;

use super::target::Target;
use crate::api::convert::decimal::{self, Digits};
use crate::api::convert::time::iso_text;
use crate::api::convert::uuid;
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::object::Object;

/// A date or a time in ISO 8601, a UUID with hyphens, or a path. That is what their types parse.
pub(super) fn of(object: &Object<'_>) -> Result<Option<String>> {
    if let Some(text) = iso_text(object)? {
        Ok(Some(text))
    } else if object.get_type()?.hasattr("__fspath__")? {
        path(object).map(Some)
    } else {
        by_class(uuid::class(object.py())?, object)
    }
}

/// The text of a `Decimal`, with all its digits.
pub(super) fn of_decimal(object: &Object<'_>) -> Result<Option<String>> {
    by_class(decimal::class(object.py())?, object)
}

/// `str()` of an instance of `class`, as if no subclass had overridden it.
fn by_class<'py>(class: &Object<'py>, object: &Object<'py>) -> Result<Option<String>> {
    let text = || class.call_method("__str__", (object,))?.extract();
    object.is_of(class).then(text).transpose()
}

/// What `target` is given in place of `object`, if it is a decimal type.
#[inline]
pub(super) fn for_decimal_type(target: Target, object: &Object<'_>) -> Result<Option<String>> {
    match target {
        _ if object.is_none() => Ok(None),
        Target::DECIMAL => short_decimal(object),
        Target::BIG_DECIMAL => of_decimal(object),
        _ => Ok(None),
    }
}

pub(super) fn path(object: &Object<'_>) -> Result<String> {
    object.extract::<OsString>()?.into_string().map_err(|_| {
        Error::value_error(format!(
            "expected a path in UTF-8, since serde takes no other, got {object:?}"
        ))
    })
}

/// `rust_decimal` rounds text in silence, so it is given only what it holds exactly.
fn short_decimal(object: &Object<'_>) -> Result<Option<String>> {
    let (py, symbols) = (object.py(), CApi::symbols());
    let number = if object.is_a(symbols.PyUnicode_Type()) {
        match decimal::parse(py, object.as_str()?) {
            Ok(number) => number,
            // The visitor decides about text that is no number.
            Err(_) => return Ok(None),
        }
    } else if !object.is_a(symbols.PyBool_Type()) && object.hasattr("__index__")? {
        CApi::PyNumber_Long(py, &CApi::PyNumber_Index(py, object)?)?
    } else {
        object.clone()
    };
    let digits = Digits::of(&number)?;
    let (sign, places) = (
        if digits.is_negative { "-" } else { "" },
        digits.scale as usize,
    );
    let mut text = format!("{sign}{:0width$}", digits.magnitude, width = places + 1);
    if places > 0 {
        text.insert(text.len() - places, '.');
    }
    Ok(Some(text))
}

/// Whether `float` prints the number that the `Decimal` is, as `0.1` does for `Decimal('0.1')`.
pub(super) fn prints_as(float: f64, number: &Object<'_>) -> Result<bool> {
    number.eq(decimal::parse(number.py(), &format!("{float:e}"))?)
}
