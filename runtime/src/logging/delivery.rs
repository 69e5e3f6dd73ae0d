//! Handing queued records to Python: on a thread of our own, or on one that may run Python now.

use std::cell::Cell;
use std::thread;
use std::time::{Duration, Instant};

use super::handler::python_level;
use super::queue::{self, Entry, Queue};
use crate::error::Result;
use crate::interpreter::thread::background;
use crate::object::Python;
use crate::object::attached::if_attached;

/// How long our thread leaves a record to the main thread, and gathers more.
const DELAY: Duration = Duration::from_millis(10);
/// How long a wait lasts while no record is delivered. The waiter may hold a lock that a handler needs.
const PATIENCE: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_micros(200);

thread_local! {
    /// While this thread delivers an entry: whether that one is nested.
    static CURRENT: Cell<Option<bool>> = const { Cell::new(None) };
}

/// `None` unless this thread is delivering an entry.
pub(super) fn current_is_nested() -> Option<bool> {
    CURRENT.get()
}

/// Starts our thread, if there is work for it. It ends as soon as there is none.
pub(super) fn start_thread(queue: &mut Queue) {
    if !queue.has_thread && queue.forks == 0 && !queue.is_empty() {
        // After a failure, the next record tries again.
        queue.has_thread = background::spawn(Box::new(run_thread)).is_ok();
    }
}

fn run_thread() {
    loop {
        thread::sleep(DELAY);
        let mut queue = queue::lock();
        if queue.is_empty() || queue.forks > 0 || queue.is_closed {
            queue.has_thread = false;
            return;
        }
        drop(queue);
        let attached = Python::attach(|py| {
            // An exception such as `SystemExit` has no caller to go to.
            while deliver_one(py, |queue| queue.forks == 0).unwrap_or(true) {}
            Ok(())
        });
        if attached.is_err() {
            write_rest_to_standard_error();
        }
    }
}

/// Delivers the oldest entry, if `may` allows it and no other thread is delivering. False if it did not.
fn deliver_one(py: Python<'_>, may: impl FnOnce(&Queue) -> bool) -> Result<bool> {
    let mut queue = queue::lock();
    let Some(entry) = (!queue.is_busy && may(&queue))
        .then(|| queue.pop())
        .flatten()
    else {
        return Ok(false);
    };
    queue.is_busy = true;
    queue.report_dropped();
    drop(queue);
    CURRENT.set(Some(entry.is_nested));
    let outcome = call_python(py, entry);
    CURRENT.set(None);
    let mut queue = queue::lock();
    // It is not busy if a handler has forked, and this is the child with its new queue.
    queue.delivered += u64::from(std::mem::take(&mut queue.is_busy));
    outcome.map(|()| true)
}

fn call_python(py: Python<'_>, entry: Entry) -> Result<()> {
    let (name, level) = (entry.target.replace("::", "."), python_level(entry.level));
    let Entry {
        message,
        file,
        line,
        created,
        thread,
        ..
    } = entry;
    let arguments = (name, level, message, file, line, created, thread);
    super::function(py, "deliver")?.call(arguments).map(drop)
}

/// Delivers what has been queued so far. While another thread delivers, this one waits.
pub(super) fn deliver_here(py: Python<'_>) -> Result<()> {
    let last = queue::lock().queued;
    loop {
        while deliver_one(py, |queue| queue.delivered < last)? {}
        let is_done = |queue: &Queue| queue.delivered >= last;
        if is_done(&queue::lock()) || !py.detach(|| wait_until(|it| is_done(it) || !it.is_busy)) {
            return Ok(());
        }
    }
}

/// Waits until what has been queued so far is delivered.
pub(super) fn wait() {
    let last = queue::lock().queued;
    let wait = || wait_until(|queue| queue.delivered >= last);
    if_attached(|py| py.detach(wait)).unwrap_or_else(wait);
}

/// False if it gave up. Call it detached.
fn wait_until(is_over: impl Fn(&Queue) -> bool) -> bool {
    let (mut delivered, mut since) = (0, Instant::now());
    loop {
        let queue = queue::lock();
        if is_over(&queue) {
            return true;
        } else if queue.delivered != delivered {
            (delivered, since) = (queue.delivered, Instant::now());
        }
        // Inside a handler, this thread would be waiting for itself.
        if CURRENT.get().is_some() || since.elapsed() > PATIENCE {
            return false;
        }
        drop(queue);
        thread::sleep(POLL);
    }
}

/// Before a fork: the child must not inherit a stream whose lock our thread holds.
pub(super) fn pause(py: Python<'_>) -> Result<()> {
    queue::lock().forks += 1;
    py.detach(|| wait_until(|queue| !queue.is_busy));
    Ok(())
}

pub(super) fn resume(_: Python<'_>) -> Result<()> {
    let mut queue = queue::lock();
    // A fork that was under way as the hooks were registered was never counted.
    queue.forks = queue.forks.saturating_sub(1);
    start_thread(&mut queue);
    Ok(())
}

/// The last delivery, after which our thread is in no handler when Python stops it.
pub(super) fn close(py: Python<'_>) -> Result<()> {
    let mut queue = queue::lock();
    queue.is_closed = true;
    queue.report_dropped();
    drop(queue);
    let outcome = deliver_here(py);
    write_rest_to_standard_error();
    outcome
}

fn write_rest_to_standard_error() {
    let mut queue = queue::lock();
    let rest = Vec::from_iter(std::iter::from_fn(|| queue.pop()));
    queue.delivered += rest.len() as u64;
    drop(queue);
    rest.iter().for_each(Entry::last_resort);
}
