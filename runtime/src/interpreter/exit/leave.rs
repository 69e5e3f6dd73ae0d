//! Leaving a Python that this crate started, when the process exits.
//!
//! Python is not finalised, since other threads may still be inside it or be using its memory. The
//! exiting thread takes those of its steps that leave something behind, in the same order:
//!
//! 1. [`threads`] waits for the threads that are no daemons.
//! 2. The `atexit` callbacks run. They may use objects that belong to this thread.
//! 3. [`threads`] stops the threads that are left.
//! 4. [`objects`] finalises and drops the modules' globals, and closes the files that are left.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use super::{HAS_BEGUN, WAIT_LIMIT, gate, gil_holder, objects, platform, threads, wait_limit};
use crate::capi::CApi;
use crate::error::Result;
use crate::interpreter::thread::attach::Detachment;
use crate::interpreter::thread::{large_stack, thread_state};
use crate::interpreter::trampoline::unraisable;
use crate::interpreter::{hook, os};
use crate::object::attached::is_attached;
use crate::object::pending_exception::PendingException;
use crate::object::{Handle, Python, release};
use crate::process;

const STREAMS: [&str; 4] = ["stdout", "stderr", "__stdout__", "__stderr__"];
/// How long exit waits for threads before it says so.
const SILENT_WAIT: Duration = Duration::from_secs(2);

/// The generation whose exit is still to run these steps. The child of a raw `fork` must not.
static OWNER: AtomicUsize = AtomicUsize::new(NOBODY);
const NOBODY: usize = usize::MAX;

pub(in crate::interpreter) fn install(py: Python<'_>, wait_limit: Option<Duration>) -> Result<()> {
    fn own(_: Python<'_>) -> Result<()> {
        OWNER.store(process::generation(), SeqCst);
        Ok(())
    }
    own(py)?;
    if py.library().is_free_threaded() {
        // Exit needs it, and importing a module written in C waits for every attached thread.
        py.import("gc")?;
    }
    WAIT_LIMIT.set(wait_limit);
    platform::at_exit(leave);
    platform::run_first_from_this_thread();
    hook::at_fork(py, "after_in_child", own)
}

extern "C" fn leave() {
    let running = || CApi::Py_IsInitialized().unwrap_or(false) && !gate::is_finalizing();
    if OWNER.swap(NOBODY, SeqCst) != process::generation() || !running() {
        return;
    }
    HAS_BEGUN.store(true, SeqCst);
    if !is_attached() && !thread_state::is_alone_after_a_fork() && gil_holder::keeps_it() {
        return Blocked::report("running Python's atexit callbacks or flushing its output");
    }
    // SAFETY: Python is running. The token is not used after the thread is released, or has been
    // left detached by `Blocked`.
    large_stack::run(|| unsafe {
        let Some(state) = raw!(PyGILState_Ensure()) else {
            return;
        };
        let pending = PendingException::set_aside();
        let mut exit = Exit {
            py: Python::assume_attached(),
            failed_streams: Vec::new(),
        };
        match exit.take_steps() {
            Ok(()) => {
                drop((exit, pending));
                raw!(PyGILState_Release(state));
            }
            Err(Blocked) => std::mem::forget(pending),
        }
    });
}

/// Another thread stays attached, so this one has been left detached for good.
struct Blocked;

impl Blocked {
    fn report(skipped: &str) {
        report(&format!(
            "exiting without {skipped}, since another thread stays attached; \
             end that thread or detach it first"
        ));
    }
}

/// It holds no `Object` between its steps, any of which may be the last attached one.
struct Exit<'py> {
    py: Python<'py>,
    /// Those that have been reported.
    failed_streams: Vec<Handle>,
}

impl<'py> Exit<'py> {
    fn take_steps(&mut self) -> Result<(), Blocked> {
        if self.py.library().is_free_threaded() {
            // The collector would wait for ever on a thread that stays attached.
            // SAFETY: the thread is attached. The wrapper would link its fallback into every program.
            unsafe { raw!(PyGC_Disable()) };
        }
        // Also before the rest, in case one of the steps never returns.
        self.flush_streams();
        self.wait_for_threads()?;
        self.step(|py| {
            py.import("atexit")?.call_method("_run_exitfuncs", ())?;
            Ok(())
        });
        self.flush_streams();
        self.check_collector("running Python's destructors or closing its files")?;
        self.step(threads::stop_others);
        self.step(objects::tear_down);
        self.flush_streams();
        Ok(())
    }

    /// Runs `work`, and shows its error as Python shows one that it cannot raise.
    fn step<T>(&self, work: impl FnOnce(Python<'py>) -> Result<T>) -> Option<T> {
        release::drain(self.py);
        let mut value = None;
        // SAFETY: the token proves attachment.
        unsafe { unraisable(|py| work(py).map(|result| value = Some(result))) };
        value
    }

    fn wait_for_threads(&mut self) -> Result<(), Blocked> {
        let limit = wait_limit();
        let Some(Some(waiting)) = self.step(|py| threads::Waiting::begin(py, limit.is_some()))
        else {
            return Ok(());
        };
        let silent = limit.map_or(SILENT_WAIT, |limit| limit.min(SILENT_WAIT));
        let mut left = self.step(|py| waiting.wait(py, Some(silent))).flatten();
        if let Some(names) = left.as_ref().filter(|_| limit != Some(silent)) {
            // So that a Ctrl-C loses nothing more.
            self.flush_streams();
            self.check_collector("waiting for Python's threads or running its atexit callbacks")?;
            self.step(flush_files);
            report(&format!("waiting for Python's threads to end: {names}"));
            let rest = limit.map(|limit| limit - silent);
            left = self.step(|py| waiting.wait(py, rest)).flatten();
        }
        if let Some(names) = left {
            report(&format!("exiting before Python's threads end: {names}"));
        }
        Ok(())
    }

    /// Without the GIL, listing objects stops the world, and so waits for every attached thread.
    fn check_collector(&self, skipped: &str) -> Result<(), Blocked> {
        if !self.py.library().is_free_threaded() || thread_state::is_alone(self.py) {
            return Ok(());
        }
        self.step(flush_global_files);
        let detachment = Detachment::new(self.py);
        if !gil_holder::blocks_the_collector() {
            return Ok(());
        }
        std::mem::forget(detachment);
        Blocked::report(skipped);
        Err(Blocked)
    }

    /// Flushes the standard streams. One that fails is reported, once.
    fn flush_streams(&mut self) {
        let py = self.py;
        for name in STREAMS {
            let Ok(stream) = py.import("sys").and_then(|sys| sys.getattr(name)) else {
                continue;
            };
            let is_closed = || stream.getattr("closed")?.is_truthy();
            if stream.is_none() || is_closed().unwrap_or(false) {
                continue;
            }
            if let Err(error) = stream.call_method("flush", ())
                && !self.failed_streams.iter().any(|it| it.bind(py).is(&stream))
            {
                report(&format!("cannot flush sys.{name} at exit: {error}"));
                self.failed_streams.push(stream.unbind());
            }
        }
    }
}

fn flush_files(py: Python<'_>) -> Result<()> {
    objects::files(py)?
        .call_method("find_and_flush", ())
        .map(drop)
}

/// Flushes what can be found without stopping the world.
fn flush_global_files(py: Python<'_>) -> Result<()> {
    objects::files(py)?
        .call_method("flush_globals", ())
        .map(drop)
}

fn report(problem: &str) {
    os::write_to_standard_error(&format!("python-capi: {problem}\n"));
}
