//! The thread that attaches for those that must not: wakers, and destructors.
//!
//! While anything is pending it also looks, ten times a second, for event loops that were closed,
//! which asyncio tells nobody, and for interrupted tasks that still spin.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed, Ordering::SeqCst};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use super::link::Link;
use super::{bridge, effects, threads};
use crate::error::Result;
use crate::interpreter::exit::gate;
use crate::object::Python;

const CHECK_INTERVAL: Duration = Duration::from_millis(100);

/// What a task or a waiting coroutine is filed under in `bridge.py`.
pub(super) type Key = usize;

pub(super) fn new_key() -> Key {
    static NEXT: AtomicUsize = AtomicUsize::new(0);
    NEXT.fetch_add(1, Relaxed)
}

pub(super) enum Message {
    /// Cancel the task, or resume the coroutine, that has this key.
    Notify(Key),
    /// Interrupt this task whenever it spins, until it ends.
    Interrupt(Arc<Link>),
    /// Something is pending, so checks are due.
    Check,
    /// End the thread, and then drop the sender.
    Stop(Sender<()>),
}

pub(super) struct Relay {
    sender: Sender<Message>,
    is_checking: Arc<AtomicBool>,
}

/// Never waits. If this process has no relay, the message is about something of its parent's.
pub(super) fn send(message: Message) {
    if let Some(relay) = threads::current().relay.get() {
        _ = relay.sender.send(message);
    }
}

/// Cancels the task, or resumes the coroutine, that has this key. Never waits.
pub(super) fn notify(key: Key) {
    effects::note_notified(key);
    send(Message::Notify(key));
}

/// Ends the relay's thread, and gives it a moment to leave Python's code.
pub(super) fn stop(py: Python<'_>) {
    let (sender, stopped) = mpsc::channel();
    send(Message::Stop(sender));
    _ = py.detach(move || stopped.recv_timeout(threads::STOP_LIMIT));
}

/// Starts the relay and its checks, if need be. Call it after filing something as pending.
pub(super) fn keep_checking(py: Python<'_>) -> Result<()> {
    // Nothing is woken any more. Other threads may wait for good, as daemon threads do.
    if gate::was_closed_here() || gate::is_finalizing() {
        return Err(gate::finalized());
    } else if gate::is_closed() {
        return Ok(());
    }
    let relay = threads::current().relay.get_or_try_init(py, || start(py))?;
    if !relay.is_checking.swap(true, SeqCst) {
        _ = relay.sender.send(Message::Check);
    }
    Ok(())
}

fn start(py: Python<'_>) -> Result<Relay> {
    threads::start(py, |_| {
        let (sender, receiver) = mpsc::channel();
        let relay = Relay {
            sender,
            is_checking: Arc::default(),
        };
        let worker = Worker {
            receiver,
            is_checking: Arc::clone(&relay.is_checking),
            next_check: None,
            interrupted: Vec::new(),
            stopped: None,
        };
        Ok((relay, |py: Python<'_>| worker.run(py)))
    })
}

struct Worker {
    receiver: Receiver<Message>,
    is_checking: Arc<AtomicBool>,
    next_check: Option<Instant>,
    interrupted: Vec<Arc<Link>>,
    stopped: Option<Sender<()>>,
}

impl Worker {
    fn run(mut self, py: Python<'_>) -> Result<()> {
        let report = |error| log::error!("cannot serve asyncio: {error:?}");
        while self.stopped.is_none() {
            let (receiver, next_check) = (&mut self.receiver, self.next_check);
            let first = py.detach(move || match next_check {
                Some(due) => {
                    (receiver.recv_timeout(due.saturating_duration_since(Instant::now()))).ok()
                }
                None => receiver.recv().ok(),
            });
            self.deliver(py, first).unwrap_or_else(report);
            if self.next_check.is_some_and(|due| due <= Instant::now()) {
                self.check(py).unwrap_or_else(report);
            }
        }
        Ok(())
    }

    /// Delivers `first` and all that has come since, so that each loop is woken once for the lot.
    fn deliver(&mut self, py: Python<'_>, first: Option<Message>) -> Result<()> {
        let mut keys = Vec::new();
        for message in first.into_iter().chain(self.receiver.try_iter()) {
            match message {
                Message::Notify(key) => keys.push(key),
                Message::Interrupt(link) => {
                    if link.mark_interrupted() {
                        self.interrupted.push(link);
                    }
                }
                Message::Check => {
                    (self.next_check).get_or_insert_with(|| Instant::now() + CHECK_INTERVAL);
                }
                Message::Stop(stopped) => self.stopped = Some(stopped),
            }
        }
        if !keys.is_empty() {
            bridge::get(py)?.notify.bind(py).call((keys,))?;
        }
        Ok(())
    }

    fn check(&mut self, py: Python<'_>) -> Result<()> {
        // Cleared first: whoever files something too late to be seen below sends `Check`.
        self.is_checking.store(false, SeqCst);
        self.interrupted.retain(|link| !link.has_ended());
        let interrupts = (self.interrupted.iter()).try_for_each(|it| it.interrupt_if_spinning(py));
        let is_idle = bridge::get(py)?.check_loops.bind(py).call(());
        let is_idle = is_idle.and_then(|is_idle| is_idle.extract());
        self.next_check = None;
        if !matches!(is_idle, Ok(true)) {
            self.is_checking.store(true, SeqCst);
            self.next_check = Some(Instant::now() + CHECK_INTERVAL);
        }
        interrupts.and(is_idle.map(drop))
    }
}
