//! A lock that may be held across calls into Python, and that the child of a fork finds free.
//!
//! Such calls can detach the thread, and another thread can then run `os.fork()`. The holder does
//! not exist in the child, so a plain mutex would stay locked there for good.

use std::cell::UnsafeCell;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, TryLockError};

use crate::capi::CApi;
use crate::error::{Error, ErrorKind, Result};
use crate::object::Python;
use crate::process::PerProcess;

/// A child gets the value as the holder left it, so the holder keeps it valid at each call into Python.
pub(crate) struct ForkSafeLock<T> {
    state: PerProcess<State>,
    value: UnsafeCell<T>,
}

// SAFETY: only the holder of this process's mutex reaches the value.
unsafe impl<T: Send> Sync for ForkSafeLock<T> {}

#[derive(Default)]
struct State {
    mutex: Mutex<()>,
    /// The holder's [`thread_id`], or zero.
    holder: AtomicUsize,
}

impl<T> ForkSafeLock<T> {
    pub const fn new(value: T) -> Self {
        Self {
            state: PerProcess::new(),
            value: UnsafeCell::new(value),
        }
    }

    /// Runs `body` with the lock held. It gets the value, or `None` if this thread was already
    /// inside such a call. The thread waits detached, so that the holder and the collector can run.
    ///
    /// # Errors
    /// `Finalized` if the lock is taken while Python shuts down, which stops its holder for good.
    pub fn with<R>(&self, py: Python<'_>, body: impl FnOnce(Option<&mut T>) -> R) -> Result<R> {
        let state = self.state.get();
        if state.holder.load(SeqCst) == thread_id() {
            return Ok(body(None));
        }
        let _locked = loop {
            match state.mutex.try_lock() {
                Ok(locked) => break locked,
                Err(TryLockError::Poisoned(poisoned)) => break poisoned.into_inner(),
                Err(TryLockError::WouldBlock) if CApi::Py_IsFinalizing()? => {
                    let message = "cannot wait for another thread: Python is shutting down";
                    return Err(Error::with_kind(ErrorKind::Finalized, message));
                }
                // The mutex is not kept while attaching again, which can stop the thread for good.
                Err(TryLockError::WouldBlock) => py.detach(|| drop(state.mutex.lock())),
            }
        };
        state.holder.store(thread_id(), SeqCst);
        let _held = ClearOnDrop(&state.holder);
        // SAFETY: the mutex keeps other threads out, and a nested call on this one gets no value.
        Ok(body(Some(unsafe { &mut *self.value.get() })))
    }
}

struct ClearOnDrop<'a>(&'a AtomicUsize);

impl Drop for ClearOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(0, SeqCst);
    }
}

/// Not zero, and different in each live thread. Unlike `thread::current`, it works as a thread ends.
fn thread_id() -> usize {
    thread_local!(static MARK: u8 = const { 0 });
    MARK.with(|mark| std::ptr::from_ref(mark).addr())
}
