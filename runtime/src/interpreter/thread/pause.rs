//! Keeping every other thread out of Python for a moment.

use std::ffi::{c_int, c_void};

use crate::capi::CApi;
use crate::error::Result;
use crate::ffi::PyObject;
use crate::interpreter::fork;
use crate::object::{Python, release};

/// Runs `work` while no other thread is attached. With the GIL that is so already.
///
/// # Safety
/// `work` runs no Python code, takes none of Python's locks, and does not panic.
pub(crate) unsafe fn with_other_threads_paused<T>(
    py: Python<'_>,
    work: impl FnOnce() -> T,
) -> Result<T> {
    if !py.library().is_free_threaded() {
        return Ok(work());
    } else if !CApi::symbols()._PyEval_StopTheWorld().is_available() {
        // SAFETY: `work` runs no Python code, takes none of its locks, and does not panic.
        return unsafe { during_a_heap_visit(py, work) };
    }
    // SAFETY: `work` needs no other thread and does not panic, so the stop has its start.
    unsafe {
        let interpreter = CApi::PyInterpreterState_Get(py)?;
        CApi::_PyEval_StopTheWorld(py, interpreter)?;
        let result = work();
        CApi::_PyEval_StartTheWorld(py, interpreter).map(|()| result)
    }
}

/// 3.13 does not export `_PyEval_StopTheWorld`, but calls it around a visit of the collector's objects.
///
/// # Safety
/// As for [`with_other_threads_paused`].
unsafe fn during_a_heap_visit<T>(py: Python<'_>, work: impl FnOnce() -> T) -> Result<T> {
    unsafe extern "C" fn visit_and_stop(_: *mut PyObject, run: *mut c_void) -> c_int {
        // SAFETY: this is the argument given below, which outlives the visit.
        unsafe { (*run.cast::<&mut dyn FnMut()>())() };
        0
    }
    // 3.13 takes one of the locks for stopping the world before it waits for a fork to end. The
    // child would inherit that lock held, and hang in its first collection.
    let mut delay = fork::try_delay();
    if delay.is_none() {
        // The caller may hold a lock. Inside a destructor, attaching again runs no Python code.
        release::as_destructor(py, || delay = py.detach(fork::delay));
    }
    let (mut work, mut result) = (Some(work), None);
    loop {
        // A visit skips what `gc.freeze()` has frozen, which may be every object but this list.
        // If another thread freezes the list too, the next round makes a new one.
        // SAFETY: an empty list has no items to fill in.
        let _unfrozen = unsafe { CApi::PyList_New(py, 0) }?;
        let mut run: &mut dyn FnMut() = &mut || {
            if let Some(work) = work.take() {
                result = Some(work());
            }
        };
        // SAFETY: `work` runs no Python code, and the callback does not look at the object.
        unsafe {
            CApi::PyUnstable_GC_VisitObjects(py, Some(visit_and_stop), (&raw mut run).cast())
        }?;
        if let Some(result) = result {
            return Ok(result);
        }
    }
}
