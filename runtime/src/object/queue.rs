//! Pointers left for later, or for another thread.

use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicPtr, Ordering};

/// It has no lock, so the child of a `fork` cannot inherit one held.
pub(crate) struct PointerQueue<T>(AtomicPtr<Node<T>>);

struct Node<T> {
    pointer: NonNull<T>,
    next: *mut Node<T>,
}

impl<T> PointerQueue<T> {
    pub const fn new() -> Self {
        Self(AtomicPtr::new(ptr::null_mut()))
    }

    pub fn push(&self, pointer: NonNull<T>) {
        let node = Box::into_raw(Box::new(Node {
            pointer,
            next: ptr::null_mut(),
        }));
        _ = self
            .0
            .fetch_update(Ordering::Release, Ordering::Relaxed, |next| {
                // SAFETY: no other thread sees the node until the update succeeds.
                unsafe { (*node).next = next };
                Some(node)
            });
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.load(Ordering::Relaxed).is_null()
    }

    /// Empties the queue at once, newest first. What the iterator does not reach is leaked.
    pub fn take(&self) -> impl Iterator<Item = NonNull<T>> + use<T> {
        let mut next = self.0.swap(ptr::null_mut(), Ordering::Acquire);
        std::iter::from_fn(move || {
            // SAFETY: the swap made the whole chain ours, and each node came from a `Box`.
            let node = unsafe { Box::from_raw(NonNull::new(next)?.as_ptr()) };
            next = node.next;
            Some(node.pointer)
        })
    }
}
