//! What an asyncio task shares with the Rust future that waits for it.

use std::mem;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Poll, Waker};

use super::relay::{self, Key};
use crate::error::{Error, Result};
use crate::interpreter::Interrupt;
use crate::object::{Handle, Python};
use crate::process;

pub(super) struct Link {
    pub key: Key,
    generation: usize,
    /// Held for moves only: never across Python code, a wake or a drop.
    mailbox: Mutex<Mailbox>,
    has_ended: AtomicBool,
    was_cancelled: AtomicBool,
    /// A cancellation has yet to reach the task.
    is_cancellation_due: AtomicBool,
    is_interrupted: AtomicBool,
    /// The steps under way, of the task and of those that it made. Locked only by attached threads
    /// that run no Python meanwhile, so a fork never finds it held.
    steps: Mutex<Vec<Step>>,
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
    key: Key,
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
            generation: process::generation(),
            mailbox: Mutex::default(),
            has_ended: AtomicBool::new(false),
            was_cancelled: AtomicBool::new(false),
            is_cancellation_due: AtomicBool::new(false),
            is_interrupted: AtomicBool::new(false),
            steps: Mutex::default(),
        })
    }

    /// `None` in the child of a fork, which may have inherited the lock held.
    fn mailbox(&self) -> Option<MutexGuard<'_, Mailbox>> {
        (self.generation == process::generation())
            .then(|| self.mailbox.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn poll(&self, waker: &Waker) -> Poll<Received> {
        let mut waker = Some(waker.clone());
        let Some(mut mailbox) = self.mailbox() else {
            let message = "this task belongs to the parent process; start another after the fork";
            let error = Error::unsupported(message);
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

    /// False if nobody is left to take it.
    pub fn put_item(&self, item: Handle) -> bool {
        self.put(item, |mailbox| &mut mailbox.item)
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

    pub fn cancel(&self) {
        self.was_cancelled.store(true, SeqCst);
        self.is_cancellation_due.store(true, SeqCst);
        relay::notify(self.key);
    }

    pub fn was_cancelled(&self) -> bool {
        self.was_cancelled.load(SeqCst)
    }

    /// True for the first caller after a [`cancel`](Self::cancel), who passes it on to the task.
    pub fn take_cancellation(&self) -> bool {
        self.is_cancellation_due.swap(false, SeqCst)
    }

    /// True the first time.
    pub fn mark_interrupted(&self) -> bool {
        !self.is_interrupted.swap(true, SeqCst)
    }

    fn steps(&self, _attached: Python<'_>) -> MutexGuard<'_, Vec<Step>> {
        self.steps.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs one step, which each of `links` can interrupt. An interrupt can land only inside it,
    /// and so never in the event loop's code.
    pub fn run_step<T>(
        py: Python<'_>,
        links: &[&Arc<Self>],
        step: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let (key, interrupt) = (relay::new_key(), Interrupt::new());
        interrupt.watch(py, || {
            for link in links {
                link.steps(py).push(Step {
                    key,
                    interrupt: interrupt.clone(),
                    was_seen: false,
                });
            }
            let outcome = step();
            for link in links {
                link.steps(py).retain(|step| step.key != key);
            }
            outcome
        })
    }

    /// Interrupts the steps under way that the last call saw too. Short steps, such as those of a
    /// `finally` block, are left alone.
    pub fn interrupt_if_spinning(&self, py: Python<'_>) -> Result<()> {
        self.steps(py).iter_mut().try_for_each(|step| {
            step.was_seen = !step.was_seen;
            match step.was_seen {
                true => Ok(()),
                false => step.interrupt.trigger(),
            }
        })
    }
}
