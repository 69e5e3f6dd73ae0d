//! The two threads of this feature: the relay, and the one that runs our own event loop.
//!
//! Each starts when it is first needed, and again in the child of a fork. Exit stops both.

use std::sync::mpsc;
use std::time::Duration;

use super::bridge;
use super::relay::Relay;
use crate::error::{Error, Result};
use crate::interpreter::thread::background::spawn;
use crate::object::{Handle, Object, Python};
use crate::process::{OnceCell, PerProcess};

/// How long exit waits for each thread to leave Python's code.
pub(super) const STOP_LIMIT: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(super) struct Threads {
    pub relay: OnceCell<Relay>,
    /// An `OwnLoop` of `own_loop.py`.
    pub own_loop: OnceCell<Handle>,
}

/// The threads of this process, started or not. This takes no lock.
pub(super) fn current() -> &'static Threads {
    // Closing a parent's event loop would change the `epoll` set that the two processes share.
    static THREADS: PerProcess<Threads> = PerProcess::new();
    THREADS.get()
}

/// The event loop for callers that have none.
pub(super) fn own_loop(py: Python<'_>) -> Result<Object<'_>> {
    let own_loop = current().own_loop.get_or_try_init(py, || {
        start(py, |py| {
            // Made on its own thread: on the main one, a loop of Windows takes over signals.
            let own_loop = bridge::get(py)?.own_loop_class.bind(py).call(())?.unbind();
            Ok((own_loop.bind(py).clone().unbind(), move |py: Python<'_>| {
                let outcome = own_loop.bind(py).call_method("run", ()).map(drop);
                // Released from here, so that whoever waits finds no Python frame on this thread.
                let running = own_loop.bind(py).getattr("running")?;
                running.call_method("release", ()).and(outcome)
            }))
        })
    })?;
    own_loop.bind(py).getattr("loop")
}

/// Starts a thread that attaches and calls `prepare`, which gives a value for the caller and the
/// rest of the thread's work. Waits for that value.
pub(super) fn start<T, Work>(
    py: Python<'_>,
    prepare: impl FnOnce(Python<'_>) -> Result<(T, Work)> + Send + 'static,
) -> Result<T>
where
    T: Send + 'static,
    Work: FnOnce(Python<'_>) -> Result<()>,
{
    let (sender, receiver) = mpsc::channel();
    let body = move || {
        let outcome = Python::attach(|py| {
            let (value, work) = prepare(py)?;
            _ = sender.send(Ok(value));
            if let Err(error) = work(py) {
                log::error!("a thread that serves asyncio has stopped: {error:?}");
            }
            Ok(())
        });
        _ = outcome.map_err(|error| sender.send(Err(error)));
    };
    let failed = |why| Error::other(format!("cannot start a thread for asyncio: {why}"));
    spawn(Box::new(body)).map_err(|error| failed(error.to_string()))?;
    (py.detach(move || receiver.recv())).map_err(|_| failed("it panicked".to_owned()))?
}
