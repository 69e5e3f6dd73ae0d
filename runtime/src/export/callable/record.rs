//! Where stubs find descriptions: in the `dict` of a class, or of a function's `__self__`.

use super::description::Description;
use crate::error::Result;
use crate::export::opaque;
use crate::object::{Object, Python};

pub(crate) const KEY: &str = "_python_capi";

/// What to keep under [`KEY`]: the members of a class, or the one function that a namespace belongs to.
pub(crate) fn new(py: Python<'_>, descriptions: Vec<Description>) -> Result<Object<'_>> {
    opaque::wrap(py, descriptions)
}

/// The record of the first Rust class among `class` and its bases.
pub(crate) fn nearest<'py>(class: &Object<'py>) -> Result<Object<'py>> {
    class.getattr(KEY)
}

/// What this copy of the crate wrote in `namespace`.
pub(crate) fn read(namespace: &Object<'_>) -> Result<Option<Vec<Description>>> {
    let record = namespace.call_method("get", (KEY,))?;
    Ok(opaque::unwrap(&record).ok().cloned())
}
