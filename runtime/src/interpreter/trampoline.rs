//! The one way in from C.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::thread::native_stack;
use super::thread::record::RustFrames;
use crate::error::{Exception, Result};
use crate::object::pending_exception::PendingException;
use crate::object::{Python, release};

/// Runs the body of a callback. An error or a panic becomes the pending exception, and C gets `failed`.
/// So does a stack that is nearly full: Python's recursion limit does not count Rust's frames.
///
/// # Safety
/// The thread is attached, and `body` does not keep the token.
#[inline]
pub(crate) unsafe fn trampoline<'py, T: Copy>(
    failed: T,
    body: impl FnOnce(Python<'py>) -> Result<T>,
) -> T {
    // SAFETY: the thread is attached, and `body` does not keep the token.
    let py = unsafe { Python::assume_attached() };
    let frames = RustFrames::enter();
    catching(
        py,
        move || failed,
        |py| {
            release::drain(py);
            native_stack::check(frames.thread())?;
            body(py)
        },
    )
}

#[inline]
pub(super) fn catching<'py, T>(
    py: Python<'py>,
    failed: impl Fn() -> T + Copy,
    body: impl FnOnce(Python<'py>) -> Result<T>,
) -> T {
    // Raising runs the user's `Display` and `Drop`, so it is inside the catch too.
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        body(py).unwrap_or_else(|error| {
            error.restore(py);
            failed()
        })
    }));
    outcome.unwrap_or_else(|payload| {
        raise_panic(py, payload);
        failed()
    })
}

/// As [`trampoline`], for a callback that cannot fail and may be entered with an exception
/// pending, as destructors are. An error goes to `sys.unraisablehook`.
///
/// # Safety
/// As for [`trampoline`].
pub(crate) unsafe fn unraisable<'py>(body: impl FnOnce(Python<'py>) -> Result<()>) {
    let _frames = RustFrames::enter();
    // SAFETY: the thread is attached throughout.
    unsafe {
        let _pending = PendingException::set_aside();
        let py = Python::assume_attached();
        release::as_destructor(py, || {
            if !catching(py, || false, |py| body(py).map(|()| true)) {
                raw!(PyErr_WriteUnraisable(std::ptr::null_mut()));
            }
        });
    }
}

#[cold]
fn raise_panic(py: Python<'_>, payload: Box<dyn Any + Send>) {
    Exception::RuntimeError
        .error(panic_message(payload))
        .restore(py);
}

#[cold]
pub(crate) fn panic_message(payload: Box<dyn Any + Send>) -> String {
    let text = payload
        .downcast_ref::<String>()
        .map(String::as_str)
        .or_else(|| payload.downcast_ref::<&str>().copied());
    let message = format!("Rust code panicked: {}", text.unwrap_or("(no message)"));
    // A payload's own destructor may panic again.
    if let Err(second) = catch_unwind(AssertUnwindSafe(|| drop(payload))) {
        std::mem::forget(second);
    }
    message
}
