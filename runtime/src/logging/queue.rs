//! The logger of the `log` crate, and the records that it has queued for Python.
//!
//! Any code may log, on any thread and under any lock. Waiting for the GIL there can deadlock, and
//! so can running Python, which lets in threads that want the same lock. So the logger does neither.

use std::collections::VecDeque;
use std::io::Write;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{SystemTime, UNIX_EPOCH};

use log::{Level, Metadata, Record};

use super::{delivery, main_thread};
use crate::capi::CApi;
use crate::object::Handle;
use crate::process::PerProcess;

/// How many bytes may wait. The logger cannot slow down a thread that outruns Python.
const CAPACITY: usize = 256 << 20;

/// A record on its way to Python.
pub(super) struct Entry {
    pub level: Level,
    pub target: String,
    pub message: String,
    pub file: String,
    pub line: u32,
    /// Seconds since 1970.
    pub created: f64,
    /// The `ident` of the thread that logged it.
    pub thread: std::ffi::c_ulong,
    /// Whether it was logged during the delivery of another.
    pub is_nested: bool,
}

impl Entry {
    fn new(record: &Record<'_>, is_nested: bool) -> Self {
        let now = SystemTime::now().duration_since(UNIX_EPOCH);
        Self {
            level: record.level(),
            target: record.target().to_owned(),
            message: record.args().to_string(),
            file: record.file().unwrap_or("(unknown file)").to_owned(),
            line: record.line().unwrap_or(0),
            created: now.unwrap_or_default().as_secs_f64(),
            thread: CApi::PyThread_get_thread_ident().unwrap_or(0),
            is_nested,
        }
    }

    fn size(&self) -> usize {
        size_of::<Self>() + self.target.len() + self.message.len() + self.file.len()
    }

    /// What Python does with a record for which it has no handler.
    pub fn last_resort(&self) {
        if self.level <= Level::Warn {
            _ = writeln!(std::io::stderr(), "{}", self.message);
        }
    }
}

#[derive(Default)]
pub(super) struct Queue {
    entries: VecDeque<Entry>,
    /// The size of the entries.
    bytes: usize,
    /// How many records have found no room since that was last reported.
    dropped: u64,
    /// How many entries there have been, and how many of those have been delivered.
    pub queued: u64,
    pub delivered: u64,
    /// Whether a thread is delivering an entry. One does at a time, which keeps them in order.
    pub is_busy: bool,
    pub has_thread: bool,
    /// How many forks are under way.
    pub forks: usize,
    /// Whether `logging` has shut down.
    pub is_closed: bool,
    /// See [`main_thread`].
    pub trigger: Option<Handle>,
}

/// This process's queue: the child of a fork leaves its parent's records to the parent. The holder
/// never waits, and runs neither Python nor the user's code.
pub(super) fn lock() -> MutexGuard<'static, Queue> {
    static QUEUE: PerProcess<Mutex<Queue>> = PerProcess::new();
    QUEUE.get().lock().unwrap_or_else(PoisonError::into_inner)
}

impl Queue {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    fn push(&mut self, entry: Entry) {
        self.bytes += entry.size();
        self.queued += 1;
        self.entries.push_back(entry);
    }

    pub fn pop(&mut self) -> Option<Entry> {
        let entry = self.entries.pop_front()?;
        self.bytes -= entry.size();
        if self.entries.is_empty() {
            // A burst must not keep its memory.
            self.entries.shrink_to(64);
        }
        Some(entry)
    }

    /// Queues a warning if records have found no room.
    pub fn report_dropped(&mut self) {
        if let count @ 1.. = std::mem::take(&mut self.dropped) {
            self.push(Entry::new(
                &Record::builder()
                    .level(Level::Warn)
                    .target("python_capi")
                    .args(format_args!("Rust logged faster than Python could follow, so {count} records were dropped"))
                    .build(),
                false,
            ));
        }
    }
}

pub(super) struct Logger;

impl log::Log for Logger {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.level() <= log::max_level()
    }

    fn log(&self, record: &Record<'_>) {
        // A handler that makes Rust log would otherwise be given its own records for ever.
        let outer = delivery::current_is_nested();
        if outer == Some(true) || !self.enabled(record.metadata()) {
            return;
        }
        let entry = Entry::new(record, outer.is_some());
        let mut queue = lock();
        if queue.is_closed {
            drop(queue);
            return entry.last_resort();
        }
        match queue.bytes < CAPACITY {
            true => queue.push(entry),
            false => queue.dropped += 1,
        }
        delivery::start_thread(&mut queue);
        main_thread::request_delivery(queue);
    }

    fn flush(&self) {
        delivery::wait();
    }
}
