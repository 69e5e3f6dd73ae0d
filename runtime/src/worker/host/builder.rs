//! The options of a pool.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::program::Program;
use super::request::Request;
use super::scheduler::Scheduler;
use super::{Pool, detached};
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::interpreter::PythonBuilder;
use crate::library::{Finder, Library};
use crate::object::Python;
use crate::worker::job::Untyped;
use crate::worker::message::{GREATEST_LIMIT, Start};
use crate::worker::{Failure, Job, server};

/// Options for a [`Pool`].
///
/// ```no_run
/// # use std::time::Duration;
/// let pool = python_capi::worker::Pool::builder()
///     .python("/srv/app/venv")
///     .timeout(Duration::from_secs(3))
///     .memory_limit(2 << 30)
///     .build()?;
/// # Ok::<(), python_capi::Error>(())
/// ```
#[derive(Clone, Default)]
#[must_use = "nothing happens until `build`"]
pub struct PoolBuilder {
    size: Option<usize>,
    python: Option<OsString>,
    python_builder: Option<PythonBuilder>,
    setup: Option<Result<Request, Failure>>,
    timeout: Option<Duration>,
    start_timeout: Option<Duration>,
    grace_period: Option<Duration>,
    memory_limit: Option<u64>,
    message_limit: Option<usize>,
    max_jobs: Option<u64>,
    executable: Option<PathBuf>,
    variables: Vec<(OsString, OsString)>,
}

/// The options, checked and with their defaults.
pub struct Plan {
    pub size: usize,
    pub program: Program,
    pub settings: Start,
    pub setup: Option<Request>,
    pub start_timeout: Duration,
    pub max_jobs: u64,
}

impl PoolBuilder {
    /// How many workers there are. The default is the number of cores.
    pub fn size(mut self, workers: usize) -> Self {
        self.size = Some(workers);
        self
    }

    /// Chooses the workers' Python, as [`PythonBuilder::python`] does. By default it is the one
    /// that the host has used, or if there is none, the one that the usual search finds.
    pub fn python(mut self, choice: impl AsRef<OsStr>) -> Self {
        self.python = Some(choice.as_ref().to_owned());
        self
    }

    /// Has each worker find and start its Python with these options. If they name no Python and have no
    /// finder, the default of [`Self::python`] holds. That method overrides their choice.
    pub fn python_builder(mut self, builder: PythonBuilder) -> Self {
        self.python_builder = Some(builder);
        self
    }

    /// A job that each new worker runs first. If it fails, that worker has failed to start.
    pub fn setup<I, O>(mut self, job: &Job<I, O>, input: I) -> Self
    where
        I: Serialize + DeserializeOwned,
        O: Serialize + DeserializeOwned,
    {
        self.setup = Some(Request::new(job.id(), input, Duration::MAX));
        self
    }

    /// How long a job may take, from when a worker is ready for it. By default there is no limit.
    /// [`Pool::with_timeout`] overrides it.
    pub fn timeout(mut self, limit: Duration) -> Self {
        self.timeout = Some(limit);
        self
    }

    /// How long a worker may take to start, with its set-up job. The default is a minute.
    pub fn start_timeout(mut self, limit: Duration) -> Self {
        self.start_timeout = Some(limit);
        self
    }

    /// How long a worker has to exit, before it is killed. The default is five seconds.
    pub fn grace_period(mut self, limit: Duration) -> Self {
        self.grace_period = Some(limit);
        self
    }

    /// How many bytes each worker may allocate, Python's own included. By default there is no limit.
    pub fn memory_limit(mut self, bytes: u64) -> Self {
        self.memory_limit = Some(bytes);
        self
    }

    /// How many bytes an encoded argument or result may take. The default is 256 MiB, and the most is 4 GiB.
    pub fn message_limit(mut self, bytes: usize) -> Self {
        self.message_limit = Some(bytes);
        self
    }

