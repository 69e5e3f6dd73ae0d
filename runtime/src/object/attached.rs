//! Whether this thread is attached.

use std::ptr;

use super::Python;
use super::pending_exception::PendingException;
use crate::ffi::PyThreadState;
use crate::library::Library;

/// The thread state that is running: this thread's from 3.12, and before that the GIL holder's.
#[inline]
pub(crate) fn running_state() -> *mut PyThreadState {
    // SAFETY: it only reads a variable, at any time and on any thread.
    unsafe { raw!(PyThreadState_GetUnchecked()) }.unwrap_or(ptr::null_mut())
}

/// The thread state that belongs to this thread, attached or not.
#[inline]
pub(crate) fn own_state() -> *mut PyThreadState {
    // SAFETY: it only reads thread-local storage, and gives null before start-up and after finalisation.
    unsafe { raw!(PyGILState_GetThisThreadState()) }.unwrap_or(ptr::null_mut())
}

#[inline]
fn is_running_state_per_thread() -> bool {
    Library::current().is_some_and(|library| library.version() >= (3, 12))
}

/// Asks CPython. A flag of our own would go stale when ctypes or another library detaches beneath us.
#[inline]
pub(crate) fn is_attached() -> bool {
    let running = running_state();
    !running.is_null() && (is_running_state_per_thread() || running == own_state())
}

/// Runs `f` if this thread is attached. A caller with no token may be a C callback that has an
/// exception pending, so that is set aside meanwhile.
pub(crate) fn if_attached<T>(f: impl FnOnce(Python<'_>) -> T) -> Option<T> {
    // SAFETY: the thread was just seen to be attached, and the token cannot outlive `f`.
    is_attached().then(|| unsafe {
        let _pending = PendingException::set_aside();
        f(Python::assume_attached())
    })
}
