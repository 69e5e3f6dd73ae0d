//! Lets one thread of the process at a time open or start Python.
//!
//! The lock has two parts. An atomic excludes the threads that run this copy of the crate, and a
//! lock of the system excludes other copies, as in two plugins. The child of a `fork` finds both free.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{mem, thread};

use super::error::LoadError;
use super::host;
use super::os::SystemLock;
use super::time_limit::{self, time_limit};
use crate::process::{self, PerProcess};

/// Another copy of the crate may have to wait for several executables to answer.
const TIME_LIMITS_TO_WAIT: u32 = 4;
const PAUSE: Duration = Duration::from_millis(1);

static IS_TAKEN: PerProcess<AtomicBool> = PerProcess::new();

/// Holds the lock until it is dropped.
pub(crate) struct ProcessLock {
    generation: usize,
    system: Option<SystemLock>,
}

/// Waits for the lock, and takes it.
///
/// Gives `None` at once if the lock is busy and a Python knows this thread. The holder may then be
/// this very thread, or be waiting for its GIL. Such a caller may only join that Python.
pub(crate) fn acquire() -> Result<Option<ProcessLock>, LoadError> {
    let mut may_wait = false;
    let mut pause = || {
        may_wait = may_wait || !host::knows_this_thread();
        may_wait.then(|| thread::sleep(PAUSE)).is_some()
    };
    while IS_TAKEN.get().swap(true, Ordering::Acquire) {
        if !pause() {
            return Ok(None);
        }
    }
    let lock = ProcessLock {
        generation: process::generation(),
        system: SystemLock::open(),
    };
    let began = Instant::now();
    while lock
        .system
        .as_ref()
        .is_some_and(|system| !system.try_take())
    {
        if !pause() {
            return Ok(None);
        }
        let limit = time_limit().map_err(LoadError::Start)? * TIME_LIMITS_TO_WAIT;
        if began.elapsed() > limit {
            return Err(LoadError::Start(format!(
                "another copy of python-capi in this process has been opening or starting Python \
                 for {limit:?}; try again, or set {} to more seconds",
                time_limit::VARIABLE
            )));
        }
    }
    Ok(Some(lock))
}

impl Drop for ProcessLock {
    fn drop(&mut self) {
        let system = self.system.take();
        if self.generation == process::generation() {
            drop(system);
            IS_TAKEN.get().store(false, Ordering::Release);
        } else {
            // This thread forked while it held the lock, which is still the parent's.
            mem::forget(system);
        }
    }
}
