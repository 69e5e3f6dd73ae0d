//! The list of the installed hooks' callbacks.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, PoisonError, RwLock};

use super::locals::Locals;
use crate::error::Result;
use crate::object::Python;

type Function = dyn for<'py> Fn(Python<'py>, &Locals<'py>) -> Result<()> + Send + Sync;

pub(super) struct Callback<F: ?Sized = Function> {
    /// Set when the hook is dropped, which a detached thread can do. [`update`] then unlists it.
    pub removed: AtomicBool,
    pub function: F,
}

/// Oldest first, and never empty. A thread stays attached and calls nothing in Python while it
/// holds this lock, so `os.fork()` never finds it held.
static LIST: RwLock<Option<Arc<[Arc<Callback>]>>> = RwLock::new(None);

/// The list as it is now, unless no hook is installed.
pub(super) fn current(_py: Python<'_>) -> Option<Arc<[Arc<Callback>]>> {
    LIST.read().unwrap_or_else(PoisonError::into_inner).clone()
}

/// Whether any hook is installed.
pub(super) fn any(_py: Python<'_>) -> bool {
    LIST.read()
        .unwrap_or_else(PoisonError::into_inner)
        .is_some()
}

/// Adds a callback, and takes out those that are marked as removed.
pub(super) fn update(_py: Python<'_>, added: Option<Arc<Callback>>) {
    let mut list = LIST.write().unwrap_or_else(PoisonError::into_inner);
    let old = list.take();
    let all = old.iter().flat_map(|old| old.iter());
    let kept = all.filter(|callback| !callback.removed.load(SeqCst));
    *list = Some(kept.cloned().chain(added).collect()).filter(|new: &Arc<[_]>| !new.is_empty());
    // Unlock before `old` is dropped, because dropping a callback may run Python code.
    drop(list);
}
