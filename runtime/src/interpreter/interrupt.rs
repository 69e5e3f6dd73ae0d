//! Stopping Python code that runs on another thread.

use std::ffi::c_ulong;
use std::fmt;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::object::Python;

/// Lets one thread raise `KeyboardInterrupt` in Python code that others run. Clones share one switch.
///
/// ```
/// use python_capi::{Interrupt, Python};
///
/// let interrupt = Interrupt::new();
/// let watchdog = interrupt.clone();
/// std::thread::spawn(move || watchdog.trigger());
///
/// let outcome = Python::attach(|py| interrupt.watch(py, || py.run("while True: pass")));
/// assert!(outcome.unwrap_err().to_string().starts_with("KeyboardInterrupt"));
/// ```
///
/// The exception is raised between two bytecodes. A call that is blocked or busy in C, such as
/// `time.sleep`, ends first; and code that catches the exception needs another trigger.
#[derive(Clone, Default)]
pub struct Interrupt(Arc<State>);

#[derive(Default)]
struct State {
    triggered: AtomicBool,
    /// How many calls of `watch` are under way.
    watches: AtomicUsize,
    /// Their threads. Locked only by attached threads, so a fork never finds it held.
    threads: Mutex<Vec<c_ulong>>,
}

impl Interrupt {
    /// A switch that has not been triggered.
    pub fn new() -> Self {
        Self::default()
    }

    /// Runs `f`, which [`trigger`](Self::trigger) may interrupt. Nothing that runs later on this
    /// thread is affected. If the switch was already triggered, `f` does not run at all.
    pub fn watch<T>(&self, py: Python<'_>, f: impl FnOnce() -> Result<T>) -> Result<T> {
        let thread = CApi::PyThread_get_thread_ident()?;
        // Counted before the switch is read, and `trigger` does the reverse: one sees the other.
        self.threads(py).push(thread);
        self.0.watches.fetch_add(1, SeqCst);
        let _watch = Watch {
            interrupt: self,
            thread,
            py,
        };
        if self.is_triggered() {
            let message = "interrupted before the call began".to_owned();
            return Err(Error::deferred(
                CApi::PyExc_KeyboardInterrupt,
                "KeyboardInterrupt",
                message,
            ));
        }
        f()
    }

    /// Interrupts every call that is being watched, and refuses those that come later.
    ///
    /// This attaches, so it waits for its turn at the GIL.
    pub fn trigger(&self) -> Result<()> {
        self.0.triggered.store(true, SeqCst);
        if self.0.watches.load(SeqCst) == 0 {
            return Ok(());
        }
        Python::attach(|py| {
            let class = CApi::PyExc_KeyboardInterrupt(py)?;
            // The lock keeps each thread inside `watch` until its exception is set.
            for &thread in self.threads(py).iter() {
                // SAFETY: `class` is an exception class.
                unsafe { CApi::PyThreadState_SetAsyncExc(py, thread, Some(&class)) }?;
            }
            Ok(())
        })
    }

    /// Whether [`trigger`](Self::trigger) has been called.
    pub fn is_triggered(&self) -> bool {
        self.0.triggered.load(SeqCst)
    }

    fn threads(&self, _attached: Python<'_>) -> MutexGuard<'_, Vec<c_ulong>> {
        self.0
            .threads
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Interrupt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Interrupt")
            .field("triggered", &self.is_triggered())
            .finish()
    }
}

struct Watch<'a> {
    interrupt: &'a Interrupt,
    thread: c_ulong,
    py: Python<'a>,
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        self.interrupt.0.watches.fetch_sub(1, SeqCst);
        let mut threads = self.interrupt.threads(self.py);
        if let Some(index) = threads.iter().position(|&thread| thread == self.thread) {
            threads.swap_remove(index);
        }
        if self.interrupt.is_triggered() && !threads.contains(&self.thread) {
            // SAFETY: `None` withdraws an exception that came too late to be raised.
            _ = unsafe { CApi::PyThreadState_SetAsyncExc(self.py, self.thread, None) };
        }
    }
}
