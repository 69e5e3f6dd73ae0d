//! A waker for a Python coroutine.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering::SeqCst};
use std::task::Wake;

use super::relay::{self, Key};

const RUNNING: u8 = 0;
const WAITING: u8 = 1;
const WOKEN: u8 = 2;

/// Waking takes no lock and runs no Python code, whatever the thread.
pub(super) struct Signal {
    pub key: Key,
    state: AtomicU8,
}

impl Signal {
    pub fn new() -> Arc<Self> {
        Arc::new(Self {
            key: relay::new_key(),
            state: AtomicU8::new(RUNNING),
        })
    }

    /// Forgets the wakes so far. Call it before doing what they asked for.
    pub fn reset(&self) {
        // A swap, so that what the waker did before waking can be seen.
        self.state.swap(RUNNING, SeqCst);
    }

    pub fn is_woken(&self) -> bool {
        self.state.load(SeqCst) == WOKEN
    }

    /// Has the next wake sent to the relay. False if one has already come since the reset.
    pub fn begin_waiting(&self) -> bool {
        (self
            .state
            .compare_exchange(RUNNING, WAITING, SeqCst, SeqCst))
        .is_ok()
    }
}

impl Wake for Signal {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        if self.state.swap(WOKEN, SeqCst) == WAITING {
            relay::notify(self.key);
        }
    }
}
