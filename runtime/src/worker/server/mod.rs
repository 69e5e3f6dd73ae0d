//! The worker's side: starting Python, and running jobs until the host has no more.

#[cfg_attr(unix, path = "os/unix.rs")]
#[cfg_attr(windows, path = "os/windows.rs")]
mod os;

use std::ffi::OsStr;
use std::io::{self, BufReader, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::job::AnyJob;
use super::message::{self, FIRST_NUMBER, Failed, LEAST_LIMIT, Message, Start, code};
use super::{Failure, VARIABLE, identity};
use crate::api::embedded::globals;
use crate::error::failure::{RemoteException, Traceback};
use crate::error::{Error, ErrorKind, Result};
use crate::interpreter::trampoline::panic_message;
use crate::object::{Object, Python};

static IS_SERVING: AtomicBool = AtomicBool::new(false);
/// Whether a job is running, or Python is starting.
static IS_BUSY: AtomicBool = AtomicBool::new(true);

/// Whether this process was started as a worker, even if it has not called `serve`.
pub fn is_worker() -> bool {
    IS_SERVING.load(Relaxed) || std::env::var_os(VARIABLE).is_some()
}

/// Exiting takes Python's own last steps, as in any program that started it.
pub fn run(address: &OsStr, jobs: &[&dyn AnyJob]) -> ! {
    use io::ErrorKind::{BrokenPipe, ConnectionReset, UnexpectedEof};
    IS_SERVING.store(true, Relaxed);
    let outcome = converse(address, jobs);
    IS_BUSY.store(false, Relaxed);
    match outcome {
        Err(error) if !matches!(error.kind(), BrokenPipe | ConnectionReset | UnexpectedEof) => {
            let problem = format!("a worker cannot use the channel that {VARIABLE} names: {error}");
            _ = writeln!(io::stderr(), "python-capi: {problem}");
            process::exit(1)
        }
        _ => process::exit(0),
    }
}

fn converse(address: &OsStr, jobs: &[&dyn AnyJob]) -> io::Result<()> {
    // The channel is never closed here, so that the host sees its end only when the process ends.
    let mut channel = os::take_channel(address)?;
    let mut requests = BufReader::new(channel);
    let greeting = format!("{}{}", message::VERSION, identity::own());
    Message::new(greeting.as_bytes()).send(&mut channel, FIRST_NUMBER, code::GREETING)?;

    let mut number = FIRST_NUMBER + 1;
    let (_, settings) = message::receive(&mut requests, number, LEAST_LIMIT)?;
    let settings: Start = message::decode(&settings).map_err(|why| message::malformed(&why))?;
    let limit = settings.message_limit;
    let mut outcome = start(settings, jobs).map_err(|error| describe(None, &error));
    loop {
        let (code, mut answer) = match outcome {
            Ok(value) => (code::VALUE, value),
            Err(failure) => (code::FAILED, encode_failure(failure)?),
        };
        IS_BUSY.store(false, Relaxed);
        answer.send(&mut channel, number, code)?;
        drop(answer);

        number = number.wrapping_add(1);
        let (index, argument) = message::receive(&mut requests, number, limit)?;
        // The only other request is `EXIT`.
        let Some(job) = jobs.get(index as usize) else {
            return Ok(());
        };
        IS_BUSY.store(true, Relaxed);
        outcome = run_job(*job, argument).and_then(|result| match result.check_size(limit) {
            Ok(()) => Ok(result),
            Err(why) => Err(job.id().cannot_cross("result", why)),
        });
    }
}

/// Starts Python, and gives the list of jobs.
fn start(settings: Start, jobs: &[&dyn AnyJob]) -> Result<Message> {
    let ids = Vec::from_iter(jobs.iter().map(|job| job.id().clone()));
    for (index, id) in ids.iter().enumerate() {
        if ids[..index].iter().any(|it| it.name == id.name && it != id) {
            let fault = format!("`serve` lists two jobs called {:?}; rename one", id.name);
            return Err(Error::other(fault));
        }
    }
    os::prepare(&settings)?;
    settings.python.start()?;
    Python::attach(|py| {
        let arguments = (VARIABLE, settings.crash_log.as_deref(), settings.is_test);
        helper(py, "prepare")?.call(arguments).map(drop)
    })?;
    message::encode(&ids).map_err(Error::other)
}

fn helper<'py>(py: Python<'py>, name: &str) -> Result<Object<'py>> {
    globals!(py, "server")?.get_item(name)
}

fn run_job(job: &dyn AnyJob, argument: Vec<u8>) -> Result<Message, Failure> {
    let worker = process::id();
    let attached = |py: Python<'_>| {
        let outcome = catch_unwind(AssertUnwindSafe(|| job.call(py, argument)));
        let outcome = outcome.unwrap_or_else(|panic| Err(Error::other(panic_message(panic))));
        if process::id() != worker {
            end_fork(py, outcome.err());
        }
        Ok(outcome.map_err(|error| describe(Some(py), &error)))
    };
    Python::attach(attached).unwrap_or_else(|error| Err(describe(None, &error)))
}

/// The child of a fork that returns from the job has no host. It ends as a script would.
fn end_fork(py: Python<'_>, error: Option<Error>) -> ! {
    let status_after = |error: Error| helper(py, "exit_status")?.call((error.value(py)?,));
    let status = error.map(|error| status_after(error)?.extract());
    process::exit(status.map_or(0, |status| status.unwrap_or(1)))
}

fn describe(py: Option<Python<'_>>, error: &Error) -> Failure {
    if let Some(failure) = error.downcast_ref::<Failure>() {
        return failure.clone();
    }
    let (Some(py), ErrorKind::Exception) = (py, error.kind()) else {
        return Failure::new(error.kind(), format!("{error:?}"));
    };
    let summary = error.to_string();
    let (class_name, message) = summary.split_once(": ").unwrap_or((&summary, ""));
    let classes = || helper(py, "builtin_classes")?.call((error.value(py)?,));
    let exception = RemoteException {
        class_name: class_name.to_owned(),
        message: message.to_owned(),
        builtin_classes: classes().and_then(|it| it.extract()).unwrap_or_default(),
    };
    Failure {
        exception: Some(Box::new(exception)),
        traceback: Some(Traceback(error.traceback(py))),
        ..Failure::new(ErrorKind::Exception, summary)
    }
}

/// Its texts are shortened until they fit any pool's limit.
fn encode_failure(mut failure: Failure) -> io::Result<Message> {
    shorten(&mut failure.summary);
    if let Some(exception) = &mut failure.exception {
        shorten(&mut exception.message);
    }
    if let Some(Traceback(text)) = &mut failure.traceback {
        shorten(text);
    }
    message::encode(&Failed(failure)).map_err(io::Error::other)
}

fn shorten(text: &mut String) {
    let longest = LEAST_LIMIT / 4;
    if text.len() > longest {
        let end = (0..=longest).rfind(|&end| text.is_char_boundary(end));
        let end = end.unwrap_or(0);
        text.replace_range(end.., &format!("… and {} more bytes", text.len() - end));
    }
}
