//! Other threads at exit: waiting for some, and stopping the rest.

use std::collections::BTreeSet;
use std::ffi::c_ulong;
use std::time::{Duration, Instant};

use super::stopping::{STOP, STOPPED_UNTIL};
use crate::api::embedded;
use crate::capi::CApi;
use crate::error::Result;
use crate::interpreter::thread::thread_state;
use crate::object::{Handle, Object, Python};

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
    idents.extend(thread_state::idents(py).iter().map(|&(_, ident)| ident));
    let own = CApi::PyThread_get_thread_ident()?;
    for ident in idents.into_iter().filter(|&ident| ident != own) {
        // SAFETY: `class` is an exception class. A thread that has ended is not found.
        unsafe { CApi::PyThreadState_SetAsyncExc(py, ident, Some(&class)) }?;
    }
    wait.call(()).map(drop)
}
