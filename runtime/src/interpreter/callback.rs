//! The body of a user's own C callback.

use super::thread::attach::{is_inside_attach, refuse_subinterpreter};
use super::thread::record::RustFrames;
use super::thread::{native_stack, thread_state};
use super::trampoline::catching;
use crate::capi::CApi;
use crate::error::Result;
use crate::library::Library;
use crate::object::Python;
use crate::object::attached::{is_attached, own_state, running_state};
use crate::object::pending_exception::PendingException;

/// Runs the body of a function that C calls, such as an audit hook, a watcher or a profile function.
///
/// It attaches the thread if need be, and sets a pending exception aside meanwhile. If `body` fails
/// or panics, that becomes the pending exception and the result is `failed`.
///
/// ```
/// use std::ffi::{CStr, c_char, c_int, c_void};
/// use python_capi::{Error, ffi::PyObject};
///
/// unsafe extern "C" fn hook(event: *const c_char, _: *mut PyObject, _: *mut c_void) -> c_int {
///     // SAFETY: Python passes the event's name, and expects an exception after -1.
///     unsafe {
///         python_capi::callback(-1, |_py| match CStr::from_ptr(event) == c"os.system" {
///             true => Err(Error::value_error("no shell here")),
///             false => Ok(0),
///         })
///     }
/// }
/// ```
///
/// | If | Then |
/// |---|---|
/// | No Python code and no [`Python::attach`] is beneath a detached caller | Nothing could take an exception, so it goes to `sys.unraisablehook`. The result is `failed` |
/// | An exception was pending already | It stays, and the new one goes to `sys.unraisablehook`. The result is zero, since C would answer `failed` by taking the pending one |
/// | The thread cannot attach, as after Python's exit | `body` does not run. The result is `failed`, with no exception |
/// | The thread runs a sub-interpreter | `body` does not run, and fails with a `RuntimeError` |
///
/// [The manual](crate::manual::callbacks) has more examples.
///
/// # Safety
/// - The caller may use Python here. A signal handler, an allocator or a `tp_traverse` may not.
/// - Whoever gets `failed` takes the exception before safe code runs, as [`Error::take`](crate::Error::take) does.
/// - Before 3.12, this thread has not switched to a sub-interpreter. It would look detached, and
///   wait for the GIL that it holds.
pub unsafe fn callback<T: Default>(
    failed: T,
    body: impl for<'py> FnOnce(Python<'py>) -> Result<T>,
) -> T {
    // Until this crate has met the process's Python, every thread looks detached.
    let outcome = if Library::current().is_none() && Python::attach(|_| Ok(())).is_err() {
        None
    } else if is_attached() {
        // SAFETY: the thread was just seen to be attached.
        unsafe { run_callback(body, |_| true) }
    } else {
        // SAFETY: the thread was just seen to be detached.
        unsafe { attach_for_callback(body) }.unwrap_or_else(|error| {
            log::warn!("a callback did not run: {error}");
            None
        })
    };
    outcome.unwrap_or(failed)
}

/// # Safety
/// The thread is detached.
unsafe fn attach_for_callback<T: Default>(
    body: impl for<'py> FnOnce(Python<'py>) -> Result<T>,
) -> Result<Option<T>> {
    let (frames, own) = (RustFrames::enter(), own_state());
    let is_nested = is_inside_attach();
    if own.is_null() || !is_nested && thread_state::is_rust_thread(frames.thread()) {
        // SAFETY: the thread is attached inside `attach`.
        return Python::attach(|_| Ok(unsafe { run_callback(body, |_| false) }));
    }
    // Not `Python::attach`, which would hide an exception that is pending, and put it over a new one.
    thread_state::attach(frames.thread(), own)?;
    let has_caller = |py: Python<'_>| is_nested || matches!(CApi::PyEval_GetFrame(py), Ok(Some(_)));
    // SAFETY: the thread is attached, and no token is left when it detaches again.
    unsafe {
        let outcome = run_callback(body, has_caller);
        raw!(PyEval_SaveThread());
        Ok(outcome)
    }
}

/// `None` stands for failure. `has_caller` tells whether anything would take an exception.
///
/// Unlike the trampoline, it releases no dropped handles: a watcher is called in the middle of a
/// change, which their destructors could upset.
///
/// # Safety
/// The thread is attached.
unsafe fn run_callback<T: Default>(
    body: impl for<'py> FnOnce(Python<'py>) -> Result<T>,
    has_caller: impl FnOnce(Python<'_>) -> bool,
) -> Option<T> {
    let frames = RustFrames::enter();
    // SAFETY: the thread is attached throughout, and `body` cannot keep the token.
    unsafe {
        let was_pending = raw!(PyErr_Occurred()).is_some_and(|class| !class.is_null());
        let _pending = PendingException::set_aside();
        let py = Python::assume_attached();
        let outcome = catching(
            py,
            || None,
            |py| {
                refuse_subinterpreter(running_state())?;
                native_stack::check(frames.thread())?;
                body(py).map(Some)
            },
        );
        if outcome.is_some() {
            return outcome;
        }
        let can_raise = !was_pending && {
            let _raised = PendingException::set_aside();
            has_caller(py)
        };
        if !can_raise {
            raw!(PyErr_WriteUnraisable(std::ptr::null_mut()));
        }
        was_pending.then(T::default)
    }
}
