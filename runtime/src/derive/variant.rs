//! Reading an enum: the first variant that fits.

use std::fmt::Write;

use crate::error::{Error, ErrorKind, Exception, Result};
use crate::object::{Object, Python};

/// A variant's name, and what reads it.
type Variant<'py, T> = (&'static str, fn(&Object<'py>) -> Result<T>);

/// The first of `variants` that fits, or else a `TypeError` that says why each did not.
pub fn first_fit<'py, T>(
    object: &Object<'py>,
    type_name: &str,
    variants: &[Variant<'py, T>],
) -> Result<T> {
    let mut refusals = Vec::new();
    for (name, read) in variants {
        match read(object) {
            Err(error) if is_refusal(object.py(), &error) => refusals.push((*name, error)),
            outcome => return outcome,
        }
    }
    Err(none_fits(object, type_name, &refusals))
}

/// Whether a conversion says by this error that the object is not of its kind. Any other, such as
/// `KeyboardInterrupt` or `RecursionError`, must not lead to a later variant being taken.
fn is_refusal(py: Python<'_>, error: &Error) -> bool {
    let classes = [
        Exception::TypeError,
        Exception::ValueError,
        Exception::OverflowError,
        Exception::AttributeError,
        Exception::LookupError,
        Exception::BufferError,
    ];
    error.kind() == ErrorKind::Other || classes.into_iter().any(|class| error.is(py, class))
}

#[cold]
fn none_fits(object: &Object<'_>, type_name: &str, refusals: &[(&str, Error)]) -> Error {
    let mut reasons = String::new();
    for (name, error) in refusals {
        let separator = if reasons.is_empty() { "" } else { "; " };
        _ = write!(reasons, "{separator}as {name}, {error}");
    }
    let got = object.type_name();
    Error::type_error(format!(
        "expected a variant of {type_name}, got {got} ({reasons})"
    ))
}

/// Checks that the object is the `str` which a variant with no fields stands for.
pub fn is_name(object: &Object<'_>, name: &str) -> Result<()> {
    match object.as_str()? {
        text if text == name => Ok(()),
        _ => Err(Error::value_error(format!("expected '{name}'"))),
    }
}
