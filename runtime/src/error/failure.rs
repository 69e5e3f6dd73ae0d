//! An error from another process. It holds only text, so the host needs no Python to show it.

use std::fmt;
use std::process::ExitStatus;

use super::exception::instantiate;
use super::{Error, ErrorKind, Result};
use crate::capi::{CApi, plain};
use crate::object::{Object, Python};

/// The details of an [`Error`] from a [`Pool`](crate::worker::Pool).
///
/// ```
/// use python_capi::worker::{self, Failure, Job, Pool};
///
/// static RUN: Job<String, ()> = Job::new("run", |py, code| py.run(&code));
///
/// worker::serve(&[&RUN]);
/// let error = Pool::builder().size(1).build()?.run(&RUN, "int('x')".to_owned()).unwrap_err();
/// let failure: &Failure = error.downcast_ref().unwrap();
/// assert_eq!(failure.class_name(), Some("ValueError"));
/// assert!(failure.traceback().unwrap().starts_with("Traceback"));
/// # Ok::<(), python_capi::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Failure {
    pub(crate) kind: ErrorKind,
    /// What `Display` shows.
    pub(crate) summary: String,
    pub(crate) exception: Option<Box<RemoteException>>,
    pub(crate) traceback: Option<Traceback>,
    pub(crate) status: Option<ExitStatus>,
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct RemoteException {
    pub class_name: String,
    pub message: String,
    /// The names of the built-in classes that it is an instance of, the nearest first.
    pub builtin_classes: Vec<String>,
}

/// A failure's `source`, so that whatever prints an error's causes prints this.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Traceback(pub String);

impl Failure {
    pub(crate) fn new(kind: ErrorKind, summary: impl Into<String>) -> Self {
        Self {
            kind,
            summary: summary.into(),
            exception: None,
            traceback: None,
            status: None,
        }
    }

    pub(super) fn of(error: &Error) -> Option<&Self> {
        error.unwrapped().downcast_ref()
    }

    /// The name of the exception's class, if Python raised one.
    pub fn class_name(&self) -> Option<&str> {
        Some(&self.exception.as_ref()?.class_name)
    }

    /// The exception's `str()`, if Python raised one.
    pub fn message(&self) -> Option<&str> {
        Some(&self.exception.as_ref()?.message)
    }

    /// The exception's traceback, or after a crash what `faulthandler` wrote.
    pub fn traceback(&self) -> Option<&str> {
        Some(&self.traceback.as_ref()?.0)
    }

    /// The signal or status with which the worker ended, unless the pool killed it.
    pub fn status(&self) -> Option<ExitStatus> {
        self.status
    }

    /// An exception of the nearest built-in class that takes a message. It is never one that
    /// `except Exception` misses, since a job's `SystemExit` must not end the host.
    pub(super) fn to_exception<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let base = CApi::PyExc_Exception(py)?;
        let as_builtin = |exception: &RemoteException, name: &String| {
            let class = plain::module_member(py, "builtins", name).ok()?;
            let is_exception = CApi::PyObject_IsSubclass(py, &class, &base).ok()?;
            let text = match *name == exception.class_name {
                true => &exception.message,
                false => &self.summary,
            };
            is_exception.then(|| instantiate(&class, text).ok())?
        };
        if let (ErrorKind::Exception, Some(exception)) = (self.kind, &self.exception)
            && let mut names = exception.builtin_classes.iter()
            && let Some(made) = names.find_map(|name| as_builtin(exception, name))
        {
            return Ok(made);
        }
        let class = match self.kind {
            ErrorKind::TimedOut => CApi::PyExc_TimeoutError(py)?,
            _ => CApi::PyExc_RuntimeError(py)?,
        };
        instantiate(&class, &self.summary)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.summary)
    }
}

impl std::error::Error for Failure {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.traceback.as_ref()?)
    }
}

impl fmt::Display for Traceback {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.trim_end())
    }
}

impl std::error::Error for Traceback {}
