//! Finds the description of a class or a function from its object.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::description::Member;
use crate::capi::CApi;
use crate::error::Result;
use crate::object::{Handle, Object, Python};

struct Entry {
    members: &'static [Member],
    /// A weak reference, whose callback removes this entry before the address can be reused.
    _reference: Handle,
}

/// Notes the members of a class, or the one member that a function is. `object` is not kept alive.
pub fn record(object: &Object<'_>, members: &'static [Member]) -> Result<()> {
    let (py, address) = (object.py(), object.as_ptr().addr());
    let forget = py.function("forget").build_variadic(move |py, _, _| {
        let _removed = entries(py).remove(&address);
        Ok(())
    })?;
    let entry = Entry {
        members,
        _reference: CApi::PyWeakref_NewRef(py, object, Some(&forget))?.unbind(),
    };
    let _replaced = entries(py).insert(address, entry);
    Ok(())
}

/// What was recorded for `object`.
pub(super) fn find(object: &Object<'_>) -> Option<&'static [Member]> {
    let address = object.as_ptr().addr();
    Some(entries(object.py()).get(&address)?.members)
}

/// The entries, by their object's address. Drop a removed one only after unlocking.
///
/// Only attached threads take the lock, and they run no Python code under it, so a fork never
/// finds it held.
fn entries(_attached: Python<'_>) -> MutexGuard<'static, BTreeMap<usize, Entry>> {
    static ENTRIES: Mutex<BTreeMap<usize, Entry>> = Mutex::new(BTreeMap::new());
    ENTRIES.lock().unwrap_or_else(PoisonError::into_inner)
}
