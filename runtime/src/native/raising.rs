//! Bringing a native function's exception back to its Rust caller.
//!
//! numba, ctypes and cffi would print it and return a number. So Rust calls a copy of their code,
//! made by `raising.py`, which hands the exception to [`deliver`] on the calling thread.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::null_mut;

use crate::api::embedded;
use crate::error::{Error, Result};
use crate::ffi::{PyGILState_STATE, PyObject};
use crate::interpreter::exit::gate;
use crate::interpreter::trampoline::unraisable;
use crate::object::attached::own_state;
use crate::object::{Handle, Object, Python};
use crate::process::OnceCell;
use crate::symbol::guard::park_for_good;

thread_local! {
    /// Where the innermost [`catch`] on this thread wants its exception.
    static CAUGHT: Cell<*mut Option<Error>> = const { Cell::new(null_mut()) };
}

/// Makes a foreign call, which cannot unwind, and gives the first exception that is delivered in it.
#[inline]
pub(super) fn catch<T>(call: impl FnOnce() -> T) -> Result<T> {
    let mut caught = None;
    let outer = CAUGHT.replace(&raw mut caught);
    let output = call();
    CAUGHT.set(outer);
    caught.map_or(Ok(output), Err)
}

/// Gives `error` to the caller if that can take it, and else to `sys.unraisablehook`.
fn deliver(py: Python<'_>, error: Error) {
    error.prepare_to_leave(py);
    // SAFETY: the pointer is null, or a variable of a `catch` that is waiting for this call.
    match unsafe { CAUGHT.get().as_mut() } {
        Some(caught @ None) => *caught = Some(error),
        // SAFETY: `py` proves that the thread is attached.
        _ => unsafe { unraisable(|_| Err(error)) },
    }
}

/// Stands in for `PyErr_WriteUnraisable` in numba's code.
unsafe extern "C" fn deliver_pending(_context: *mut PyObject) {
    // SAFETY: numba attaches before it raises.
    let py = unsafe { Python::assume_attached() };
    if let Some(error) = Error::take(py) {
        deliver(py, error);
    }
}

/// Stands in for `numba_gil_ensure`, which numba's code calls before it raises or prints. That would
/// crash in a Python that is finalised, so the thread stops instead, as CPython makes it from 3.14.
unsafe extern "C" fn attach_or_stop(state: *mut PyGILState_STATE) {
    let entry = gate::enter();
    if entry.is_err() && gate::is_finalizing() && own_state().is_null() {
        park_for_good();
    }
    // SAFETY: Python is running or still knows this thread, and numba passes a variable to fill.
    unsafe { state.write(raw!(PyGILState_Ensure()).unwrap_or_default()) };
}

/// The function `name` of `raising.py`.
pub(super) fn function<'py>(py: Python<'py>, name: &str) -> Result<Object<'py>> {
    static NAMESPACE: OnceCell<Handle> = OnceCell::new();
    let namespace = NAMESPACE.get_or_try_init(py, || {
        let stand_ins = [
            ("PyErr_WriteUnraisable", deliver_pending as *const c_void),
            ("numba_gil_ensure", attach_or_stop as *const c_void),
        ];
        let stand_ins = stand_ins.map(|(name, code)| (name, code.expose_provenance()));
        let closure = py
            .function("deliver")
            .build(|py, (error,): (Object<'_>,)| {
                deliver(py, Error::from_value(error));
                Ok(())
            })?;
        let given = [("STAND_INS", py.dict(stand_ins)?), ("deliver", closure)];
        embedded::run(py, "raising", include_str!("raising.py"), &given).map(Object::unbind)
    })?;
    namespace.bind(py).get_item(name)
}
