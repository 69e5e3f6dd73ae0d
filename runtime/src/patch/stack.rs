//! The live patches of one attribute of one type.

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
    patches: Mutex<Vec<(Id, Handle)>>,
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

    fn patches(&self) -> MutexGuard<'_, Vec<(Id, Handle)>> {
        self.patches.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `id` is higher than any before it.
    pub fn push(&self, id: Id, entry: Handle) {
        self.patches().push((id, entry));
        self.oldest.fetch_min(id, Relaxed);
    }

    pub fn remove(&self, id: Id) -> Option<Handle> {
        let mut patches = self.patches();
        let index = patches.binary_search_by_key(&id, |&(id, _)| id).ok()?;
        let (_, entry) = patches.remove(index);
        let oldest = patches.first().map_or(Id::MAX, |&(id, _)| id);
        self.oldest.store(oldest, Relaxed);
        Some(entry)
    }

    pub fn holds(&self, id: Id) -> bool {
        self.patches()
            .binary_search_by_key(&id, |&(id, _)| id)
            .is_ok()
    }

    /// The newest live patch.
    pub fn top<'py>(&self, py: Python<'py>) -> Option<(Id, Object<'py>)> {
        let patches = self.patches();
        let (id, entry) = patches.last()?;
        Some((*id, entry.bind(py).clone()))
    }

    #[inline]
    pub fn has_patch_beneath(&self, id: Id) -> bool {
        self.oldest.load(Relaxed) < id
    }

    /// What the type's dict would hold without `id` and the patches after it.
    pub fn beneath<'py>(&self, py: Python<'py>, id: Id) -> Option<Object<'py>> {
        if self.has_patch_beneath(id) {
            let patches = self.patches();
            if let Some((_, entry)) = patches[..patches.partition_point(|&(at, _)| at < id)].last()
            {
                return Some(entry.bind(py).clone());
            }
        }
        self.unpatched.as_ref().map(|entry| entry.bind(py).clone())
    }
}
