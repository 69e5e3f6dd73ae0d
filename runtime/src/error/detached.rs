//! Reading an exception's text on a thread that may not be attached.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use super::{Error, Result};
use crate::object::Python;
use crate::object::attached::if_attached;
use crate::process::OnceCell;

/// The waits are limited, since the GIL's holder may be waiting for the thread that shows the error.
const ATTACH_LIMIT: Duration = Duration::from_secs(1);
/// Reading may import modules and open files, and may lose the GIL again meanwhile.
const READ_LIMIT: Duration = Duration::from_secs(5);

/// What this layer needs from the interpreter layer, which it cannot import.
pub(crate) struct Attaching {
    pub attach: fn(&mut Work<'_>) -> Result<()>,
    /// `None`, with nothing run, if another thread might be keeping the GIL.
    pub attach_if_alone: fn(&Read<'_>) -> Option<Result<String>>,
}

type Work<'a> = dyn FnMut(Python<'_>) -> Result<()> + 'a;
type Read<'a> = dyn Fn(Python<'_>) -> String + 'a;

static ATTACHING: OnceCell<Attaching> = OnceCell::new();

pub(crate) fn set_attaching(attaching: Attaching) {
    ATTACHING.set(attaching);
}

impl Error {
    /// Runs `read` on this thread if it is attached or need not wait, and otherwise on a new one that attaches.
    pub(super) fn read(&self, read: fn(&Self, Python<'_>) -> String) -> Result<String> {
        if let Some(text) = if_attached(|py| read(self, py)) {
            return Ok(text);
        }
        let attaching = ATTACHING
            .get()
            .ok_or_else(|| Self::other("no thread has attached yet"))?;
        if let Some(outcome) = (attaching.attach_if_alone)(&|py| read(self, py)) {
            return outcome;
        }
        let (error, (sender, receiver)) = (Self(self.0.clone()), mpsc::channel());
        // The thread sends `None` once it is attached, and then the outcome.
        thread::Builder::new().spawn(move || {
            let mut text = String::new();
            let attached = (attaching.attach)(&mut |py| {
                _ = sender.send(None);
                text = read(&error, py);
                Ok(())
            });
            drop(error);
            _ = sender.send(Some(attached.map(|()| text)));
        })?;
        let outcome = receiver.recv_timeout(ATTACH_LIMIT).ok();
        outcome
            .and_then(|early| early.or_else(|| receiver.recv_timeout(READ_LIMIT).ok()?))
            .unwrap_or_else(|| Err(Self::other("another thread keeps the GIL")))
    }
}
