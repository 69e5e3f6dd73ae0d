//! Locks that detach while they wait.
//!
//! A thread that waits attached keeps the GIL, or the collector, from the thread that it waits for.

use std::sync::{LockResult, Mutex, MutexGuard, PoisonError, TryLockError};
use std::thread::{self, ThreadId};
use std::time::Duration;

use super::attach::Detachment;
use crate::error::{Error, Result};
use crate::interpreter::exit::gate;
use crate::object::Python;
use crate::process::{OnceCell, PerProcess};

/// How often a waiter looks at a [`OnceCell`]. Sleeping on a lock instead would not survive a fork.
const POLL: Duration = Duration::from_millis(1);

impl Python<'_> {
    /// `mutex.lock()`, with this thread detached if it has to wait.
    ///
    /// A mutex that is held across a call into Python must be locked this way by every attached
    /// thread. A plain `lock` would wait for the holder while keeping the GIL from it.
    ///
    /// ```
    /// use std::sync::Mutex;
    ///
    /// static LOG: Mutex<Vec<String>> = Mutex::new(Vec::new());
    ///
    /// python_capi::Python::attach(|py| {
    ///     let mut log = py.lock(&LOG).unwrap();
    ///     log.push(py.import("time")?.call_method("ctime", ())?.extract()?);
    ///     Ok(())
    /// })?;
    /// # Ok::<(), python_capi::Error>(())
    /// ```
    ///
    /// # Errors
    /// The mutex is poisoned, as for [`Mutex::lock`].
    pub fn lock<T: ?Sized>(self, mutex: &Mutex<T>) -> LockResult<MutexGuard<'_, T>> {
        match mutex.try_lock() {
            Ok(guard) => Ok(guard),
            Err(TryLockError::Poisoned(poisoned)) => Err(poisoned),
            Err(TryLockError::WouldBlock) => {
                let _detachment = Detachment::new(self);
                mutex.lock()
            }
        }
    }
}

impl<T> OnceCell<T> {
    /// The value, which `make` makes if no thread has yet. One thread at a time runs its `make`.
    ///
    /// # Errors
    /// `make`'s own error, or one of kind `Unsupported` if `make` uses this same cell. After an
    /// error or a panic the cell stays empty, and the next call tries again.
    #[inline]
    pub fn get_or_try_init(&self, py: Python<'_>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
        match self.get() {
            Some(value) => Ok(value),
            None => self.initialize(py, make),
        }
    }

    #[cold]
    fn initialize(&self, py: Python<'_>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
        let _making = Making::begin(py, std::ptr::from_ref(self).addr())?;
        if let Some(value) = self.get() {
            return Ok(value);
        }
        let value = make()?;
        Ok(self.get_or_init(|| value))
    }
}

/// This thread's sole right to make the value of the cell at this address.
struct Making(usize);

impl Making {
    /// Each cell that is being made, and by whom. There are seldom more than a few.
    fn makers() -> MutexGuard<'static, Vec<(usize, ThreadId)>> {
        static MAKERS: PerProcess<Mutex<Vec<(usize, ThreadId)>>> = PerProcess::new();
        MAKERS.get().lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn begin(py: Python<'_>, cell: usize) -> Result<Self> {
        let own = thread::current().id();
        loop {
            let mut makers = Self::makers();
            match makers.iter().find(|(made, _)| *made == cell) {
                Some(&(_, maker)) if maker == own => {
                    let message = "a `OnceCell` was used by the code that makes its value";
                    return Err(Error::unsupported(message));
                }
                // Finalisation stops the other thread for good, and then this one takes over.
                Some(_) if !gate::is_finalizing() => drop(makers),
                _ => {
                    makers.retain(|(made, _)| *made != cell);
                    makers.push((cell, own));
                    return Ok(Self(cell));
                }
            }
            py.detach(|| thread::sleep(POLL));
        }
    }
}

impl Drop for Making {
    fn drop(&mut self) {
        Self::makers().retain(|(made, _)| *made != self.0);
    }
}
