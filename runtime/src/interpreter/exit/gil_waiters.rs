//! Keeps a finalising Python 3.10 alive until the threads that queue for its GIL have left.
//!
//! Such a thread learns of the finalisation when its wait times out. On 3.10 it then withdraws its
//! request from the interpreter's state, which may have been freed by then. Later versions keep
//! that state in static memory, and earlier ones do not touch it.

use std::ptr::null_mut;
use std::time::Duration;

use crate::capi::CApi;
use crate::error::Result;
use crate::ffi::PyObject;
use crate::interpreter::thread::thread_state;
use crate::object::Python;
use crate::process::OnceCell;

/// For a waiter whose time is up to be given a processor.
const SLACK: Duration = Duration::from_millis(50);
const LONGEST_INTERVAL: f64 = 0.5;

static PAUSE: OnceCell<Duration> = OnceCell::new();

/// Arranges a pause just before the state is freed. Call it as finalisation is about to begin.
pub(crate) fn outlast(py: Python<'_>) -> Result<()> {
    if py.library().version() != (3, 10) || thread_state::is_alone(py) {
        return Ok(());
    }
    let interval = py.import("sys")?.call_method("getswitchinterval", ())?;
    let interval = interval.extract::<f64>()?.min(LONGEST_INTERVAL);
    // A wait during which the GIL changed hands does not count, so a waiter may need two.
    let pause = PAUSE.get_or_init(|| Duration::from_micros((2e6 * interval) as u64) + SLACK);
    // SAFETY: the capsule has no name and nobody reads its pointer; the key is ours.
    unsafe {
        let pointer = std::ptr::from_ref(pause).cast_mut().cast();
        let capsule = CApi::PyCapsule_New(py, pointer, None, Some(on_free))?;
        let interpreter = raw!(PyInterpreterState_Main()).unwrap_or(null_mut());
        // This dictionary is among the last things that finalisation clears.
        match CApi::PyInterpreterState_GetDict(py, interpreter)? {
            Some(dict) => CApi::PyDict_SetItemString(py, &dict, c"python_capi.waiters", &capsule),
            None => Ok(()),
        }
    }
}

/// Keeps the GIL: giving it up could wait for good on a waiter that has just left.
unsafe extern "C" fn on_free(_: *mut PyObject) {
    if let Some(&pause) = PAUSE.get() {
        std::thread::sleep(pause);
    }
}
