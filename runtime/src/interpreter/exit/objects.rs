//! Objects at exit: running their finalisers, freeing them, and closing files.

use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use super::gate;
use crate::api::embedded;
use crate::error::Result;
use crate::ffi::PyObject;
use crate::interpreter::hook;
use crate::interpreter::thread::thread_state;
use crate::object::{Object, Python, release};
use crate::process;

/// Python starts no collection while another is under way, so one is asked for this often.
const ATTEMPTS: u32 = 20;
const PAUSE: Duration = Duration::from_millis(10);

/// The `TakenGlobals` of `globals.py` that has not been put back. Only its own cycle keeps it alive.
static TAKEN: AtomicPtr<PyObject> = AtomicPtr::new(null_mut());

/// A `Files` of `files.py`, which has found none yet.
pub(super) fn files(py: Python<'_>) -> Result<Object<'_>> {
    let may_be_locked = process::generation() > 0 || !thread_state::is_alone(py);
    let files = embedded::globals!(py, "files")?;
    files
        .get_item("Files")?
        .call((may_be_locked && !gate::is_finalizing(),))
}

pub(super) fn globals(py: Python<'_>) -> Result<&Object<'_>> {
    embedded::globals!(py, "globals")
}

/// Files are held throughout, so that destructors can write to them and none is closed before the
/// file on top of it.
pub(super) fn tear_down(py: Python<'_>) -> Result<()> {
    let files = files(py)?;
    let globals = globals(py)?;
    let clear = |still_needed: Object<'_>| {
        release::drain(py);
        let still_needed = still_needed.unbind();
        globals
            .get_item("clear")?
            .call((still_needed,))?
            .is_truthy()
    };
    files.call_method("find", ())?;
    let can_collect = run_finalizers(py, globals)?;
    // A shelf pickles by the names that are about to go.
    files.call_method("sync_shelves", ())?;
    let has_spared_any = can_collect && clear(files.call_method("code", ())?)?;
    files.call_method("close", ())?;
    if has_spared_any || can_collect && files.getattr("has_closed_any")?.is_truthy()? {
        clear(py.tuple::<()>([])?)?;
        files.call_method("close", ())?;
    }
    // Freeing a file closes its descriptor, which may be the host's standard output.
    if !gate::is_finalizing() {
        std::mem::forget(files);
    }
    Ok(())
}

/// Finalises what only the modules' globals keep alive, with those globals in place. False if the
/// collector is busy.
///
/// Python lets go of its modules and collects, but one `Handle` of a function would keep all of its
/// globals. So these are moved into garbage of their own, and a weak reference's callback puts them
/// back: that runs after the collector has chosen what to finalise, and before it does.
pub(super) fn run_finalizers<'py>(py: Python<'py>, globals: &Object<'py>) -> Result<bool> {
    fn put_back(py: Python<'_>) -> Result<()> {
        let taken = TAKEN.swap(null_mut(), SeqCst);
        if !taken.is_null() {
            // SAFETY: it is part of a cycle, and a collection calls this before it frees one.
            unsafe { Object::from_borrowed_ptr(py, taken) }?.call_method("put_back", ())?;
        }
        Ok(())
    }
    let collect = py.import("gc")?.getattr("collect")?;
    for _ in 0..ATTEMPTS {
        let callback = hook::callable(py, put_back)?;
        let (taken, _weak_reference): (Object<'_>, Object<'_>) =
            globals.get_item("take")?.call((callback,))?.extract()?;
        TAKEN.store(taken.as_ptr(), SeqCst);
        drop(taken);
        let collected = collect.call(());
        let has_collected = TAKEN.load(SeqCst).is_null();
        put_back(py).and(collected)?;
        if has_collected {
            return Ok(true);
        }
        py.detach(|| thread::sleep(PAUSE));
    }
    Ok(false)
}
