//! The bodies that are no argument or result.
//!
//! The public types among them are described again here, so that serde is no part of their API.

use std::ffi::OsString;
use std::process::ExitStatus;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::error::ErrorKind;
use crate::error::failure::{Failure, RemoteException, Traceback};
use crate::interpreter::PythonBuilder;
use crate::interpreter::start::Settings;
use crate::library::Finder;

/// What a new worker is told.
#[derive(Clone, Serialize, Deserialize)]
pub struct Start {
    #[serde(with = "PythonBuilderFields")]
    pub python: PythonBuilder,
    pub memory_limit: Option<u64>,
    pub message_limit: usize,
    pub grace_period: Duration,
    /// The host's descriptors that it has inherited, on Unix.
    pub inherited: Vec<i32>,
    /// The file for `faulthandler`.
    pub crash_log: Option<OsString>,
    /// Standard output was closed to a test harness's banner, so jobs print to standard error.
    pub is_test: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Failed(#[serde(with = "FailureFields")] pub Failure);

#[derive(Serialize, Deserialize)]
#[serde(remote = "PythonBuilder")]
struct PythonBuilderFields {
    #[serde(with = "FinderFields")]
    finder: Finder,
    python: Option<OsString>,
    settings: Settings,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Finder")]
struct FinderFields {
    python: Option<OsString>,
    min_version: Option<(u8, u8)>,
    max_version: Option<(u8, u8)>,
    free_threaded: Option<bool>,
    local_venv: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Failure")]
struct FailureFields {
    #[serde(with = "ErrorKindVariants")]
    kind: ErrorKind,
    summary: String,
    exception: Option<Box<RemoteException>>,
    traceback: Option<Traceback>,
    /// Only the host sees a worker end.
    #[serde(skip)]
    #[allow(dead_code, reason = "it is never serialised")]
    status: Option<ExitStatus>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "ErrorKind")]
enum ErrorKindVariants {
    NotFound,
    AlreadyLoaded,
    Start,
    Finalized,
    MissingSymbol,
    Unsupported,
    Environment,
    Exception,
    Other,
    Crashed,
    TimedOut,
}
