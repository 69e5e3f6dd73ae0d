//! Lets one copy of this crate at a time open or start Python. Two plugins share no mutex.

use std::thread;
use std::time::Duration;

use super::open::is_running_globally;
use super::os::ProcessLock;

/// In milliseconds. The holder may be this thread, or be waiting for a GIL that this thread has;
/// but then Python is running, and can be joined.
const PATIENCE_IF_RUNNING: u32 = 200;
const PATIENCE: u32 = 20_000;

/// Takes the lock until the result is dropped. `None` if there is no such lock, or it was not released.
pub(crate) fn acquire() -> Option<ProcessLock> {
    let lock = ProcessLock::open()?;
    for waited in 0..PATIENCE {
        if lock.try_take() {
            return Some(lock);
        }
        if waited >= PATIENCE_IF_RUNNING && is_running_globally() {
            break;
        }
        thread::sleep(Duration::from_millis(1));
    }
    None
}
