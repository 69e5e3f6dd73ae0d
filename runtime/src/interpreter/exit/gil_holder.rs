//! Finds out whether another thread stays attached, so that exit need not wait for it for ever.
//!
//! CPython cannot wait for the GIL with a time limit, so helper threads do the waiting. The GIL is
//! not fair, and one waiter among many may get no turn for seconds: more join while none has had one.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use super::gate;
use crate::interpreter::thread::pause;
use crate::object::Python;

const POLL: Duration = Duration::from_millis(1);
/// With [`POLL`], two seconds or more. Counted and not timed, so that a pause of the whole process
/// does not use them up.
const POLLS: u32 = 2000;
const POLLS_FOR_EACH_WAITER: u32 = 30;

static HAS_A_WAITER: AtomicBool = AtomicBool::new(false);

/// Whether threads waited for the GIL all that time, and no thread got it. If no waiter can be
/// started that cannot be known, and the answer is no.
pub(super) fn keeps_it() -> bool {
    gate::forget_attachments();
    for poll in 0..POLLS {
        if poll % POLLS_FOR_EACH_WAITER == 0 {
            let waiter = thread::Builder::new().spawn(wait);
            if waiter.is_err() && poll == 0 {
                return false;
            }
        }
        thread::sleep(POLL);
        if gate::has_anyone_attached() {
            return false;
        }
    }
    HAS_A_WAITER.load(SeqCst)
}

fn wait() {
    HAS_A_WAITER.store(true, SeqCst);
    // SAFETY: Python is running, and is not finalised at exit.
    unsafe {
        if let Some(state) = raw!(PyGILState_Ensure()) {
            gate::note_attachment();
            raw!(PyGILState_Release(state));
        }
    }
}

/// Without the GIL: whether a helper tried all that time to stop the world, as the collector does,
/// and could not. Call it detached. If so, the attempt goes on, and no thread can attach again.
pub(super) fn blocks_the_collector() -> bool {
    static HAS_STOPPED: AtomicBool = AtomicBool::new(false);
    // SAFETY: Python is running and is not finalised at exit, and the work only sets a flag.
    let stop = || unsafe {
        if let Some(state) = raw!(PyGILState_Ensure()) {
            let py = Python::assume_attached();
            _ = pause::with_other_threads_paused(py, || HAS_STOPPED.store(true, SeqCst));
            raw!(PyGILState_Release(state));
        }
    };
    let has_stopped = |_| {
        thread::sleep(POLL);
        HAS_STOPPED.swap(false, SeqCst)
    };
    thread::Builder::new().spawn(stop).is_ok() && !(0..POLLS).any(has_stopped)
}
