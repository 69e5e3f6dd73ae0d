//! Keeping a Rust value in place while Python points into it.

use std::ptr::NonNull;

/// A `Box` that can be moved while its content is borrowed.
pub(crate) struct Pinned(NonNull<dyn Send>);

// SAFETY: it owns its content, which is `Send`.
unsafe impl Send for Pinned {}

impl Pinned {
    pub fn new(value: impl Send + 'static) -> Self {
        Self(NonNull::from(Box::leak(Box::new(value) as Box<dyn Send>)))
    }

    /// The value's address, which is valid until this is dropped.
    pub fn as_ptr<T>(&self) -> *mut T {
        self.0.as_ptr().cast()
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        // SAFETY: the pointer is the box of `new`.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }
}
