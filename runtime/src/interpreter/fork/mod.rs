//! Keeps `os.fork()` apart from work that its child must not inherit half done.
//!
//! A fork waits for attached threads by itself: it holds the GIL, or stops the world. A detached
//! thread runs on, and a lock that it holds at that moment stays held in the child for good.

#[cfg(any(feature = "frame", feature = "native", feature = "patch"))]
pub(crate) mod lock;

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::{Duration, Instant};

use super::hook;
use super::thread::threading;
use crate::error::Result;
use crate::object::{Handle, Python};

/// How long a thread waits for a fork, or a fork for work that runs code. Either may be waiting
/// for a lock that the other holds, such as the import lock. Then it goes ahead, as in plain Python.
const PATIENCE: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_micros(100);

/// For work that takes a lock and runs no Python code.
static LOCKING: Exclusion = Exclusion::new();
/// For work that may run any code, and so may itself fork, or wait for the thread that does.
static RUNNING: Exclusion = Exclusion::new();

thread_local! {
    /// Empty outside a fork, so it needs no destructor, which could be gone when it is next used.
    static THREAD_LIST_LOCK: Cell<Option<ManuallyDrop<Handle>>> = const { Cell::new(None) };
    /// How often this thread counts in [`RUNNING`].
    static OWN_DELAYS: Cell<usize> = const { Cell::new(0) };
}

/// Keeps forks and one kind of work apart: each side counts itself in, and then looks at the other.
struct Exclusion {
    forks: AtomicUsize,
    delays: AtomicUsize,
}

impl Exclusion {
    const fn new() -> Self {
        Self {
            forks: AtomicUsize::new(0),
            delays: AtomicUsize::new(0),
        }
    }

    fn try_delay(&'static self) -> Option<Delay> {
        self.delays.fetch_add(1, SeqCst);
        let delay = Delay(self);
        (self.forks.load(SeqCst) == 0).then_some(delay)
    }

    fn delay(&'static self) -> Option<Delay> {
        let start = Instant::now();
        loop {
            match self.try_delay() {
                None if start.elapsed() < PATIENCE => thread::sleep(POLL),
                delay => return delay,
            }
        }
    }

    /// Refuses new delays, and waits up to `limit` until only this thread's `own` are left.
    fn begin_fork(&self, py: Python<'_>, own: usize, limit: Duration) {
        self.forks.fetch_add(1, SeqCst);
        let start = Instant::now();
        while self.delays.load(SeqCst) > own && start.elapsed() < limit {
            // Detached, since the work can need the GIL, or stop the world.
            py.detach(|| thread::sleep(POLL));
        }
    }

    fn end_fork_in_parent(&self) {
        // A fork that was under way as the hooks were registered was never counted.
        _ = (self.forks).fetch_update(SeqCst, SeqCst, |count| count.checked_sub(1));
    }

    fn end_fork_in_child(&self, own: usize) {
        self.forks.store(0, SeqCst);
        self.delays.store(own, SeqCst);
    }
}

/// While this lives, no fork through Python begins. Its holder must not wait for the GIL.
pub(crate) struct Delay(&'static Exclusion);

impl Drop for Delay {
    fn drop(&mut self) {
        self.0.delays.fetch_sub(1, SeqCst);
    }
}

/// `None` if a fork is under way.
#[cfg(any(feature = "embedding", feature = "frame", feature = "patch"))]
pub(crate) fn try_delay() -> Option<Delay> {
    LOCKING.try_delay()
}

/// Waits for the forks under way. Call it detached.
pub(crate) fn delay() -> Option<Delay> {
    LOCKING.delay()
}

/// Runs `work` between forks. Call it detached.
pub(crate) fn between_forks(work: impl FnOnce()) {
    /// Counts this thread out again, after a panic too.
    struct Own(usize);
    impl Drop for Own {
        fn drop(&mut self) {
            OWN_DELAYS.set(self.0);
        }
    }
    let delay = RUNNING.delay();
    let _own = Own(OWN_DELAYS.replace(OWN_DELAYS.get() + usize::from(delay.is_some())));
    work();
}

pub(crate) fn watch(py: Python<'_>) -> Result<()> {
    // Forks are counted from the first call.
    crate::process::generation();
    hook::at_fork(py, "after_in_parent", |py| {
        LOCKING.end_fork_in_parent();
        RUNNING.end_fork_in_parent();
        unlock_thread_list(py)
    })?;
    hook::at_fork(py, "after_in_child", unlock_thread_list)?;
    hook::at_fork(py, "before", |py| {
        // The child must not inherit that import half done, with the module's lock held.
        let imported = threading::import(py);
        // Before the others, since a thread that ends takes the lock of the thread list.
        RUNNING.begin_fork(py, OWN_DELAYS.get(), PATIENCE);
        let locked = lock_thread_list(py);
        LOCKING.begin_fork(py, 0, Duration::MAX);
        imported.and(locked)
    })
}

/// From 3.13 the child takes each Rust thread off `threading`'s list, before it has renewed that
/// list's lock. So the thread that forks holds the lock, which it may take again.
fn lock_thread_list(py: Python<'_>) -> Result<()> {
    if py.library().version() < (3, 13) {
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

pub(crate) fn forget_other_threads() {
    LOCKING.end_fork_in_child(0);
    RUNNING.end_fork_in_child(OWN_DELAYS.get());
}
