//! Holds back a thread that would go on in Rust code while the process exits.

use std::thread;
use std::time::{Duration, Instant};

use super::gate;
use crate::interpreter::thread::record::RustFrames;
use crate::interpreter::thread::thread_state;
use crate::object::Python;
use crate::process::OnceCell;

/// How long a thread stays stopped. The process normally ends before that. If exit needs a lock
/// that the thread holds, or a later exit handler joins it, the thread then unwinds.
pub(super) const STOP: Duration = Duration::from_secs(3);

pub(super) static STOPPED_UNTIL: OnceCell<Instant> = OnceCell::new();

/// Call it before a thread comes back from `detach`, since Rust code gets no such exception.
///
/// Python's own threads wait from the moment that the gate closes. Their Rust code may have been
/// refused there, and Python aborts if it is finalised while a daemon thread prints that error.
#[cold]
pub(in crate::interpreter) fn wait_while_threads_are_stopped() {
    static DAEMONS_WAIT_UNTIL: OnceCell<Instant> = OnceCell::new();
    let is_daemon =
        gate::is_closed() && !thread_state::is_rust_thread(RustFrames::enter().thread());
    let own_limit = is_daemon.then(|| DAEMONS_WAIT_UNTIL.get_or_init(|| Instant::now() + STOP));
    if let Some(until) = STOPPED_UNTIL.get().or(own_limit)
        && !gate::was_closed_here()
    {
        thread::sleep(until.saturating_duration_since(Instant::now()));
    }
}

/// Call it where a thread may have missed its exception, or has withdrawn it.
pub(in crate::interpreter) fn stop_if_others_are_stopped(py: Python<'_>) {
    if STOPPED_UNTIL.get().is_some() {
        py.detach(|| ());
    }
}
