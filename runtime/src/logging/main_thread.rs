//! Has Python's main thread deliver what it has logged, as soon as it runs Python code again.
//!
//! A pending call does that, but up to 3.11 only an attached thread can safely ask for one. So the
//! logger drops the handle of a capsule, which is freed now or once a thread attaches, and asks then.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::sync::MutexGuard;

use super::delivery;
use super::queue::{self, Queue};
use crate::capi::CApi;
use crate::error::Result;
use crate::interpreter::trampoline::trampoline;
use crate::object::Python;
use crate::object::attached::own_state;

thread_local! {
    static HAS_LOGGED: Cell<bool> = const { Cell::new(false) };
}

/// The value in the capsule. There is one at a time, so Python's few places for pending calls do not fill up.
struct Trigger;

impl Drop for Trigger {
    fn drop(&mut self) {
        // SAFETY: Python is freeing the capsule, so it is running. The callback reads no argument.
        _ = unsafe { CApi::Py_AddPendingCall(Some(pending_call), std::ptr::null_mut()) };
    }
}

/// Makes the capsule for the next request.
pub(super) fn prepare(py: Python<'_>) -> Result<()> {
    // 3.8 prints an error for a pending call that is added during the `atexit` callbacks.
    if py.library().version().minor() != 8 {
        let trigger = py.capsule("logging", Trigger)?.unbind();
        // Dropped after the lock is released.
        let _earlier = queue::lock().trigger.replace(trigger);
    }
    Ok(())
}

/// Call it after queuing a record.
pub(super) fn request_delivery(mut queue: MutexGuard<'_, Queue>) {
    // A thread that has never used Python is not its main thread.
    if !own_state().is_null() && delivery::current_is_nested().is_none() {
        HAS_LOGGED.set(true);
        let trigger = queue.trigger.take();
        drop((queue, trigger));
    }
}

extern "C" fn pending_call(_: *mut c_void) -> c_int {
    let body = |py| {
        // The child of a fork has a new capsule, and may also inherit a call.
        if queue::lock().trigger.is_none() {
            prepare(py)?;
        }
        // After another thread's request, this one could be anywhere, even inside a handler.
        if HAS_LOGGED.take() {
            delivery::deliver_here(py)?;
        }
        Ok(0)
    };
    // SAFETY: Python makes a pending call attached, and `body` does not keep the token.
    unsafe { trampoline(-1, body) }
}
