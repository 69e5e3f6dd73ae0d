//! Recognising numpy's arrays and scalars, without importing numpy.

use crate::api::packages::is_instance;
use crate::error::Result;
use crate::object::Object;

pub(super) fn is_array(object: &Object<'_>) -> Result<bool> {
    is_instance(object, "numpy", "ndarray")
}

/// Whether it is sure to be none, and so to hold no [`scalar`] of another type.
pub(super) fn is_no_array(object: &Object<'_>) -> bool {
    is_array(object).is_ok_and(|is_array| !is_array)
}

/// The scalar in an array of no dimensions. Any other object is returned as it is.
pub(super) fn scalar<'py>(object: &Object<'py>) -> Result<Object<'py>> {
    if is_array(object)? && object.getattr("ndim")?.eq(0)? {
        // Not `item()`, which turns a date into an integer and a masked value into zero.
        return object.get_item(object.py().tuple::<()>([])?);
    }
    Ok(object.clone())
}

/// The letter for the kind of a numpy scalar: `f` for a float, `c` for a complex number and so on.
pub(super) fn scalar_kind(object: &Object<'_>) -> Result<Option<char>> {
    is_instance(object, "numpy", "generic")?
        .then(|| object.getattr("dtype")?.getattr("kind")?.extract())
        .transpose()
}
