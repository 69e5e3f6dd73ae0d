//! Locks that detach while they wait.
//!
//! A thread that waits attached keeps the GIL, or the collector, from the thread that it waits for.

use std::fmt;
use std::sync::{LockResult, Mutex, MutexGuard, OnceLock, PoisonError, TryLockError};
use std::thread::{self, ThreadId};
use std::time::Duration;

use super::attach::Detachment;
use super::{fork, gate};
use crate::error::{Error, ErrorKind, Result};
use crate::object::Python;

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

/// A value that is made once, by code that calls Python.
///
/// With `std::sync::OnceLock`, a second thread would wait for the value while keeping the GIL from
/// the thread that makes it. This cell waits detached.
///
/// ```
/// use python_capi::{Handle, OnceCell, Python};
///
/// static DECIMAL: OnceCell<Handle> = OnceCell::new();
///
/// Python::attach(|py| {
///     let decimal = DECIMAL.get_or_try_init(py, || Ok(py.import("decimal")?.unbind()))?;
///     let price = decimal.bind(py).call_method("Decimal", ("1.10",))?;
///     assert_eq!(price.to_string(), "1.10");
///     Ok(())
/// })?;
/// # Ok::<(), python_capi::Error>(())
/// ```
pub struct OnceCell<T> {
    value: OnceLock<T>,
    /// The thread that is making the value, and its fork generation. Locked only by attached
    /// threads that run no Python meanwhile, so a fork never finds it held.
    maker: Mutex<Option<(ThreadId, usize)>>,
}

impl<T> OnceCell<T> {
    /// An empty cell.
    pub const fn new() -> Self {
        Self {
            value: OnceLock::new(),
            maker: Mutex::new(None),
        }
    }

    /// The value, if it has been made. This never waits.
    #[inline]
    pub fn get(&self) -> Option<&T> {
        self.value.get()
    }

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
        let _making = Making::begin(py, &self.maker)?;
        if let Some(value) = self.get() {
            return Ok(value);
        }
        let value = make()?;
        Ok(self.value.get_or_init(|| value))
    }
}

impl<T> Default for OnceCell<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: fmt::Debug> fmt::Debug for OnceCell<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("OnceCell").field(&self.get()).finish()
    }
}

/// This thread's sole right to make a cell's value.
struct Making<'a>(&'a Mutex<Option<(ThreadId, usize)>>);

impl<'a> Making<'a> {
    fn begin(py: Python<'_>, maker: &'a Mutex<Option<(ThreadId, usize)>>) -> Result<Self> {
        let own = thread::current().id();
        loop {
            let mut current = maker.lock().unwrap_or_else(PoisonError::into_inner);
            match *current {
                Some((thread, _)) if thread == own => {
                    let message = "a `OnceCell` was used by the code that makes its value";
                    return Err(Error::with_kind(ErrorKind::Unsupported, message));
                }
                // A fork or finalisation stops the other thread for good, and then this one takes over.
                Some((_, generation))
                    if generation == fork::generation() && !gate::is_finalizing() => {}
                _ => {
                    *current = Some((own, fork::generation()));
                    return Ok(Self(maker));
                }
            }
            drop(current);
            py.detach(|| thread::sleep(POLL));
        }
    }
}

impl Drop for Making<'_> {
    fn drop(&mut self) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }
}
