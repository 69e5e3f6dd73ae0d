//! Runs a plugin's code with its output captured, and with a time limit.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use python_capi::{Interrupt, Python, Result};

/// How long a plugin that caught the interruption has to tidy up, before the next one.
const GRACE: Duration = Duration::from_millis(500);

pub struct Report {
    pub outcome: Result<()>,
    pub timed_out: bool,
    /// What was written to `sys.stdout` and `sys.stderr`.
    pub output: String,
}

pub fn run(py: Python<'_>, limit: Duration, job: impl FnOnce() -> Result<()>) -> Result<Report> {
    let (sys, captured) = (
        py.import("sys")?,
        py.import("io")?.call_method("StringIO", ())?,
    );
    let (stdout, stderr) = (sys.getattr("stdout")?, sys.getattr("stderr")?);
    sys.setattr("stdout", &captured)?;
    sys.setattr("stderr", &captured)?;
    let (outcome, timed_out) = within(py, limit, job);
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

/// Raises `KeyboardInterrupt` in `job` after `limit`. A call that is blocked in C ends first.
fn within(py: Python<'_>, limit: Duration, job: impl FnOnce() -> Result<()>) -> (Result<()>, bool) {
    let (interrupt, (running, finished)) = (Interrupt::new(), mpsc::channel::<()>());
    let watchdog = interrupt.clone();
    thread::spawn(move || {
        let mut wait = limit;
        while finished.recv_timeout(wait) == Err(RecvTimeoutError::Timeout)
            && watchdog.trigger().is_ok()
        {
            wait = GRACE;
        }
    });
    let outcome = interrupt.watch(py, job);
    drop(running);
    (outcome, interrupt.is_triggered())
}
