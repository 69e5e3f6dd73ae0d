//! Keeps `os.fork()` apart from work that takes a lock of CPython's or of the C library's.
//!
//! A fork waits for attached threads by itself: it holds the GIL, or stops the world. A detached
//! thread runs on, and a lock that it holds at that moment stays held in the child for good.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::{Duration, Instant};

use super::hook;
use crate::error::Result;
use crate::object::{Handle, Python};

/// A fork goes on to take locks, such as the import lock, whose holder may be waiting for this
/// thread. After so long the thread goes ahead, as a C thread always does.
const PATIENCE: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_micros(100);

static FORKS_UNDER_WAY: AtomicUsize = AtomicUsize::new(0);
static DELAYS: AtomicUsize = AtomicUsize::new(0);
static GENERATION: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// Empty outside a fork, so it needs no destructor, which could be gone when it is next used.
    static THREAD_LIST_LOCK: Cell<Option<ManuallyDrop<Handle>>> = const { Cell::new(None) };
}

/// While this lives, no fork through Python begins. Its holder must not wait for the GIL.
pub(super) struct Delay(());

/// `None` if a fork is under way.
pub(super) fn try_delay() -> Option<Delay> {
    DELAYS.fetch_add(1, SeqCst);
    let delay = Delay(());
    (FORKS_UNDER_WAY.load(SeqCst) == 0).then_some(delay)
}

/// Waits for the forks under way. Call it detached.
pub(super) fn delay() -> Option<Delay> {
    let start = Instant::now();
    loop {
        match try_delay() {
            None if start.elapsed() < PATIENCE => thread::sleep(POLL),
            delay => return delay,
        }
    }
}

impl Drop for Delay {
    fn drop(&mut self) {
        DELAYS.fetch_sub(1, SeqCst);
    }
}

/// How many forks lie behind this process. A thread that was noted in another generation is gone.
pub(crate) fn generation() -> usize {
    GENERATION.load(SeqCst)
}

pub(super) fn watch(py: Python<'_>) -> Result<()> {
    hook::at_fork(py, "after_in_parent", |py| {
        // A fork that was under way as these hooks were registered was never counted.
        _ = FORKS_UNDER_WAY.fetch_update(SeqCst, SeqCst, |count| count.checked_sub(1));
        unlock_thread_list(py)
    })?;
    hook::at_fork(py, "after_in_child", unlock_thread_list)?;
    hook::at_fork(py, "before", |py| {
        let locked = lock_thread_list(py);
        FORKS_UNDER_WAY.fetch_add(1, SeqCst);
        while DELAYS.load(SeqCst) > 0 {
            // Detached, since making a thread state can need the GIL, under tracemalloc.
            py.detach(|| thread::sleep(POLL));
        }
        locked
    })
}

/// From 3.13 the child takes each Rust thread off `threading`'s list, before it has renewed that
/// list's lock. So the thread that forks holds the lock, which it may take again.
fn lock_thread_list(py: Python<'_>) -> Result<()> {
    if py.library().version().minor() < 13 {
        return Ok(());
    }
    let modules = py.import("sys")?.getattr("modules")?;
    let threading = modules.call_method("get", ("threading",))?;
    if let Some(lock) = threading.optional_attribute("_active_limbo_lock")? {
        lock.call_method("acquire", ())?;
        THREAD_LIST_LOCK.set(Some(ManuallyDrop::new(Handle::new(lock))));
    }
    Ok(())
}

fn unlock_thread_list(py: Python<'_>) -> Result<()> {
    match THREAD_LIST_LOCK.take().map(ManuallyDrop::into_inner) {
        Some(lock) => lock.bind(py).call_method("release", ()).map(drop),
        None => Ok(()),
    }
}

pub(super) fn forget_other_threads() {
    FORKS_UNDER_WAY.store(0, SeqCst);
    DELAYS.store(0, SeqCst);
    GENERATION.fetch_add(1, SeqCst);
}
