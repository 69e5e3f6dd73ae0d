//! Without the GIL: which frames may be read, and how.
//!
//! A frame on this thread's stack stays there for as long as a view of it can live, and is read
//! as it is. Any thread may resume a generator or clear a finished frame, so those are read while
//! the others are paused.

use std::ffi::c_void;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use super::offsets::Split;
use super::reader::{Reader, field};
use crate::capi::CApi;
use crate::capi::catalog::constants::{FRAME_OWNED_BY_GENERATOR, FRAME_OWNED_BY_THREAD};
use crate::error::{Error, Result};
use crate::object::Object;

pub(super) fn refusal() -> Error {
    Error::unsupported(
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
    // SAFETY: the caller has paused the other threads. A generator's frame has a caller only while
    // it runs.
    let is_running = |split: &Split| unsafe {
        let data = reader.data();
        match field(data, split.owner) {
            FRAME_OWNED_BY_THREAD => true,
            FRAME_OWNED_BY_GENERATOR => !field::<*mut c_void>(data, split.previous).is_null(),
            _ => false,
        }
    };
    if reader.split().is_some_and(is_running) {
        Err(refusal())
    } else {
        Ok(())
    }
}
