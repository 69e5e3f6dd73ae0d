//! Keeps threads from attaching to a Python that is about to be torn down.
//!
//! CPython copes with threads that are already inside, as it does with daemon threads. One that
//! arrives during or after finalisation crashes it. So this gate closes after the last `atexit`
//! callback, and lets the threads that have just passed it get inside first.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed, Ordering::SeqCst};
use std::time::Duration;

use super::gil_waiters;
use crate::capi::CApi;
use crate::error::{Error, ErrorKind, Result};
use crate::ffi::PyThreadState;
use crate::interpreter::hook::{self, Hook};
use crate::object::Python;
use crate::process::OnceCell;

static CLOSED: AtomicBool = AtomicBool::new(false);
static ENTERING: AtomicUsize = AtomicUsize::new(0);
static HAS_ANYONE_ATTACHED: AtomicBool = AtomicBool::new(false);
static ON_CLOSE: OnceCell<(Hook, Hook)> = OnceCell::new();

thread_local! {
    static HAS_CLOSED: Cell<bool> = const { Cell::new(false) };
}

/// Held from the check until the thread is attached.
pub(crate) struct Admission(());

pub(crate) fn enter() -> Result<Admission> {
    // Looked at first too, so that threads which keep trying cannot keep the count above zero.
    if !CLOSED.load(Relaxed) {
        ENTERING.fetch_add(1, SeqCst);
        let admission = Admission(());
        if !CLOSED.load(SeqCst) && CApi::Py_IsInitialized()? {
            return Ok(admission);
        }
    }
    Err(finalized())
}

pub(crate) fn finalized() -> Error {
    Error::with_kind(
        ErrorKind::Finalized,
        "Python is shutting down or has been finalised, and cannot start again",
    )
}

impl Admission {
    /// # Safety
    /// The thread is detached, and `state` is its own.
    #[inline]
    pub unsafe fn attach(self, state: *mut PyThreadState) {
        // SAFETY: the thread is detached, the state is its own, and this keeps Python running.
        unsafe { raw!(PyEval_RestoreThread(state)) };
        note_attachment();
    }
}

impl Drop for Admission {
    fn drop(&mut self) {
        // After a fork the count starts again from zero.
        _ = ENTERING.fetch_update(SeqCst, SeqCst, |count| count.checked_sub(1));
    }
}

/// Shows an exit that waits for the GIL that it still changes hands.
#[inline]
pub(crate) fn note_attachment() {
    if !has_anyone_attached() {
        HAS_ANYONE_ATTACHED.store(true, Relaxed);
    }
}

/// Whether a thread has attached since [`forget_attachments`].
#[inline]
pub(crate) fn has_anyone_attached() -> bool {
    HAS_ANYONE_ATTACHED.load(Relaxed)
}

#[cfg(feature = "embedding")]
pub(crate) fn forget_attachments() {
    HAS_ANYONE_ATTACHED.store(false, Relaxed);
}

/// Whether finalisation is past the `atexit` callbacks. It stays so afterwards.
pub(crate) fn is_finalizing() -> bool {
    CApi::Py_IsFinalizing().unwrap_or(false)
}

pub(crate) fn close_at_exit(py: Python<'_>) -> Result<()> {
    hook::at_exit(py, |py| hook::after_exit_callbacks(py, close))
}

pub(crate) fn is_closed() -> bool {
    CLOSED.load(SeqCst)
}

/// Whether this is the thread that exits, and it has closed the gate.
pub(crate) fn was_closed_here() -> bool {
    HAS_CLOSED.get()
}

/// Has one hook run just before the gate closes, and one just after. There is room for one pair.
#[cfg(feature = "async")]
pub(crate) fn on_close(_attached: Python<'_>, before: Hook, after: Hook) {
    ON_CLOSE.set((before, after));
}

fn close(py: Python<'_>) -> Result<()> {
    let before = (ON_CLOSE.get()).map_or(Ok(()), |(before, _)| before(py));
    CLOSED.store(true, SeqCst);
    HAS_CLOSED.set(true);
    let outcome = before.and((ON_CLOSE.get()).map_or(Ok(()), |(_, after)| after(py)));
    // No finalisation follows our own exit, so threads that might keep the GIL need not get it.
    if super::has_begun() {
        return outcome;
    }
    while ENTERING.load(SeqCst) > 0 {
        py.detach(|| std::thread::sleep(Duration::from_micros(200)));
    }
    gil_waiters::outlast(py).and(outcome)
}

pub(crate) fn forget_other_threads() {
    ENTERING.store(0, SeqCst);
}
