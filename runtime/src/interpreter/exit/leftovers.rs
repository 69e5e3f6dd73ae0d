//! What Rust keeps alive while Python is really finalised, as it is around an extension.
//!
//! Python lets go of its modules and collects, so one `Handle` of a function keeps all of a script's
//! globals, and their files stay unflushed. Just after that collection, [`objects`] takes what is left.
//!
//! By then any other thread has been stopped, perhaps with a file's lock, and touching that file
//! would abort the process. So beside threads, files are flushed earlier, and only shelves and
//! the files that turn out to be garbage are closed.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use once_cell::race::OnceBox;

use super::objects;
use crate::api::embedded;
use crate::error::Result;
use crate::interpreter::{fork, gate, hook, thread_state};
use crate::object::attached::running_state;
use crate::object::{Handle, Object, Python};

/// The globals of `leftovers.py`.
static SCRIPT: OnceBox<Handle> = OnceBox::new();
static HAS_FORKED_BESIDE_THREADS: AtomicBool = AtomicBool::new(false);
static MAY_FILES_BE_LOCKED: AtomicBool = AtomicBool::new(false);

pub(in crate::interpreter) fn watch(py: Python<'_>) -> Result<()> {
    hook::at_fork(py, "before", |py| {
        HAS_FORKED_BESIDE_THREADS.fetch_or(has_other_threads(py), SeqCst);
        Ok(())
    })?;
    hook::at_exit(py, |py| match super::has_begun() {
        true => Ok(()),
        false => schedule(py, "call_after_callbacks", after_callbacks),
    })
}

fn has_other_threads(_running: Python<'_>) -> bool {
    // SAFETY: the token proves that Python is running.
    !unsafe { thread_state::is_only(running_state()) }
}

fn function<'py>(py: Python<'py>, name: &str) -> Result<Object<'py>> {
    let run = || embedded::run(py, "leftovers", include_str!("leftovers.py"));
    let script = SCRIPT.get_or_try_init(|| run().map(|script| Box::new(script.unbind())))?;
    script.bind(py).get_item(name)
}

fn schedule(py: Python<'_>, when: &str, step: hook::Hook) -> Result<()> {
    let step = hook::callable(py, step)?;
    function(py, when)?.call((step,)).map(drop)
}

fn after_callbacks(py: Python<'_>) -> Result<()> {
    // A thread that a fork left behind never unlocks its file.
    let has_lost_threads = fork::generation() > 0 && HAS_FORKED_BESIDE_THREADS.load(SeqCst);
    let has_threads = has_other_threads(py);
    MAY_FILES_BE_LOCKED.store(has_threads || has_lost_threads, SeqCst);
    schedule(py, "call_before_modules_are_cleared", after_the_collection)?;
    if has_threads && !has_lost_threads {
        function(py, "flush_beside_threads")?.call((objects::files(py)?,))?;
    }
    Ok(())
}

fn after_the_collection(py: Python<'_>) -> Result<()> {
    if !gate::is_finalizing() {
        return Ok(());
    }
    function(py, "restore_modules")?.call(())?;
    let modules = py.import("sys")?.getattr("modules")?;
    let outcome = match MAY_FILES_BE_LOCKED.load(SeqCst) {
        true => finalize_unused_globals(py),
        false => objects::tear_down(py),
    };
    modules.call_method("clear", ()).and(outcome)
}

fn finalize_unused_globals(py: Python<'_>) -> Result<()> {
    let globals = objects::globals(py)?;
    let close_shelves = function(py, "spare_what_threads_hold")?.call(())?;
    objects::run_finalizers(py, &globals)?;
    close_shelves.call(())?;
    let spared = py.tuple::<()>([])?;
    globals.get_item("clear")?.call((spared,)).map(drop)
}
