//! A cached venv with the packages that a program or its scripts need.
//!
//! `header` reads what a script asks for, `cache` says where an environment is and whether it is
//! ready, `installer` has uv or pip make one, and `console` runs those programs.

mod cache;
mod console;
mod header;
mod installer;

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fmt;
use std::path::{Path, PathBuf};

use crate::error::{Error, ErrorKind, Result};
use crate::library::base::BaseSearch;
use crate::library::files::absolute;
use crate::library::{Finder, Wanted};
use cache::{Entry, Slot};
use console::{Console, Progress};
use header::Header;
use installer::Installer;

/// Describes a virtual environment, which [`prepare`](Self::prepare) makes once and then finds in a cache.
///
/// ```no_run
/// use python_capi::{Environment, Python};
///
/// let python = Environment::new()
///     .python(">=3.10")
///     .require("numpy>=2")
///     .script("plugin.py")
///     .prepare()?;
/// Python::builder().python(python).start()?;
/// # Ok::<(), python_capi::Error>(())
/// ```
///
/// [The manual](crate::manual::packages) says which Python, installer and index are used.
#[derive(Clone, Debug, Default)]
#[must_use = "nothing happens until `prepare`"]
pub struct Environment {
    finder: Finder,
    base: Option<PathBuf>,
    versions: Vec<Wanted>,
    requirements: Vec<String>,
    scripts: Vec<PathBuf>,
    cache_folder: Option<PathBuf>,
    progress: Progress,
}

impl Environment {
    /// An environment with no packages, of any Python that this program can load.
    pub fn new() -> Self {
        Self::default()
    }

    /// Limits the Python to a version such as `3.12`, or a range such as `>=3.10,<3.14`. Every
    /// call and every script's `requires-python` must be met, also by `PYTHON_CAPI_PYTHON`.
    ///
    /// Any other choice, such as a path, names the Python to make the environment from, as for [`Finder::python`].
    pub fn python(mut self, choice: impl AsRef<OsStr>) -> Self {
        let choice = choice.as_ref();
        match choice.to_str().and_then(Wanted::parse) {
            Some(versions) => self.versions.push(versions),
            None => self.base = Some(choice.into()),
        }
        self
    }

    /// Searches with `finder` for the Python to make the environment from.
    pub fn finder(self, finder: Finder) -> Self {
        Self { finder, ..self }
    }

    /// Adds one requirement, such as `numpy>=2` or `tomli; python_version < "3.11"`.
    pub fn require(mut self, requirement: impl Into<String>) -> Self {
        self.requirements.push(requirement.into());
        self
    }

    /// Adds what the [PEP 723](https://peps.python.org/pep-0723/) header of a script asks for, if it has one.
    pub fn script(mut self, script: impl AsRef<Path>) -> Self {
        self.scripts.push(script.as_ref().to_owned());
        self
    }

    /// Keeps environments in `folder`, and not in the user's cache folder.
    pub fn cache_folder(mut self, folder: impl AsRef<Path>) -> Self {
        self.cache_folder = Some(absolute(&Path::new(".").join(folder)));
        self
    }

    /// Calls `callback` with each line of the installer's output, on the thread that called `prepare`.
    /// By default the lines go to standard error if that is a terminal.
    pub fn on_progress(mut self, callback: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.progress = Progress::to(callback);
        self
    }

    /// Whether `script` has a PEP 723 header, for a program that runs other scripts in the user's own environment.
    ///
    /// # Errors
    /// The file cannot be read, or its header is wrong.
    pub fn has_header(script: impl AsRef<Path>) -> Result<bool> {
        Ok(Header::read(script.as_ref())?.is_some())
    }

    /// Gives the environment's executable, after making the environment if the cache lacks it.
    /// That can take minutes, and runs the installer's and the packages' code. Python is not started.
    ///
    /// # Errors
    /// [`NotFound`](ErrorKind::NotFound) if no Python will do. [`Environment`](ErrorKind::Environment) if a
    /// requirement or a header is wrong, the cache cannot be written, or the installer fails; the message has its output.
    pub fn prepare(&self) -> Result<PathBuf> {
        let (requirements, versions) = self.needs()?;
        let finder = &self.base.iter().fold(self.finder.clone(), Finder::python);
        let search = BaseSearch { finder, versions };
        let key = (&requirements, search.request(), search.chosen_executable());
        let slot = Slot::new(self.cache_folder.as_deref(), key)?;
        if let Some(executable) = slot.find(|entry| entry.is_unchanged(&search)) {
            return Ok(executable);
        }
        let _lock = slot.lock(&self.progress)?;
        // Another program may have made it meanwhile, or its Python may have had an update.
        if let Some(executable) = slot.find(|entry| entry.still_works(&search)) {
            return Ok(executable);
        }
        slot.remove_unfinished();
        let made = self.make(&slot.new_entry()?, &search, &requirements);
        slot.remove_unfinished();
        made
    }

    /// What the program and its scripts ask for, together.
    fn needs(&self) -> Result<(BTreeSet<String>, Option<Wanted>)> {
        let (mut requirements, mut versions) = (BTreeSet::new(), self.versions.clone());
        for text in &self.requirements {
            requirements.insert(requirement(text).map_err(failure)?);
        }
        for script in &self.scripts {
            let header = Header::read(script)?.unwrap_or_default();
            requirements.extend(header.requirements);
            versions.extend(header.versions);
        }
        Ok((requirements, versions.into_iter().reduce(Wanted::and)))
    }

    fn make(
        &self,
        entry: &Entry,
        search: &BaseSearch<'_>,
        requirements: &BTreeSet<String>,
    ) -> Result<PathBuf> {
        let installer = Installer::choose(Console::new(entry.folder(), &self.progress));
        let base = installer.find_or_fetch(search)?;
        installer.create(&base, entry)?;
        let python = search.check(&entry.executable(), None).ok_or_else(|| {
            failure(format!(
                "a venv of {} is not one that this program can load\n\
                 remedy: choose another Python with PYTHON_CAPI_PYTHON",
                base.executable.display()
            ))
        })?;
        if !requirements.is_empty() {
            installer.install(&python, entry, requirements)?;
        }
        entry.mark_ready(&python)?;
        Ok(entry.executable())
    }
}

/// Checks that an installer will take `text` for one requirement. The rest of its syntax is the installer's to judge.
fn requirement(text: &str) -> Result<String, String> {
    let text = text.trim();
    if text.starts_with('-') {
        return Err(format!(
            "the requirement {text:?} is an option; options belong in the settings of uv or pip"
        ));
    }
    if text.is_empty() || text.contains(['\0', '\n', '\r']) {
        return Err(format!(
            "{text:?} is not one requirement, such as \"numpy>=2\""
        ));
    }
    Ok(text.to_owned())
}

fn failure(message: impl Into<String>) -> Error {
    Error::with_kind(ErrorKind::Environment, message)
}

/// The error for a file that cannot be used. `action` is a verb, such as `read`.
fn cannot(action: &str, file: &Path, cause: impl fmt::Display) -> Error {
    failure(format!("cannot {action} {}: {cause}", file.display()))
}
