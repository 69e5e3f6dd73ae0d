//! Without the GIL: which frames may be read, and how.
//!
//! A frame on this thread's stack stays there for as long as a view of it can live, and is read
//! as it is. Any thread may resume a generator or clear a finished frame, so those are read while
//! the others are paused.

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use super::offsets::Split;
use super::reader::{GENERATOR, Reader, THREAD, field};
use crate::catalog::CApi;
use crate::error::{Error, ErrorKind, Result};
use crate::ffi::PyObject;
use crate::object::Object;
use crate::token::Python;

pub(super) fn refusal() -> Error {
    Error::with_kind(
        ErrorKind::Unsupported,
        "another thread may be running this frame, which cannot be read without the GIL; read it on that thread",
    )
}

pub(super) fn is_on_this_thread(split: &Split, frame: &Object<'_>) -> Result<bool> {
    let Some(current) = CApi::PyEval_GetFrame(frame.py())? else {
        return Ok(false);
    };
    // SAFETY: both are frame objects. The data of `frame` may be moving, so its address is only
    // compared. The frames that are walked are this thread's, and wait for this call.
    unsafe {
        let wanted =
            AtomicPtr::<c_void>::from_ptr(frame.as_ptr().byte_add(split.data).cast()).load(Relaxed);
        let mut data: *mut c_void = field(current.as_ptr(), split.data);
        while !data.is_null() && data != wanted {
            data = field(data, split.previous);
        }
        Ok(!data.is_null())
    }
}

/// Refuses a frame that is on some thread's stack.
///
/// # Safety
/// The other threads are paused.
pub(super) unsafe fn require_idle(reader: &Reader) -> Result<()> {
    // SAFETY: the caller's promise. A generator's frame has a caller only while it runs.
    let is_running = |split: &Split| unsafe {
        let data = reader.data();
        match field(data, split.owner) {
            THREAD => true,
            GENERATOR => !field::<*mut c_void>(data, split.previous).is_null(),
            _ => false,
        }
    };
    if reader.split().is_some_and(is_running) {
        Err(refusal())
    } else {
        Ok(())
    }
}

/// Runs `work` while every other thread is paused.
///
/// The collector's visitor pauses them around its callback. It is the one way to do so that 3.13 exports.
///
/// # Safety
/// `work` runs no Python code, takes none of Python's locks, and does not panic.
pub(super) unsafe fn paused<T>(_py: Python<'_>, work: impl FnOnce() -> Result<T>) -> Result<T> {
    unsafe extern "C" fn first_visit(_: *mut PyObject, run: *mut c_void) -> c_int {
        // SAFETY: this is the argument given below, which outlives the visit.
        unsafe { (*run.cast::<&mut dyn FnMut()>())() };
        0
    }
    let (mut work, mut result) = (Some(work), None);
    let mut run: &mut dyn FnMut() = &mut || {
        if let Some(work) = work.take() {
            result = Some(work());
        }
    };
    // SAFETY: the thread is attached, and the caller vouches for what the callback does.
    unsafe {
        raw!(PyUnstable_GC_VisitObjects(
            Some(first_visit),
            (&raw mut run).cast()
        ))
    };
    result.unwrap_or_else(|| Err(refusal()))
}
