//! Leaving a Python that this crate started, when the process exits.
//!
//! Python is not finalised, since other threads may still be inside it. Its `atexit` callbacks run
//! and its output is flushed, on the exiting thread: callbacks may use objects that belong to it.

mod gil_holder;
#[cfg_attr(unix, path = "os/unix.rs")]
#[cfg_attr(windows, path = "os/windows.rs")]
mod platform;

use std::process;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use super::trampoline::unraisable;
use super::{gate, hook, os, thread_state};
use crate::capi::CApi;
use crate::error::Result;
use crate::object::attached::is_attached;
use crate::object::{Object, Python};
pub(super) use platform::run_first_from_this_thread;

const STREAMS: [&str; 4] = ["stdout", "stderr", "__stdout__", "__stderr__"];

/// The process whose exit runs the callbacks, or 0. The child of a raw `fork` must not run them.
static OWNER: AtomicU32 = AtomicU32::new(0);

pub(super) fn install(py: Python<'_>) -> Result<()> {
    fn own(_: Python<'_>) -> Result<()> {
        OWNER.store(process::id(), SeqCst);
        Ok(())
    }
    own(py)?;
    platform::at_exit(leave);
    run_first_from_this_thread();
    hook::at_fork(py, "after_in_child", own)
}

extern "C" fn leave() {
    let running = || CApi::Py_IsInitialized().unwrap_or(false) && !gate::is_finalizing();
    if OWNER.swap(0, SeqCst) != process::id() || !running() {
        return;
    }
    gate::expect_no_teardown();
    if !is_attached() && !thread_state::is_alone_after_a_fork() && gil_holder::keeps_it() {
        return report(
            "exiting without running Python's atexit callbacks or flushing its output, \
             since another thread stays attached; end that thread or detach it first",
        );
    }
    // SAFETY: Python is running, and the token is not used after the thread is released.
    unsafe {
        if let Some(state) = raw!(PyGILState_Ensure()) {
            run_callbacks_and_flush(Python::assume_attached());
            raw!(PyGILState_Release(state));
        }
    }
}

fn run_callbacks_and_flush(py: Python<'_>) {
    if py.library().is_free_threaded() {
        // The collector would wait for ever on a thread that stays attached.
        _ = CApi::PyGC_Disable(py);
    }
    let mut failed = Vec::new();
    // Before the callbacks too, in case one of them never returns.
    flush(py, &mut failed);
    // SAFETY: `py` proves attachment.
    unsafe {
        unraisable(stop_thread_pools);
        unraisable(|py| {
            py.import("atexit")?
                .call_method("_run_exitfuncs", ())
                .map(drop)
        });
    }
    flush(py, &mut failed);
}

/// From 3.9, executors stop through this list. `multiprocessing`'s callback would wait for ever
/// on their workers otherwise.
fn stop_thread_pools(py: Python<'_>) -> Result<()> {
    let threading = py
        .import("sys")?
        .getattr("modules")?
        .call_method("get", ("threading",))?;
    let Some(callbacks) = threading.optional_attribute("_threading_atexits")? else {
        return Ok(());
    };
    while callbacks.is_truthy()? {
        let callback = callbacks.call_method("pop", ())?;
        // SAFETY: `py` proves attachment.
        unsafe { unraisable(|_| callback.call(()).map(drop)) };
    }
    Ok(())
}

/// Flushes the standard streams. One that fails is reported and added to `failed`, and so is
/// reported only once.
fn flush<'py>(py: Python<'py>, failed: &mut Vec<Object<'py>>) {
    for name in STREAMS {
        let Ok(stream) = py.import("sys").and_then(|sys| sys.getattr(name)) else {
            continue;
        };
        let is_closed = || stream.getattr("closed")?.is_truthy();
        if stream.is_none() || is_closed().unwrap_or(false) {
            continue;
        }
        if let Err(error) = stream.call_method("flush", ())
            && !failed.iter().any(|earlier| earlier.is(&stream))
        {
            report(&format!("cannot flush sys.{name} at exit: {error}"));
            failed.push(stream);
        }
    }
}

fn report(problem: &str) {
    os::write_to_standard_error(&format!("python-capi: {problem}\n"));
}
