//! The live patches of one attribute of one type.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::claims::Claim;
use super::direct::Direct;
use crate::object::{Handle, Object, Python};

/// Numbers the patches in the order they were applied.
pub(super) type Id = usize;

/// Names one patch, live or reverted: its stack, and its place in that.
#[derive(Clone)]
pub(super) struct AppliedPatch {
    pub stack: Arc<Stack>,
    pub id: Id,
    pub claim: Claim,
}

pub(super) struct Stack {
    pub class: Handle,
    pub name: String,
    /// What the type's own dict held before the first patch.
    pub unpatched: Option<Handle>,
    /// A quicker way to call `unpatched`.
    pub direct: Option<Direct>,
    /// Oldest first. A thread stays attached while it holds this lock, so `os.fork()` finds it free.
    patches: Mutex<BTreeMap<Id, Handle>>,
    /// The oldest patch, for callers that would rather not lock.
    oldest: AtomicUsize,
}

impl Stack {
    pub fn new(
        class: Handle,
        name: &str,
        unpatched: Option<Handle>,
        direct: Option<Direct>,
    ) -> Self {
        Self {
            class,
            name: name.to_owned(),
            unpatched,
            direct,
            patches: Mutex::default(),
            oldest: AtomicUsize::new(Id::MAX),
        }
    }

    fn patches(&self) -> MutexGuard<'_, BTreeMap<Id, Handle>> {
        self.patches.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `id` is higher than any before it.
    pub fn push(&self, id: Id, entry: Handle) {
        self.patches().insert(id, entry);
        self.oldest.fetch_min(id, Relaxed);
    }

    pub fn remove(&self, id: Id) -> Option<Handle> {
        let mut patches = self.patches();
        let entry = patches.remove(&id)?;
        let oldest = patches.first_key_value().map_or(Id::MAX, |(&id, _)| id);
        self.oldest.store(oldest, Relaxed);
        Some(entry)
    }

    pub fn holds(&self, id: Id) -> bool {
        self.patches().contains_key(&id)
    }

    /// The newest live patch.
    pub fn top<'py>(&self, py: Python<'py>) -> Option<(Id, Object<'py>)> {
        let patches = self.patches();
        let (id, entry) = patches.last_key_value()?;
        Some((*id, entry.bind(py).clone()))
    }

    #[inline]
    pub fn has_patch_beneath(&self, id: Id) -> bool {
        self.oldest.load(Relaxed) < id
    }

    /// What the type's dict would hold without `id` and the patches after it.
    pub fn beneath<'py>(&self, py: Python<'py>, id: Id) -> Option<Object<'py>> {
        if self.has_patch_beneath(id)
            && let Some((_, entry)) = self.patches().range(..id).next_back()
        {
            return Some(entry.bind(py).clone());
        }
        self.unpatched.as_ref().map(|entry| entry.bind(py).clone())
    }
}
