//! Chooses the process's Python.

#[cfg(feature = "environment")]
pub(crate) mod base;
mod joining;
mod listing;
mod report;

use std::ffi::{OsStr, OsString};

use super::candidate::Candidate;
use super::choice::{Choice, Limits, NEWEST};
use super::error::LoadError;
use super::files::variable;
use super::loaded::Library;
use super::origin::Origin;
use super::search::version_file::VersionFile;
use super::search::{self, Search};
use super::version::Series;
use super::{host, interposer, os, process_lock};
use report::{explain, not_found, unusable_environment};

/// Finds a Python within limits that the program sets, or lists those that there are.
///
/// The order is that of [`Origin`]. If the program's choice, `PYTHON_CAPI_PYTHON`, the active
/// environment or `.python-version` fails, that is an error. Any other candidate that fails is logged, and the next is tried.
///
/// ```
/// let library = python_capi::Finder::new().min_version(3, 7).find()?;
/// println!("Python {} from {}", library.version(), library.origin());
/// # Ok::<(), python_capi::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Finder {
    pub(crate) python: Option<OsString>,
    pub(crate) min_version: Option<Series>,
    pub(crate) max_version: Option<Series>,
    pub(crate) free_threaded: Option<bool>,
    pub(crate) local_venv: bool,
}

/// The places to try, what a Python there must be, and the choice, if any, that led to both.
struct Plan {
    search: Search,
    limits: Limits,
    chosen: Option<Chosen>,
}

/// A choice, and who made it.
struct Chosen {
    origin: Origin,
    choice: Choice,
    /// Such as `PYTHON_CAPI_PYTHON "3.12"`.
    description: String,
}

impl Finder {
    /// A finder that takes any CPython from 3.7 on.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses an executable, an environment's folder, a libpython file, a command such as
    /// `python3.12`, a version such as `3`, `3.12` or `3.14t`, or a range such as `>=3.10,<3.14`.
    /// This overrides `PYTHON_CAPI_PYTHON`.
    pub fn python(self, choice: impl AsRef<OsStr>) -> Self {
        Self {
            python: Some(choice.as_ref().to_owned()),
            ..self
        }
    }

    /// Rejects versions before `major.minor`.
    pub fn min_version(self, major: u8, minor: u8) -> Self {
        Self {
            min_version: Some((major, minor)),
            ..self
        }
    }

    /// Rejects versions after the `major.minor` series.
    pub fn max_version(self, major: u8, minor: u8) -> Self {
        Self {
            max_version: Some((major, minor)),
            ..self
        }
    }

    /// Takes only free-threaded builds, or only those with the GIL. By default either will do.
    pub fn free_threaded(self, free_threaded: bool) -> Self {
        Self {
            free_threaded: Some(free_threaded),
            ..self
        }
    }

    /// Also looks for `.venv` and `.python-version` in and above the working folder. This is off by
    /// default, since it runs the code of whoever can write there.
    pub fn local_venv(self, local_venv: bool) -> Self {
        Self { local_venv, ..self }
    }

    /// The process's Python, which is found and opened first if there is none yet.
    pub(crate) fn load(&self) -> Result<Library, LoadError> {
        if let Some(library) = Library::current() {
            return self.check_loaded(library);
        }
        let mut rejected = Vec::new();
        os::keep_this_code_loaded();
        let found = {
            let _lock = process_lock::acquire()?;
            match Library::current() {
                Some(library) => self.check_loaded(library),
                None => {
                    host::find().map_or_else(|| self.search(&mut rejected), |host| self.join(host))
                }
            }
        };
        // A logger may use Python, so it is called only once the lock is released.
        for candidate in &rejected {
            log::info!("skipped {}", explain(candidate));
        }
        found.inspect(|library| {
            let (version, path) = (library.version(), library.path().display());
            log::debug!(
                "using Python {version} at {path}, from {}",
                library.origin()
            );
        })
    }

    fn limits(&self) -> Limits {
        let range = self.min_version.unwrap_or((0, 0))..=self.max_version.unwrap_or(NEWEST);
        interposer::narrow(Limits {
            series: range,
            free_threaded: self.free_threaded,
            wanted: None,
        })
    }

    fn chosen(&self) -> Option<Chosen> {
        let given = |origin, who: &str, text: &OsStr| Chosen {
            origin,
            choice: Choice::parse(text),
            description: format!("{who} \"{}\"", text.display()),
        };
        if let Some(text) = &self.python {
            return Some(given(Origin::Program, "the program's choice", text));
        }
        if let Some(text) = variable("PYTHON_CAPI_PYTHON") {
            return Some(given(Origin::Variable, "PYTHON_CAPI_PYTHON", &text));
        }
        // An environment has the project's packages, so it comes before the project's version.
        if !self.local_venv || search::has_active_environment() {
            return None;
        }
        VersionFile::nearest().map(|file| Chosen {
            origin: Origin::VersionFile,
            choice: file.choice(),
            description: format!("\"{}\" in {}", file.entry, file.path.display()),
        })
    }

    fn plan(&self) -> Plan {
        let chosen = self.chosen();
        let (mut search, mut limits) = (Search::new(self.local_venv), self.limits());
        match chosen.as_ref().map(|it| (it.origin, &it.choice)) {
            None => search.everywhere(None),
            Some((origin, Choice::Path(path))) => search.only(origin, path.clone()),
            Some((origin, Choice::Command(name))) => {
                if let Some(path) = search::path::first(name) {
                    search.only(origin, path);
                }
            }
            Some((origin, Choice::Version(wanted))) => {
                limits.wanted = Some(wanted.clone());
                search.everywhere(Some(origin));
            }
            Some((_, Choice::Unknown(_))) => {}
        }
        Plan {
            search,
            limits,
            chosen,
        }
    }

    fn search(&self, rejected: &mut Vec<Candidate>) -> Result<Library, LoadError> {
        let mut plan = self.plan();
        for mut candidate in &mut plan.search {
            match candidate.load(&plan.limits) {
                Ok(library) => return Ok(library),
                Err(rejection) => candidate.reject(rejection, &plan.limits),
            }
            if let Some(origin) = candidate.required_by(&plan.limits) {
                return Err(unusable_environment(origin, &candidate));
            }
            rejected.push(candidate);
        }
        Err(not_found(&plan, rejected))
    }
}
