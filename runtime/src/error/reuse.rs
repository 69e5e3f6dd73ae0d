//! Reusing the memory of a thread's last exception for its next one.
//!
//! Allocating the `Arc` and the snapshot's text anew would add an eighth to raising and catching.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use super::{Error, Raised, Repr};
use crate::object::{Handle, Object};

thread_local! {
    /// A `Raised` with no exception in it. This `Arc` has one owner.
    static UNUSED: Cell<Option<Arc<Repr>>> = const { Cell::new(None) };
}

impl Error {
    /// `exception` is an instance of `BaseException`.
    pub(super) fn raised(exception: Object<'_>) -> Self {
        let unused = UNUSED.try_with(Cell::take).ok().flatten();
        let shared = unused.unwrap_or_else(|| Arc::new(Repr::Raised(Raised::default())));
        // SAFETY: the `Arc` has one owner, whether it is new or reused.
        if let Repr::Raised(raised) = unsafe { &mut *Arc::as_ptr(&shared).cast_mut() } {
            raised.snapshot.take(&exception);
            // The field is `None`, so this forgets nothing, and saves the check of a drop.
            std::mem::forget(raised.exception.replace(Handle::new(exception)));
        }
        Self(ManuallyDrop::new(shared))
    }
}

impl Drop for Error {
    fn drop(&mut self) {
        // SAFETY: the field is not used again.
        let mut shared = unsafe { ManuallyDrop::take(&mut self.0) };
        if let Some(Repr::Raised(raised)) = Arc::get_mut(&mut shared) {
            (raised.summary, raised.links) = Default::default();
            raised.exception = None;
            _ = UNUSED.try_with(|unused| unused.set(Some(shared)));
        }
    }
}