    /// How many jobs a worker runs, apart from its set-up, before it is replaced. By default there is no limit.
    pub fn max_jobs(mut self, jobs: u64) -> Self {
        self.max_jobs = Some(jobs);
        self
    }

    /// The path of a program whose `main` calls [`serve`](crate::worker::serve), to run in place of
    /// this one. A `cdylib` needs such a helper.
    pub fn executable(mut self, helper: impl AsRef<Path>) -> Self {
        self.executable = Some(helper.as_ref().to_owned());
        self
    }

    /// Sets an environment variable for the workers, which also have the host's.
    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        let variable = (name.as_ref().to_owned(), value.as_ref().to_owned());
        self.variables.push(variable);
        self
    }

    /// Starts the workers, and returns when all have run the set-up job.
    ///
    /// # Errors
    /// `NotFound` if there is no such Python, and `Start` if a worker fails in another way.
    /// `Unsupported` if this program has not called [`serve`](crate::worker::serve), or is a worker.
    pub fn build(self) -> Result<Pool> {
        if server::is_worker() {
            return Err(Error::unsupported(
                "a worker cannot have a pool of its own; its `main` must call `worker::serve` \
                 first, and its jobs must build none",
            ));
        }
        if self.size == Some(0) || self.max_jobs == Some(0) {
            let fault = "a pool's `size` and `max_jobs` must be at least 1";
            return Err(Error::value_error(fault));
        }
        let program = Program::new(self.executable.as_deref(), self.variables)?;
        let mut python = self.python_builder.unwrap_or_default();
        let has_no_choice = python.python.is_none() && is_default(&python.finder);
        let of_host = || {
            has_no_choice
                .then(hosts_python)?
                .map(PathBuf::into_os_string)
        };
        if let Some(choice) = self.python.or_else(of_host) {
            python = python.python(choice);
        }
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let plan = Plan {
            size: self.size.unwrap_or_else(cores),
            settings: Start {
                python,
                memory_limit: self.memory_limit,
                message_limit: self.message_limit.unwrap_or(256 << 20).min(GREATEST_LIMIT),
                grace_period: self.grace_period.unwrap_or(Duration::from_secs(5)),
                inherited: Vec::new(),
                crash_log: None,
                is_test: program.is_test(),
            },
            program,
            setup: self.setup.transpose().map_err(Error::other)?,
            start_timeout: self.start_timeout.unwrap_or(Duration::from_secs(60)),
            max_jobs: self.max_jobs.unwrap_or(u64::MAX),
        };
        let scheduler = detached(|| Scheduler::start(plan)).map_err(Error::other)?;
        Ok(Pool::new(scheduler, self.timeout.unwrap_or(Duration::MAX)))
    }
}

fn is_default(finder: &Finder) -> bool {
    matches!(
        finder,
        Finder {
            python: None,
            min_version: None,
            max_version: None,
            free_threaded: None,
            local_venv: false
        }
    )
}

/// The executable or the library of the Python that this crate has loaded or joined.
fn hosts_python() -> Option<PathBuf> {
    let library = Library::current()?;
    // If another program started Python, only Python knows its environment.
    let ask = || {
        let path: PathBuf =
            Python::attach(|py| py.import("sys")?.getattr("executable")?.extract()).ok()?;
        // In an application that embeds Python, it may be that application.
        let is_python = path.file_name()?.as_encoded_bytes().starts_with(b"python");
        is_python.then_some(path)
    };
    let wrapper = Some(&*library.wrapper().path).filter(|it| !it.as_os_str().is_empty());
    let known = wrapper.or(library.executable()).map(Path::to_owned);
    let found = known.or_else(|| CApi::Py_IsInitialized().ok()?.then(ask)?);
    Some(found.unwrap_or_else(|| library.path().to_owned()))
}

impl fmt::Debug for PoolBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("PoolBuilder").field("size", &self.size))
            .field("python", &self.python)
            .finish_non_exhaustive()
    }
}
