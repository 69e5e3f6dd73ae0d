//! The host's side, from the top down.
//!
//! A [`Pool`] turns each call into a `request`. The `scheduler` gives that to an idle `worker` at
//! once, or queues it as a `task`. A worker is a process of the `program`, which `os` runs.

mod builder;
mod crash_log;
mod deadline;
#[cfg_attr(unix, path = "os/unix.rs")]
#[cfg_attr(windows, path = "os/windows.rs")]
mod os;
mod pool;
mod program;
mod request;
mod scheduler;
mod task;
mod watch;
mod worker;

use std::hash::{BuildHasher, RandomState};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::library::Library;
use crate::object::Python;
use crate::object::attached::is_attached;
pub use builder::PoolBuilder;
pub use pool::Pool;
pub use program::note_serve;

/// No code that can panic runs under these locks.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Lets the host's own Python, if it has one, go on during `wait`.
fn detached<T: Send>(wait: impl FnOnce() -> T + Send) -> T {
    if Library::current().is_none() || !is_attached() {
        return wait();
    }
    // SAFETY: the thread was just seen to be attached, and the token is used only to detach.
    unsafe { Python::assume_attached() }.detach(wait)
}

/// A name for a file or a pipe, which no other process can foresee.
fn unique_name() -> String {
    let random = RandomState::new().hash_one(());
    format!("python-capi-{}-{random:016x}", std::process::id())
}
