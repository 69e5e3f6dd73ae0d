//! Giving back the reference of a [`Handle`](super::Handle), which is not always possible at once.
//!
//! A detached thread leaves it for an attached one. A destructor deep inside other destructors
//! leaves it for the outermost, so that a long chain is freed in a loop and not by recursion.

use std::cell::Cell;
use std::ptr::NonNull;

use super::attached::is_attached;
use super::count;
use super::queue::PointerQueue;
use crate::ffi::PyObject;
use crate::object::Python;

/// How many destructors may be nested on one stack.
const DEEPEST: u32 = 16;

static DROPPED_DETACHED: PointerQueue<PyObject> = PointerQueue::new();

thread_local! {
    static DEPTH: Cell<u32> = const { Cell::new(0) };
    static DROPPED_TOO_DEEP: PointerQueue<PyObject> = const { PointerQueue::new() };
}

/// # Safety
/// The caller owns a reference to `object`, and gives it up.
pub(super) unsafe fn now_or_later(object: NonNull<PyObject>) {
    if !is_attached() {
        DROPPED_DETACHED.push(object);
    } else if DEPTH.get() >= DEEPEST {
        DROPPED_TOO_DEEP.with(|queue| queue.push(object));
    } else {
        // SAFETY: the thread is attached, and the reference is the caller's.
        unsafe { count::drop_reference(object) }
    }
}

/// Runs a destructor, which must not unwind, and counts it towards the depth.
pub(crate) fn as_destructor(py: Python<'_>, destructor: impl FnOnce()) {
    let outer = DEPTH.replace(DEPTH.get() + 1);
    destructor();
    while outer == 0 && !DROPPED_TOO_DEEP.with(PointerQueue::is_empty) {
        DROPPED_TOO_DEEP.with(|queue| release_all(py, queue));
    }
    DEPTH.set(outer);
}

/// Gives back the references that were dropped while detached. That may run any Python code.
#[inline]
pub(crate) fn drain(py: Python<'_>) {
    #[cold]
    #[inline(never)]
    fn drain_all(py: Python<'_>) {
        // Beside a thread that keeps dropping, each destructor would otherwise begin another round.
        if DEPTH.get() == 0 {
            as_destructor(py, || release_all(py, &DROPPED_DETACHED));
        }
    }
    if !DROPPED_DETACHED.is_empty() {
        drain_all(py);
    }
}

fn release_all(_py: Python<'_>, queue: &PointerQueue<PyObject>) {
    for object in queue.take() {
        // SAFETY: the token proves attachment, and each reference was queued by its owner.
        unsafe { count::drop_reference(object) }
    }
}
