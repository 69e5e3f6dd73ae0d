//! The end of the process.
//!
//! In either case below, the [`gate`] closes after the last `atexit` callback. If this crate started
//! Python, `leave` then takes Python's last steps. If a host finalises it, [`leftovers`] sees to what
//! Rust keeps alive.

pub(crate) mod gate;
mod gil_waiters;
pub(super) mod leftovers;
mod objects;
mod stopping;

#[cfg(feature = "embedding")]
mod finalize;
#[cfg(feature = "embedding")]
mod gil_holder;
#[cfg(feature = "embedding")]
mod leave;
#[cfg(feature = "embedding")]
#[cfg_attr(unix, path = "os/unix.rs")]
#[cfg_attr(windows, path = "os/windows.rs")]
mod platform;
#[cfg(feature = "embedding")]
mod threads;

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use crate::process::OnceCell;
pub(super) use stopping::{stop_if_others_are_stopped, wait_while_threads_are_stopped};
#[cfg(feature = "embedding")]
pub(super) use {leave::install, platform::run_first_from_this_thread};

// Only `leave` sets these.
static HAS_BEGUN: AtomicBool = AtomicBool::new(false);
static WAIT_LIMIT: OnceCell<Option<Duration>> = OnceCell::new();

/// Whether this crate started Python, and so has to leave it.
pub(super) fn is_installed() -> bool {
    WAIT_LIMIT.get().is_some()
}

/// What the builder was given.
#[cfg(any(feature = "async", feature = "embedding"))]
pub(crate) fn wait_limit() -> Option<Duration> {
    *WAIT_LIMIT.get()?
}

pub(super) fn has_begun() -> bool {
    HAS_BEGUN.load(SeqCst)
}
