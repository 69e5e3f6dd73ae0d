//! Coroutines that are written in Rust.

use std::thread;
use std::time::Duration;

use python_capi::future::Task;
use python_capi::{Error, Handle, Object, Python, Result};
use tokio::sync::oneshot;

fn start(function: &Handle) -> Result<Task> {
    Python::attach(|py| function.bind(py).call(())?.into_future())
}

/// Awaits `function()` as a task.
#[python_capi::function]
async fn call(function: Handle) -> Result<Handle> {
    start(&function)?.await
}

/// Starts both as tasks, and awaits their results.
#[python_capi::function]
async fn call_both(first: Handle, second: Handle) -> Result<(Handle, Handle)> {
    let (first, second) = (start(&first)?, start(&second)?);
    Ok((first.await?, second.await?))
}

/// Waits for a Rust thread that sleeps.
#[python_capi::function]
async fn sleep(seconds: f64) -> Result<()> {
    let time = Duration::try_from_secs_f64(seconds).map_err(Error::other)?;
    let (sender, receiver) = oneshot::channel();
    thread::spawn(move || {
        thread::sleep(time);
        sender.send(())
    });
    receiver.await.map_err(Error::other)
}

pub fn add_to(module: &Object<'_>) -> Result<()> {
    module.add::<call>()?;
    module.add::<call_both>()?;
    module.add::<sleep>()
}
