//! Runs a plugin's code with its output captured, and with a time limit.

use std::time::{Duration, Instant};

use python_capi::future::Task;
use python_capi::{Error, Interrupt, Object, Python, Result};
use tokio::time::timeout;

/// How long a plugin that caught the interruption has to tidy up, before the next one.
const GRACE: Duration = Duration::from_millis(500);
/// How long the editor waits for an interrupted task, before it goes on without it.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

pub struct Report {
    pub outcome: Result<()>,
    pub timed_out: bool,
    /// What was written to `sys.stdout` and `sys.stderr`.
    pub output: String,
}

/// If `job` gives an awaitable, that is run too, within the same limit.
pub fn run<'py>(
    py: Python<'py>,
    limit: Duration,
    job: impl FnOnce() -> Result<Object<'py>>,
) -> Result<Report> {
    let (sys, captured) = (
        py.import("sys")?,
        py.import("io")?.call_method("StringIO", ())?,
    );
    let (stdout, stderr) = (sys.getattr("stdout")?, sys.getattr("stderr")?);
    // A call that is blocked in C ends first.
    let interrupt = Interrupt::repeating(GRACE);
    interrupt.trigger_after(limit)?;
    sys.setattr("stdout", &captured)?;
    sys.setattr("stderr", &captured)?;
    let start = Instant::now();
    let result = interrupt.watch(py, job);
    let timed_out = interrupt.is_triggered();
    let (outcome, timed_out) = match result.and_then(task_of) {
        Ok(Some(task)) => py.detach(|| await_within(limit.saturating_sub(start.elapsed()), task)),
        outcome => (outcome.map(drop), timed_out),
    };
    sys.setattr("stdout", stdout)?;
    sys.setattr("stderr", stderr)?;
    let output = captured.call_method("getvalue", ())?;
    // A lone surrogate, as in an undecodable file name, is no Rust text.
    let output = output.call_method("encode", ("utf-8", "backslashreplace"))?;
    let output = String::from_utf8_lossy(output.as_bytes()?).into_owned();
    Ok(Report {
        outcome,
        timed_out,
        output,
    })
}

/// Starts `result` as a task, if it is awaitable.
fn task_of(result: Object<'_>) -> Result<Option<Task>> {
    let is_awaitable = result.get_type()?.hasattr("__await__")?;
    is_awaitable.then(|| result.into_future()).transpose()
}

/// Cancels `task` after `limit`, and interrupts it if it spins.
fn await_within(limit: Duration, mut task: Task) -> (Result<()>, bool) {
    let supervise = async {
        if let Ok(outcome) = timeout(limit, &mut task).await {
            return (outcome.map(drop), false);
        }
        task.interrupt();
        // Its `finally` and `with` blocks end before the editor uses the document again.
        let outcome = timeout(LONGEST_WAIT, task).await.map_err(Error::other);
        (outcome.and_then(|outcome| outcome.map(drop)), true)
    };
    match tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
    {
        Ok(runtime) => runtime.block_on(supervise),
        Err(error) => (Err(error.into()), false),
    }
}
