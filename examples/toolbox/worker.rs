//! A Rust thread that calls Python, and then idles until its next job, as one of a pool does.

use std::sync::{LazyLock, mpsc};

use python_capi::{Error, Handle, Python, Result};

type Job = (Handle, mpsc::Sender<Result<Handle>>);

static JOBS: LazyLock<mpsc::Sender<Job>> = LazyLock::new(|| {
    let (jobs, queue) = mpsc::channel::<Job>();
    std::thread::spawn(move || {
        for (function, reply) in queue {
            _ = reply.send(Python::attach(|py| {
                Ok(function.bind(py).call(())?.unbind())
            }));
        }
    });
    jobs
});

/// Waits for the worker, so call it detached.
pub fn call(function: Handle) -> Result<Handle> {
    let (reply, outcome) = mpsc::channel();
    JOBS.send((function, reply)).map_err(Error::other)?;
    outcome.recv().map_err(Error::other)?
}
