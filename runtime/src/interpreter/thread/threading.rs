//! Tells `threading` which thread is the main one, and that Rust's threads are no daemons.
//!
//! Before 3.13 it takes the first thread that imports it, and at exit waits for that thread's state,
//! which a Rust worker keeps. Importing it at start-up would cost a fifth of that time, so the first
//! worker to attach imports it, and corrects it before any other thread can look.

use std::ffi::{c_int, c_ulong, c_void};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::record::RustFrames;
use super::thread_state;
use crate::api::embedded;
use crate::capi::CApi;
use crate::error::Result;
use crate::interpreter::trampoline::unraisable;
use crate::interpreter::{exit, hook};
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

fn takes_its_importer_for_the_main_thread(py: Python<'_>) -> bool {
    py.library().version() < (3, 13)
}

fn is_a_pyo3_program() -> bool {
    #[cfg(feature = "embedding")]
    return crate::library::interposer::is_installed();
    #[cfg(not(feature = "embedding"))]
    false
}

fn this_thread(py: Python<'_>) -> Result<Identity> {
    let native_id = CApi::PyThread_get_thread_native_id(py).ok();
    Ok((CApi::PyThread_get_thread_ident()?, native_id))
}

/// Notes this thread if it is the main one, which then spares the worker from asking.
pub(crate) fn prepare(py: Python<'_>) -> Result<()> {
    fn note_this_thread(py: Python<'_>) -> Result<()> {
        *main() = Some(this_thread(py)?);
        Ok(())
    }
    if takes_its_importer_for_the_main_thread(py) {
        // SAFETY: the state is attached. New states go in front, so the last is the main thread's.
        if unsafe { raw!(PyThreadState_Next(running_state())) } == Some(null_mut()) {
            note_this_thread(py)?;
        }
        hook::at_fork(py, "after_in_child", note_this_thread)?;
        hook::at_fork(py, "after_in_child", renew_shutdown_lock)?;
    }
    // The workers of a PyO3 program attach without this crate.
    if is_a_pyo3_program() {
        import(py)?;
    }
    Ok(())
}

/// In the child of a Rust thread, `threading` takes this lock before it renews it. A thread that is
/// no daemon may have held it at the fork. This hook runs first, unless start-up imported the module.
fn renew_shutdown_lock(py: Python<'_>) -> Result<()> {
    let modules = py.import("sys")?.getattr("modules")?;
    let threading = modules.call_method("get", ("threading",))?;
    match threading.optional_attribute("_shutdown_locks_lock")? {
        Some(_) => threading.setattr("_shutdown_locks_lock", threading.call_method("Lock", ())?),
        None => Ok(()),
    }
}

/// Call it when a thread has been given its first state. It waits for a thread that is importing.
pub(crate) fn import(py: Python<'_>) -> Result<()> {
    let is_needed = takes_its_importer_for_the_main_thread(py) || exit::is_installed();
    if !is_needed || IS_SETTLED.load(SeqCst) {
        return Ok(());
    }
    let identity = *main();
    let corrections = corrections(py)?;
    let arguments = (identity, hook::callable(py, ask_the_main_thread)?);
    corrections.get_item("import_threading")?.call(arguments)?;
    if exit::is_installed() {
        let ask = hook::callable(py, is_like_the_main_thread)?;
        corrections.get_item("adopt_rust_threads")?.call((ask,))?;
    }
    IS_SETTLED.store(true, SeqCst);
    Ok(())
}

/// Not once the process is exiting: threads that keep making others would keep it waiting.
fn is_like_the_main_thread(_: Python<'_>) -> Result<bool> {
    Ok(
        (thread_state::is_rust_thread(RustFrames::enter().thread()) || is_a_pyo3_program())
            && !exit::has_begun(),
    )
}

/// Has the main thread name itself, before the next Python code that it runs.
fn ask_the_main_thread(_: Python<'_>) -> Result<()> {
    unsafe extern "C" fn answer(_: *mut c_void) -> c_int {
        let name = |py| {
            corrections(py)?
                .get_item("name_main_thread")?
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

fn corrections(py: Python<'_>) -> Result<&Object<'_>> {
    embedded::globals!(py, "threading_corrections")
}
