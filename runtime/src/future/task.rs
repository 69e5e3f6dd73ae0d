//! A Python awaitable as a Rust future.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use super::bridge;
use super::effects::{self, Starter};
use super::link::{Link, Received};
use super::relay::{self, Message};
use crate::error::{Error, Result};
use crate::export::opaque;
use crate::interpreter::exit::gate;
use crate::object::{Handle, Object};

/// An asyncio task, as a future of its result. See [`Object::into_future`].
///
/// ```
/// use std::time::Duration;
/// use python_capi::{Python, Result};
///
/// #[tokio::main(flavor = "current_thread")]
/// async fn main() -> Result<()> {
///     let task = Python::attach(|py| {
///         let plugin = py.load_source("plugin", "async def run():\n    while True: pass")?;
///         plugin.call_method("run", ())?.into_future()
///     })?;
///     let limit = Duration::from_millis(50);
///     assert!(tokio::time::timeout(limit, task.interrupt_on_drop()).await.is_err());
///     Ok(())
/// }
/// ```
///
/// Neither polling nor dropping it waits for the GIL. Dropping it cancels the task.
#[must_use = "dropping a task cancels it"]
pub struct Task {
    link: Arc<Link>,
    starter: Option<Starter>,
    interrupts_on_drop: bool,
    /// Its outcome has been given.
    is_spent: bool,
}

#[allow(
    clippy::wrong_self_convention,
    reason = "a bound handle is a `&Object`"
)]
impl<'py> Object<'py> {
    /// Starts this awaitable as an asyncio task, in a copy of the caller's `contextvars`.
    ///
    /// It runs on the event loop that is running on this thread, if there is one, and otherwise on
    /// a loop with a thread of its own, which starts at the first use. An `asyncio.Future` stays on
    /// the loop that it belongs to. See [`Task`] for an example.
    ///
    /// Wait for the task detached: the loop needs the GIL.
    ///
    /// # Errors
    /// The object is not awaitable, or Python is shutting down. The future's own error is what the
    /// task raised, `SystemExit` included, or says that the loop was closed or Python has ended.
    pub fn into_future(&self) -> Result<Task> {
        Task::start(Link::new(), self, None)
    }

    /// As [`into_future`](Self::into_future), on `event_loop`, which any thread may be running. If
    /// none is, the task waits until one does.
    pub fn into_future_on(&self, event_loop: &Object<'py>) -> Result<Task> {
        Task::start(Link::new(), self, Some(event_loop))
    }
}

impl Task {
    pub(super) fn start<'py>(
        link: Arc<Link>,
        awaitable: &Object<'py>,
        event_loop: Option<&Object<'py>>,
    ) -> Result<Self> {
        let py = awaitable.py();
        let shared = opaque::wrap(py, Arc::clone(&link))?;
        let submit = bridge::get(py)?.submit.bind(py);
        match submit.call((link.key, shared, awaitable, event_loop)) {
            Ok(_) => Ok(Self {
                link,
                starter: effects::starter(),
                interrupts_on_drop: false,
                is_spent: false,
            }),
            // On its way through Python the error has lost its kind.
            Err(_) if gate::is_closed() => Err(gate::finalized()),
            Err(error) => Err(error),
        }
    }

    /// Cancels the task, and stops it even if it spins. This does not wait: await the task to see
    /// how it ends.
    ///
    /// Until it has ended, the task gets a `KeyboardInterrupt` whenever it runs for 0.1 to 0.2
    /// seconds without being suspended. So do the tasks that it started through Rust and, on this
    /// crate's own loop, all that it made. As with [`Interrupt`](crate::Interrupt), a call that is
    /// blocked or busy in C ends first.
    pub fn interrupt(&self) {
        relay::send(Message::Interrupt(Arc::clone(&self.link)));
        self.link.cancel();
    }

    /// Makes dropping this [`interrupt`](Self::interrupt) the task, and not only cancel it.
    pub fn interrupt_on_drop(mut self) -> Self {
        self.interrupts_on_drop = true;
        self
    }

    /// `None` once the outcome has been given.
    pub(super) fn receive(&mut self, context: &Context<'_>) -> Poll<Option<Received>> {
        if self.is_spent {
            return Poll::Ready(None);
        }
        let Poll::Ready(received) = self.link.poll(context.waker()) else {
            effects::note_awaited(self.link.key, None);
            return Poll::Pending;
        };
        if let Received::End(_) = received {
            (self.is_spent, self.starter) = (true, None);
        }
        Poll::Ready(Some(received))
    }
}

impl Future for Task {
    type Output = Result<Handle>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let received = self.receive(context);
        if received.is_pending() && !self.interrupts_on_drop {
            effects::note_awaited(self.link.key, self.starter.as_ref());
        }
        received.map(|received| match received {
            Some(Received::End(outcome)) => outcome,
            _ => Err(Error::unsupported("this task has already given its result")),
        })
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.link.close();
        // A second cancellation would cut short the `finally` blocks that the first one began.
        if self.link.has_ended() || self.link.was_cancelled() {
            return;
        }
        match self.interrupts_on_drop {
            true => self.interrupt(),
            false => self.link.cancel(),
        }
    }
}

impl fmt::Debug for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Task")
            .field("has_ended", &self.link.has_ended())
            .finish()
    }
}
