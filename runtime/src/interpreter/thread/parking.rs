//! Keeps finalisation from ending a thread that has Rust frames, on Windows.
//!
//! Before 3.14, a thread that wants the GIL during finalisation is ended with `_endthreadex`, which
//! unwinds nothing, so no guard sees it. Its stack would be freed under the scoped threads that
//! borrow from it, and joining it would panic. So Python's call of that function is caught.

use std::ffi::{c_uint, c_void};
use std::mem::transmute;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use super::record;
use crate::capi::CApi;
use crate::interpreter::os::imports;
use crate::library::os::pinned_module_holding;
use crate::object::Python;

type EndThread = unsafe extern "C" fn(c_uint);

/// What Python's calls were meant for.
static END_THREAD: AtomicUsize = AtomicUsize::new(0);

/// Call it once.
pub(crate) fn install(py: Python<'_>) {
    // The GIL is what keeps two copies of this crate from changing the table at once.
    if py.library().version() >= (3, 14) || py.library().is_free_threaded() {
        return;
    }
    let code = CApi::symbols().Py_IsInitialized().find();
    if let Some(python) = code.and_then(|code| pinned_module_holding(code as *const c_void)) {
        let replacement = park_or_end as EndThread as *const c_void;
        // SAFETY: the type is that of the function, and both modules stay loaded.
        unsafe { imports::redirect(python, c"_endthreadex", replacement, &END_THREAD) };
    }
}

extern "C" fn park_or_end(status: c_uint) {
    record::park_if_ended_by_finalization();
    // SAFETY: `redirect` stored the function before it let any call come here, and this is the
    // call that Python made.
    unsafe { transmute::<usize, EndThread>(END_THREAD.load(SeqCst))(status) }
}
