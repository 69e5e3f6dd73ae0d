//! One patch or revert at a time.
//!
//! The holder runs no Python code and makes nothing that the collector tracks, so under the GIL the
//! lock is never found taken. Without the GIL a thread waits detached, or the collector, which
//! stops all attached threads, could never run.

use std::cell::Cell;
use std::sync::{Mutex, TryLockError};

use crate::catalog::CApi;
use crate::error::{Error, ErrorKind, Result};
use crate::token::Python;

thread_local! {
    static HELD: Cell<bool> = const { Cell::new(false) };
}

pub(super) fn with<S: Send, T>(
    py: Python<'_>,
    lock: &Mutex<S>,
    body: impl FnOnce(&mut S) -> Result<T>,
) -> Result<T> {
    let mut state = loop {
        match lock.try_lock() {
            Ok(state) => break state,
            Err(TryLockError::Poisoned(poisoned)) => break poisoned.into_inner(),
            // A C extension's watcher of types or dicts has called back.
            Err(TryLockError::WouldBlock) if HELD.get() => {
                let message = "cannot patch or revert from inside another patch or revert";
                return Err(Error::with_kind(ErrorKind::Unsupported, message));
            }
            // The holder has been stopped for good.
            Err(TryLockError::WouldBlock) if CApi::Py_IsFinalizing()? => {
                let message = "cannot patch or revert: Python is shutting down";
                return Err(Error::with_kind(ErrorKind::Finalized, message));
            }
            Err(TryLockError::WouldBlock) => py.detach(|| drop(lock.lock())),
        }
    };
    HELD.set(true);
    let result = body(&mut state);
    HELD.set(false);
    result
}

/// Runs `body` while no other thread is between testing a slot and calling it.
///
/// The GIL does that where there is one. 3.13t has no way to, and is no safer with its own classes.
///
/// # Safety
/// `body` calls nothing in Python that can block, and does not panic.
pub(super) unsafe fn alone(py: Python<'_>, body: impl FnOnce()) {
    // SAFETY: the thread is attached to the main interpreter, and every stop has its start.
    unsafe {
        let interpreter =
            raw!(PyInterpreterState_Main()).filter(|_| py.library().is_free_threaded());
        if let Some(interpreter) = interpreter {
            raw!(_PyEval_StopTheWorld(interpreter));
        }
        body();
        if let Some(interpreter) = interpreter {
            raw!(_PyEval_StartTheWorld(interpreter));
        }
    }
}
