//! Finds the description of a class or a function from its object.

use std::sync::OnceLock;

use super::description::Member;
use crate::capi::CApi;
use crate::error::Result;
use crate::object::{Handle, Object, Python};

/// Notes the members of a class, or the one member that a function is. `object` is not kept alive.
pub fn record(object: &Object<'_>, members: &'static [Member]) -> Result<()> {
    let (py, address) = (object.py(), object.as_ptr().addr());
    let forget = py
        .function("forget")
        .build_variadic(move |py, _, _| entries(py)?.del_item(address))?;
    let reference = CApi::PyWeakref_NewRef(py, object, Some(&forget))?;
    let start = members.as_ptr().expose_provenance();
    entries(py)?.set_item(address, (reference, start, members.len()))
}

/// A `dict`, which needs no lock of ours, from each live object's address to its entry.
fn entries(py: Python<'_>) -> Result<&Object<'_>> {
    static ENTRIES: OnceLock<Handle> = OnceLock::new();
    let empty = py.empty_dict()?.unbind();
    Ok(ENTRIES.get_or_init(|| empty).bind(py))
}
