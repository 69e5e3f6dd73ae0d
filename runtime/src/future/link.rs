//! What an asyncio task shares with the Rust future that waits for it.

use std::mem;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Poll, Waker};

use super::relay::{self, Key};
use crate::error::{Error, ErrorKind, Result};
use crate::interpreter::{Interrupt, fork};
use crate::object::{Handle, Python};

pub(super) struct Link {
    pub key: Key,
    generation: usize,
    /// Held for moves only: never across Python code, a wake or a drop.
    mailbox: Mutex<Mailbox>,
    has_ended: AtomicBool,
    is_interrupted: AtomicBool,
    /// The step under way, of the task or of one that it made. Locked only by attached threads that
    /// run no Python meanwhile, so a fork never finds it held.
    step: Mutex<Option<Step>>,
}

#[derive(Default)]
struct Mailbox {
    /// What an async iterator gave last.
    item: Option<Handle>,
    outcome: Option<Result<Handle>>,
    waker: Option<Waker>,
    /// The Rust side has been dropped.
    is_closed: bool,
}

/// One `send` or `throw`: a coroutine's run from one suspension to the next.
struct Step {
    interrupt: Interrupt,
    was_seen: bool,
}

pub(super) enum Received {
    Item(Handle),
    End(Result<Handle>),
}

impl Link {
    pub fn new() -> Arc<Self> {
        Arc::new(Self {
            key: relay::new_key(),
            generation: fork::generation(),
            mailbox: Mutex::default(),
            has_ended: AtomicBool::new(false),
            is_interrupted: AtomicBool::new(false),
            step: Mutex::default(),
        })
    }

    /// `None` in the child of a fork, which may have inherited the lock held.
    fn mailbox(&self) -> Option<MutexGuard<'_, Mailbox>> {
        (self.generation == fork::generation())
            .then(|| self.mailbox.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn poll(&self, waker: &Waker) -> Poll<Received> {
        let mut waker = Some(waker.clone());
        let Some(mut mailbox) = self.mailbox() else {
            let message = "this task belongs to the parent process; start another after the fork";
            let error = Error::with_kind(ErrorKind::Unsupported, message);
            return Poll::Ready(Received::End(Err(error)));
        };
        if let Some(item) = mailbox.item.take() {
            Poll::Ready(Received::Item(item))
        } else if let Some(outcome) = mailbox.outcome.take() {
            Poll::Ready(Received::End(outcome))
        } else {
            mem::swap(&mut mailbox.waker, &mut waker);
            Poll::Pending
        }
    }

    /// Says that nothing will be polled for any more.
    pub fn close(&self) {
        let closed = Mailbox {
            is_closed: true,
            ..Mailbox::default()
        };
        let _contents = self.mailbox().map(|mut it| mem::replace(&mut *it, closed));
    }

    pub fn put_item(&self, item: Handle) {
        self.put(item, |mailbox| &mut mailbox.item);
    }

    /// Only the first outcome counts. False if this is the first, and nobody is left to take it.
    pub fn end(&self, outcome: Result<Handle>) -> bool {
        self.has_ended.swap(true, SeqCst) || self.put(outcome, |mailbox| &mut mailbox.outcome)
    }

    fn put<T>(&self, value: T, place: fn(&mut Mailbox) -> &mut Option<T>) -> bool {
        let Some(mut mailbox) = self.mailbox().filter(|mailbox| !mailbox.is_closed) else {
            return false;
        };
        let (_earlier, waker) = (place(&mut mailbox).replace(value), mailbox.waker.take());
        drop(mailbox);
        if let Some(waker) = waker {
            waker.wake();
        }
        true
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended.load(SeqCst)
    }

    /// True the first time.
    pub fn mark_interrupted(&self) -> bool {
        !self.is_interrupted.swap(true, SeqCst)
    }

    fn step(&self, _attached: Python<'_>) -> MutexGuard<'_, Option<Step>> {
        self.step.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs one step. An interrupt can land only inside it, and so never in the event loop's code.
    pub fn run_step<T>(&self, py: Python<'_>, step: impl FnOnce() -> Result<T>) -> Result<T> {
        let interrupt = Interrupt::new();
        interrupt.clone().watch(py, || {
            // An eager task takes its first step inside that of its maker.
            let outer = self.step(py).replace(Step {
                interrupt,
                was_seen: false,
            });
            let outcome = step();
            *self.step(py) = outer;
            outcome
        })
    }

    /// Interrupts the step under way if the last call saw it too. Short steps, such as those of a
    /// `finally` block, are left alone.
    pub fn interrupt_if_spinning(&self, py: Python<'_>) -> Result<()> {
        let spinning = self.step(py).as_mut().and_then(|step| {
            step.was_seen = !step.was_seen;
            (!step.was_seen).then(|| step.interrupt.clone())
        });
        spinning.map_or(Ok(()), |interrupt| interrupt.trigger())
    }
}
