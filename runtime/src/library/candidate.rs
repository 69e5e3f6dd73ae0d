//! One place where a Python may be, and what was learnt there.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};

use super::choice::Limits;
use super::files::{name_of, resolved, variable};
use super::installation;
use super::loaded::{Environment, Library};
use super::origin::Origin;
use super::probe::Opened;
use super::rejection::Rejection;
use super::version::{Build, Version};
use super::{binary, query, static_python};

/// A Python that [`Finder::candidates`](crate::Finder::candidates) came across, usable or not.
///
/// ```
/// for candidate in python_capi::Finder::new().candidates() {
///     let state = candidate.problem().unwrap_or("usable");
///     println!("{}: {state}", candidate.path().display());
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Candidate {
    pub(super) origin: Origin,
    pub(super) path: PathBuf,
    /// What makes it the user's active environment, if it is that.
    pub(super) active: Option<Origin>,
    pub(super) environment: Environment,
    pub(super) library: Option<PathBuf>,
    /// Whether `library` is its executable, for want of a shared library.
    pub(super) is_static: bool,
    pub(super) build: Option<Build>,
    pub(super) version: Option<Version>,
    pub(super) rejection: Option<Rejection>,
    pub(super) chosen: bool,
}

impl Candidate {
    /// What led to it.
    pub fn origin(&self) -> Origin {
        self.origin
    }

    /// What was looked at: an executable, a shim, a folder or a library.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What `sys.executable` would be.
    pub fn executable(&self) -> Option<&Path> {
        self.environment.executable.as_deref()
    }

    /// Its shared library, or its executable if that [stands in for one](crate::manual::static_python).
    pub fn library(&self) -> Option<&Path> {
        self.library.as_deref()
    }

    /// Its version, if it is a CPython 3 that runs.
    pub fn version(&self) -> Option<Version> {
        self.version
    }

    /// Its version and flavour as wheels spell them: `cp312`, `cp314t`.
    pub fn tag(&self) -> Option<String> {
        self.build.map(|build| format!("cp{}", build.without_dot()))
    }

    /// Whether it is the one that [`Finder::find`](crate::Finder::find) would open.
    pub fn is_chosen(&self) -> bool {
        self.chosen
    }

    /// Why it cannot be used. `None` if it can.
    pub fn problem(&self) -> Option<&str> {
        Some(&self.rejection.as_ref()?.reason)
    }

    /// What the user can do about its [`problem`](Self::problem).
    pub fn remedy(&self) -> Option<&str> {
        self.rejection.as_ref()?.remedy.as_deref()
    }

    pub(super) fn at(origin: Origin, path: PathBuf) -> Self {
        Self {
            origin,
            path,
            active: None,
            environment: Environment::default(),
            library: None,
            is_static: false,
            build: None,
            version: None,
            rejection: None,
            chosen: false,
        }
    }

    pub(super) fn of(library: &Library) -> Self {
        let mut candidate = Self::at(library.origin(), library.path().to_owned());
        candidate.environment.executable = library.executable().map(Path::to_owned);
        candidate.library = Some(library.path().to_owned());
        (candidate.build, candidate.version) = (Some(library.build), Some(library.version()));
        candidate
    }

    /// Records why this candidate cannot be used.
    pub(super) fn reject(&mut self, mut rejection: Rejection, limits: &Limits) {
        let required_by = self.required_by(limits);
        let remedy = rejection
            .remedy
            .get_or_insert_with(|| limits.choose_another());
        remedy.push_str(match required_by {
            Some(Origin::LocalVenv) => "; no other is searched for until you remove this .venv",
            Some(_) => "; no other is searched for until you deactivate this environment",
            None => "",
        });
        self.rejection = Some(rejection);
    }

    /// What forbids a search to go past this candidate, once it has been examined: it is the active
    /// environment, and no other version was chosen.
    pub(super) fn required_by(&self, limits: &Limits) -> Option<Origin> {
        let is_other = |build| limits.wants_other_than(build, self.version);
        self.active.filter(|_| !self.build.is_some_and(is_other))
    }

