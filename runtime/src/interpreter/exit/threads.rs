//! Other threads at exit: waiting for some, and stopping the rest.

use std::collections::BTreeSet;
use std::ffi::c_ulong;
use std::thread;
use std::time::{Duration, Instant};

use super::gate;
use crate::api::embedded;
use crate::capi::CApi;
use crate::error::Result;
use crate::interpreter::thread::record::RustFrames;
use crate::interpreter::thread::thread_state;
use crate::object::{Handle, Object, Python};
use crate::process::OnceCell;

/// How long a thread stays stopped. The process normally ends before that. If exit needs a lock
/// that the thread holds, or a later exit handler joins it, the thread then unwinds.
const STOP: Duration = Duration::from_secs(3);

static STOPPED_UNTIL: OnceCell<Instant> = OnceCell::new();

fn function<'py>(py: Python<'py>, name: &str) -> Result<Object<'py>> {
    embedded::globals!(py, "threads")?.get_item(name)
}

/// What `threading` does as Python exits, under way.
pub(super) struct Waiting(Handle);

impl Waiting {
    /// `None` if there is nothing to wait for.
    pub fn begin(py: Python<'_>, has_limit: bool) -> Result<Option<Self>> {
        let modules = py.import("sys")?.getattr("modules")?;
        if !modules.contains("threading")? {
            return Ok(None);
        }
        let wait = function(py, "begin_waiting")?.call((has_limit,))?;
        Ok(Some(Self(wait.unbind())))
    }

    /// Gives the names of the threads that are left after `limit`.
    pub fn wait(&self, py: Python<'_>, limit: Option<Duration>) -> Result<Option<String>> {
        let seconds = limit.map(|limit| limit.as_secs_f64());
        self.0.bind(py).call((seconds,))?.extract()
    }
}

/// Keeps other threads from finding their globals gone and their files closed. Finalisation ends
/// them as they ask for the GIL. Here each gets a `SystemExit` that takes [`STOP`] to construct.
pub(super) fn stop_others(py: Python<'_>) -> Result<()> {
    if thread_state::is_alone(py) {
        return Ok(());
    }
    STOPPED_UNTIL.set(Instant::now() + STOP);
    let stop = function(py, "prepare_to_stop")?.call((STOP.as_secs_f64(),))?;
    let (class, mut idents, wait): (Object<'_>, BTreeSet<c_ulong>, Object<'_>) = stop.extract()?;
    idents.extend(thread_state::idents(py).values());
    let own = CApi::PyThread_get_thread_ident()?;
    for ident in idents.into_iter().filter(|&ident| ident != own) {
        // SAFETY: `class` is an exception class. A thread that has ended is not found.
        unsafe { CApi::PyThreadState_SetAsyncExc(py, ident, Some(&class)) }?;
    }
    wait.call(()).map(drop)
}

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
