//! Checks what was asked for against the Python that the process already has.

use std::path::Path;

use super::Finder;
use super::report::already_loaded;
use crate::library::candidate::Candidate;
use crate::library::choice::{Choice, Limits};
use crate::library::error::LoadError;
use crate::library::exports::Exports;
use crate::library::files::resolved;
use crate::library::installation::Identity;
use crate::library::loaded::{Environment, Library};
use crate::library::origin::Origin;
use crate::library::probe::Opened;
use crate::library::rejection::Rejection;
use crate::library::version::Build;
use crate::library::{installation, search};

impl Finder {
    /// Takes the host's Python.
    pub(super) fn join(&self, host: Opened) -> Result<Library, LoadError> {
        let (version, path) = (host.version, host.path.clone());
        match self.accept_host(host) {
            Ok(library) => self.check_loaded(&library),
            Err(rejection) => Err(already_loaded(
                &format!("Python {version}"),
                &path,
                &rejection,
            )),
        }
    }

    fn accept_host(&self, host: Opened) -> Result<Library, Rejection> {
        let environment = self.environment_for(&host)?;
        host.accept(environment, Origin::Process)
    }

    /// A Python that is loaded but not running starts in the first environment that was made from it.
    pub(super) fn environment_for(&self, host: &Opened) -> Result<Environment, Rejection> {
        self.limits().check_build(host.build)?;
        if host.running {
            return Ok(Environment::default());
        }
        let mut plan = self.plan();
        let beside = installation::executable_beside(&host.path, host.build);
        for mut candidate in &mut plan.search {
            let Err(rejection) = is_from(&mut candidate, &plan.limits, host.build, &host.path)
            else {
                let mut environment = candidate.environment;
                environment.executable = environment.executable.or(beside);
                return Ok(environment);
            };
            if let Some(origin) = candidate.required_by(&plan.limits) {
                return Err(Rejection::unusable(format!(
                    "the environment {} ({origin}) cannot be used with it: {}",
                    candidate.path.display(),
                    rejection.reason
                )));
            }
        }
        if let Some(chosen) = plan.chosen {
            let choice = chosen.description;
            return Err(Rejection::unusable(format!("{choice} is not that one")));
        }
        Ok(Environment {
            executable: beside,
            ..Environment::default()
        })
    }

    /// Checks that the process's Python is one that this finder could have chosen.
    pub(super) fn check_loaded(&self, library: &Library) -> Result<Library, LoadError> {
        match self.check(library) {
            Ok(()) => Ok(library.clone()),
            Err(rejection) => Err(already_loaded(
                &library.describe(),
                library.path(),
                &rejection,
            )),
        }
    }

    fn check(&self, library: &Library) -> Result<(), Rejection> {
        let mut limits = self.limits();
        let path = match self.python.as_deref().map(Choice::parse) {
            Some(Choice::Path(path)) => Some(path),
            Some(Choice::Command(name)) => Some(
                search::path::first(&name)
                    .ok_or_else(|| Rejection::unusable(format!("{name} is not on PATH")))?,
            ),
            Some(Choice::Version(wanted)) => {
                limits.wanted = Some(wanted);
                None
            }
            Some(Choice::Unknown(why)) => {
                let reason = format!("the program's choice is not understood: {why}");
                return Err(Rejection::unusable(reason));
            }
            None => None,
        };
        limits.check_build(library.build)?;
        limits.check_micro(library.version())?;
        let Some(path) = path else { return Ok(()) };
        let mut candidate = Candidate::at(Origin::Program, path);
        is_from(&mut candidate, &limits, library.build, library.path())?;
        match (candidate.executable(), library.executable()) {
            (Some(asked), Some(own)) if Identity::of(asked).venv != Identity::of(own).venv => {
                Err(another(&candidate))
            }
            _ => Ok(()),
        }
    }
}

/// Whether `candidate` runs the code in `file`, which is a library or a static executable.
fn is_from(
    candidate: &mut Candidate,
    limits: &Limits,
    build: Build,
    file: &Path,
) -> Result<(), Rejection> {
    let files = candidate.identify(limits)?;
    let is_its = |own: &Path| {
        let own = resolved(own);
        files.iter().any(|file| resolved(file) == own)
            || candidate.executable().is_some_and(|it| resolved(it) == own)
    };
    let beside =
        installation::executable_beside(file, build).and_then(|it| installation::read(&it));
    if is_its(file) || beside.is_some_and(|it| it.libraries.iter().any(|own| is_its(own))) {
        Ok(())
    } else {
        Err(another(candidate))
    }
}

fn another(candidate: &Candidate) -> Rejection {
    Rejection::unusable(format!("{} is another", candidate.path.display()))
}
