//! Stopping Python code that runs on another thread.

use std::ffi::c_ulong;
use std::fmt;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::timer;
use crate::capi::CApi;
use crate::error::{Exception, Result};
use crate::interpreter::exit::{self, gate};
use crate::object::Python;
use crate::object::attached::is_attached;

/// Lets one thread raise `KeyboardInterrupt` in Python code that others run. Clones share one switch.
///
/// ```
/// use std::time::Duration;
/// use python_capi::{Interrupt, Python};
///
/// let interrupt = Interrupt::new();
/// interrupt.trigger_after(Duration::from_millis(50))?;
///
/// let outcome = Python::attach(|py| interrupt.watch(py, || py.run("while True: pass")));
/// assert!(outcome.unwrap_err().to_string().starts_with("KeyboardInterrupt"));
/// # Ok::<(), python_capi::Error>(())
/// ```
///
/// The exception is raised between two bytecodes. A call that is blocked or busy in C, such as
/// `time.sleep`, ends first. For code that may catch the exception, see [`repeating`](Self::repeating).
#[derive(Clone, Default)]
pub struct Interrupt(Arc<State>);

#[derive(Default)]
pub(crate) struct State {
    triggered: AtomicBool,
    repeats_after: Option<Duration>,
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

    /// A switch that, once triggered, raises the exception again after each `interval` until the
    /// watched calls have ended. That is all the time that their `finally` blocks get.
    pub fn repeating(interval: Duration) -> Self {
        Self(Arc::new(State {
            repeats_after: Some(interval),
            ..State::default()
        }))
    }

    /// Runs `f`, which [`trigger`](Self::trigger) may interrupt. Nothing that runs later on this
    /// thread is affected. If the switch was already triggered, `f` does not run at all.
    pub fn watch<T>(&self, py: Python<'_>, f: impl FnOnce() -> Result<T>) -> Result<T> {
        let thread = CApi::PyThread_get_thread_ident()?;
        // Counted before the switch is read, and `trigger` does the reverse: one sees the other.
        self.0.threads(py).push(thread);
        self.0.watches.fetch_add(1, SeqCst);
        let _watch = Watch {
            interrupt: self,
            thread,
            py,
        };
        if self.is_triggered() {
            let message = "interrupted before the call began".to_owned();
            return Err(Exception::KeyboardInterrupt.error(message));
        }
        f()
    }

    /// Interrupts every call that is being watched, and refuses those that come later.
    ///
    /// This never waits. If the thread is not attached, one of this crate's attaches in its place.
    ///
    /// # Errors
    /// That thread cannot be started, or Python is shutting down.
    pub fn trigger(&self) -> Result<()> {
        if !self.0.set() {
            Ok(())
        } else if is_attached() {
            // SAFETY: the thread was just seen to be attached.
            self.0.raise(unsafe { Python::assume_attached() })
        } else {
            drop(gate::enter()?);
            self.trigger_after(Duration::ZERO)
        }
    }

    /// Sets a deadline: [`trigger`](Self::trigger) is called after `delay`, unless every clone has
    /// been dropped by then. Exit does not wait for it, and the child of a fork does not inherit it.
    ///
    /// # Errors
    /// The one thread that keeps all deadlines cannot be started.
    pub fn trigger_after(&self, delay: Duration) -> Result<()> {
        timer::schedule(Arc::downgrade(&self.0), delay)
    }

    /// Whether [`trigger`](Self::trigger) has been called, by you or for a deadline.
    pub fn is_triggered(&self) -> bool {
        self.0.triggered.load(SeqCst)
    }
}

impl State {
    /// Sets the switch, and says whether any call is being watched.
    fn set(&self) -> bool {
        self.triggered.store(true, SeqCst);
        self.watches.load(SeqCst) > 0
    }

    /// What the timer's thread does at a deadline.
    pub(crate) fn fire(self: &Arc<Self>) {
        if self.set()
            && let Err(error) = Python::attach(|py| self.raise(py))
        {
            log::warn!("cannot interrupt a call: {error}");
        }
    }

    fn raise(self: &Arc<Self>, py: Python<'_>) -> Result<()> {
        let class = CApi::PyExc_KeyboardInterrupt(py)?;
        // The lock keeps each thread inside `watch` until its exception is set.
        for &thread in self.threads(py).iter() {
            // SAFETY: `class` is an exception class.
            unsafe { CApi::PyThreadState_SetAsyncExc(py, thread, Some(&class)) }?;
        }
        (self.repeats_after).map_or(Ok(()), |delay| timer::schedule(Arc::downgrade(self), delay))
    }

    fn threads(&self, _attached: Python<'_>) -> MutexGuard<'_, Vec<c_ulong>> {
        self.threads.lock().unwrap_or_else(PoisonError::into_inner)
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
        let mut threads = self.interrupt.0.threads(self.py);
        if let Some(index) = threads.iter().position(|&thread| thread == self.thread) {
            threads.swap_remove(index);
        }
        if self.interrupt.is_triggered() && !threads.contains(&self.thread) {
            // SAFETY: `None` withdraws an exception that came too late to be raised.
            _ = unsafe { CApi::PyThreadState_SetAsyncExc(self.py, self.thread, None) };
            drop(threads);
            exit::stop_if_others_are_stopped(self.py);
        }
    }
}
