//! What Rust keeps alive while Python is really finalised, as it is around an extension.
//!
//! Python lets go of its modules and collects, so one `Handle` of a function keeps all of a script's
//! globals, and their files stay unflushed. Just after that collection, [`objects`] takes what is left.
//!
//! By then any other thread has been stopped, perhaps with a file's lock, and touching that file
//! would abort the process. So beside threads, files are flushed earlier, and only shelves and
//! the files that turn out to be garbage are closed.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use super::gate;
use super::objects;
use crate::api::embedded;
use crate::error::Result;
use crate::interpreter::hook;
use crate::interpreter::thread::thread_state;
use crate::object::{Object, Python};
use crate::process;

static HAS_FORKED_BESIDE_THREADS: AtomicBool = AtomicBool::new(false);
static MAY_FILES_BE_LOCKED: AtomicBool = AtomicBool::new(false);

pub(in crate::interpreter) fn watch(py: Python<'_>) -> Result<()> {
    hook::at_fork(py, "before", |py| {
        HAS_FORKED_BESIDE_THREADS.fetch_or(!thread_state::is_alone(py), SeqCst);
        Ok(())
    })?;
    hook::at_exit(py, |py| match super::has_begun() {
        true => Ok(()),
        false => hook::after_exit_callbacks(py, after_callbacks),
    })
}

fn function<'py>(py: Python<'py>, name: &str) -> Result<Object<'py>> {
    embedded::globals!(py, "leftovers")?.get_item(name)
}

fn after_callbacks(py: Python<'_>) -> Result<()> {
    // A thread that a fork left behind never unlocks its file.
    let has_lost_threads = process::generation() > 0 && HAS_FORKED_BESIDE_THREADS.load(SeqCst);
    let has_threads = !thread_state::is_alone(py);
    MAY_FILES_BE_LOCKED.store(has_threads || has_lost_threads, SeqCst);
    let last_step = hook::callable(py, after_the_collection)?;
    function(py, "call_before_modules_are_cleared")?.call((last_step,))?;
    if has_threads && !has_lost_threads {
        function(py, "flush_beside_threads")?.call((objects::files(py)?,))?;
    }
    Ok(())
}

fn after_the_collection(py: Python<'_>) -> Result<()> {
    if !gate::is_finalizing() {
        return Ok(());
    }
    let may_be_locked = MAY_FILES_BE_LOCKED.load(SeqCst);
    // Without the GIL, a thread that was stopped while it collected has the lock that guards the heap.
    if may_be_locked
        && py.library().is_free_threaded()
        && !function(py, "can_collect")?.call(())?.is_truthy()?
    {
        return Ok(());
    }
    function(py, "restore_modules")?.call(())?;
    let modules = py.import("sys")?.getattr("modules")?;
    let outcome = match may_be_locked {
        true => finalize_unused_globals(py),
        false => objects::tear_down(py),
    };
    modules.call_method("clear", ()).and(outcome)
}

/// The collector would close a file before a destructor writes to it, or before the file on top of
/// it. So files are held at first, and then given to it one layer at a time.
fn finalize_unused_globals(py: Python<'_>) -> Result<()> {
    let (globals, files) = (objects::globals(py)?, objects::files(py)?);
    files.call_method("hold_all", ())?;
    let close_shelves = function(py, "spare_what_threads_hold")?.call(())?;
    objects::run_finalizers(py, globals)?;
    close_shelves.call(())?;
    while files.call_method("release_outermost", ())?.is_truthy()? {
        objects::run_finalizers(py, globals)?;
    }
    let still_needed = py.tuple::<()>([])?;
    globals.get_item("clear")?.call((still_needed,)).map(drop)
}
