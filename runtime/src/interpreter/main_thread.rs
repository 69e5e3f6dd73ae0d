//! Tells `threading` which thread is the main one.
//!
//! Before 3.13 it takes the first thread that imports it, and at exit waits for that thread's state,
//! which a Rust worker keeps. Importing it at start-up would cost a fifth of that time, so the first
//! worker to attach imports it, and corrects it before any other thread can look.

use std::ffi::{c_int, c_ulong, c_void};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::hook;
use super::trampoline::unraisable;
use crate::capi::CApi;
use crate::error::Result;
use crate::object::attached::running_state;
use crate::object::{Object, Python};

/// A thread's `ident`, and from 3.8 its `native_id`.
type Identity = (c_ulong, Option<c_ulong>);

/// The main thread, once it has been seen. Locked only under the GIL, so a fork never finds it held.
static MAIN: Mutex<Option<Identity>> = Mutex::new(None);
static IS_SETTLED: AtomicBool = AtomicBool::new(false);

fn main() -> MutexGuard<'static, Option<Identity>> {
    MAIN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn is_needed(py: Python<'_>) -> bool {
    py.library().version().minor() < 13 && !IS_SETTLED.load(SeqCst)
}

fn this_thread(py: Python<'_>) -> Result<Identity> {
    let native_id = CApi::PyThread_get_thread_native_id(py).ok();
    Ok((CApi::PyThread_get_thread_ident()?, native_id))
}

/// Notes this thread if it is the main one, which then spares the worker from asking.
pub(super) fn note(py: Python<'_>) -> Result<()> {
    fn note_this_thread(py: Python<'_>) -> Result<()> {
        *main() = Some(this_thread(py)?);
        Ok(())
    }
    if !is_needed(py) {
        return Ok(());
    }
    // SAFETY: the state is attached. New states go in front, so the last is the main thread's.
    if unsafe { raw!(PyThreadState_Next(running_state())) } == Some(null_mut()) {
        note_this_thread(py)?;
    }
    hook::at_fork(py, "after_in_child", note_this_thread)
}

/// Call it when a thread has been given its first state.
pub(super) fn import_threading(py: Python<'_>) -> Result<()> {
    if !is_needed(py) {
        return Ok(());
    }
    let identity = *main();
    let arguments = (identity, hook::callable(py, ask_the_main_thread)?);
    function(py, "import_threading")?.call(arguments)?;
    IS_SETTLED.store(true, SeqCst);
    Ok(())
}

/// Has the main thread name itself, before the next Python code that it runs.
fn ask_the_main_thread(_: Python<'_>) -> Result<()> {
    unsafe extern "C" fn answer(_: *mut c_void) -> c_int {
        let name = |py| {
            function(py, "name_main_thread")?
                .call(this_thread(py)?)
                .map(drop)
        };
        // SAFETY: Python makes a pending call attached.
        unsafe { unraisable(name) };
        0
    }
    // SAFETY: Python is running, and the callback ignores its argument.
    unsafe { CApi::Py_AddPendingCall(Some(answer), null_mut()) }.map(drop)
}

fn function<'py>(py: Python<'py>, name: &str) -> Result<Object<'py>> {
    let globals = CApi::PyDict_New(py)?;
    py.run_in(include_str!("main_thread.py"), &globals, None)?;
    globals.get_item(name)
}