    /// Learns which interpreter this is, from its files if they tell, and gives the places where
    /// its library may be. A candidate that is itself a library is identified later, by `open`.
    pub(super) fn identify(&mut self, limits: &Limits) -> Result<Vec<PathBuf>, Rejection> {
        let file = installation::resolve_stub(match self.path.is_dir() {
            true => installation::executable_in(&self.path)?,
            false => self.path.clone(),
        })?;
        if !file.is_file() {
            return Err(Rejection::missing(&file));
        }
        let real = resolved(&file);
        if name_of(&real).starts_with("pypy") || name_of(&real).starts_with("libpypy") {
            return Err(Rejection::not_cpython("PyPy"));
        }
        if installation::is_library(&file) {
            return Ok(vec![file]);
        }
        let installation = match installation::read(&file) {
            Some(installation) => installation,
            None => {
                // Running a shim is slow, and its name may already rule it out.
                if let Some(named) = Build::of_program(name_of(&file)) {
                    limits.check_series(named.series)?;
                }
                let (installation, version) = query::ask(&file)?;
                self.version = Some(version);
                installation
            }
        };
        self.build = Some(installation.build);
        self.environment = Environment {
            executable: Some(installation.executable),
            wrapper: installation.wrapper,
        };
        self.library = first_file(&installation.libraries);
        limits.check_build(installation.build)?;
        Ok(installation.libraries)
    }

    /// Identifies this candidate, and gives the path of its library.
    pub(super) fn locate(&mut self, limits: &Limits) -> Result<PathBuf, Rejection> {
        let mut tried = self.identify(limits)?;
        binary::check_program(self.executable())?;
        if let (None, None, Some(executable)) = (&self.library, self.version, self.executable())
            && let Ok((installation, version)) = query::ask(executable)
        {
            // Python may have been built with its library in another folder.
            (tried, self.version) = (installation.libraries, Some(version));
        }
        self.library = first_file(&tried);
        if let Some(library) = &self.library {
            return binary::check(library).map(|()| library.clone());
        }
        let (Some(build), Some(own)) = (self.build, self.executable()) else {
            return Err(Rejection::missing(&self.path));
        };
        // `sys.executable` may be a wrapper. Then the real one is in the installation that was searched.
        let wrapped = tried.first().filter(|_| installation::read(own).is_none());
        let real = wrapped.and_then(|library| installation::executable_beside(library, build));
        let executable = resolved(real.as_deref().filter(|it| it.is_file()).unwrap_or(own));
        static_python::check(&executable, build, &tried)?;
        // An executable is never closed again, so it must be known to run and to suit.
        let version = self
            .version
            .map_or_else(|| Ok(query::ask(&executable)?.1), Ok)?;
        limits.check_micro(version)?;
        (self.library, self.is_static) = (Some(executable.clone()), true);
        Ok(executable)
    }

    /// Opens this candidate's library, and makes it the process's Python.
    pub(super) fn load(&mut self, limits: &Limits) -> Result<Library, Rejection> {
        let library = self.locate(limits)?;
        let opened = self.open(&library, limits)?;
        opened.accept(self.environment.clone(), self.origin)
    }

    /// Opens `library`, and checks it against the executable and the limits.
    pub(super) fn open(&mut self, library: &Path, limits: &Limits) -> Result<Opened, Rejection> {
        let opened = match self.build.filter(|_| self.is_static) {
            Some(build) => Opened::open_executable(library, build)?,
            None => Opened::open(library)?,
        };
        match self.check(&opened, limits) {
            Ok(()) => Ok(opened),
            Err(rejection) => {
                opened.discard();
                Err(rejection)
            }
        }
    }

    fn check(&mut self, opened: &Opened, limits: &Limits) -> Result<(), Rejection> {
        let (path, version, build) = (&opened.path, opened.version, opened.build);
        if let Some(expected) = self.build
            && (expected != build || self.version.is_some_and(|own| own != version))
        {
            return Err(Rejection::damaged(format!(
                "its executable is Python {expected}, but {} is of another build: {build} ({version})",
                path.display()
            )));
        }
        (self.build, self.version) = (Some(build), Some(version));
        self.library = Some(path.clone());
        limits.check_build(build)?;
        limits.check_micro(version)?;
        if self.environment.executable.is_none() {
            self.environment.executable = installation::executable_beside(path, build);
        }
        if self.environment.executable.is_some() {
            return Ok(());
        }
        if variable("PYTHONHOME").is_none() {
            return Err(Rejection::new(
                format!("no standard library was found beside {}", path.display()),
                "name its executable instead, or set PYTHONHOME to its installation",
            ));
        }
        self.environment.executable =
            Some(path.with_file_name(format!("python{build}{EXE_SUFFIX}")));
        Ok(())
    }
}

fn first_file(paths: &[PathBuf]) -> Option<PathBuf> {
    paths.iter().find(|path| path.is_file()).cloned()
}
