//! Finds a Python to make an environment from, without committing the process to it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::listing::examine;
use super::report::not_found;
use super::{Finder, Plan};
use crate::library::candidate::Candidate;
use crate::library::choice::{Choice, Wanted};
use crate::library::error::LoadError;
use crate::library::files::{absolute, resolved};
use crate::library::installation::executable_in;
use crate::library::origin::Origin;
use crate::library::version::Version;
use crate::library::{os, search};

/// A Python that this program can load.
pub(crate) struct Loadable {
    /// With links resolved, so that it outlives a venv through which it was found.
    pub executable: PathBuf,
    pub library: PathBuf,
    pub version: Version,
    pub tag: String,
}

impl Loadable {
    fn of(candidate: &Candidate) -> Option<Self> {
        Some(Self {
            executable: absolute(&resolved(candidate.executable()?)),
            library: candidate.library()?.to_owned(),
            version: candidate.version()?,
            tag: candidate.tag()?,
        })
    }
}

/// A finder's search, narrowed to the versions that an environment may have.
pub(crate) struct BaseSearch<'a> {
    pub finder: &'a Finder,
    pub versions: Option<Wanted>,
}

impl BaseSearch<'_> {
    /// The first Python that will do. An active environment is no obstacle, since its packages are not wanted.
    pub fn find(&self) -> Result<Loadable, LoadError> {
        os::keep_this_code_loaded();
        let (mut plan, mut rejected) = (self.plan(), Vec::new());
        for mut candidate in &mut plan.search {
            candidate.active = None;
            match examine(&mut candidate, &plan.limits).map(|()| Loadable::of(&candidate)) {
                Ok(Some(python)) => return Ok(python),
                Ok(None) => continue,
                Err(rejection) => candidate.reject(rejection, &plan.limits),
            }
            rejected.push(candidate);
        }
        Err(not_found(&plan, &rejected))
    }

    /// Checks one executable. It is run, unless its `version` is given and its files tell the rest.
    pub fn check(&self, executable: &Path, version: Option<Version>) -> Option<Loadable> {
        let mut candidate = Candidate::at(Origin::Program, executable.to_owned());
        candidate.version = version;
        examine(&mut candidate, &self.plan().limits).ok()?;
        Loadable::of(&candidate)
    }

    /// The executable that the program or the user chose, if they chose one and not a version.
    pub fn chosen_executable(&self) -> Option<OsString> {
        let chosen = self.finder.chosen()?;
        let file = match chosen.choice {
            Choice::Version(_) => return None,
            Choice::Path(path) => Some(executable_in(&path).unwrap_or(path)),
            Choice::Command(name) => search::path::first(&name),
            Choice::Unknown(_) => None,
        };
        Some(file.map_or(chosen.description.into(), |file| resolved(&file).into()))
    }

    /// All the limits, as uv spells them: `cpython>=3.7,<3.14.0+freethreaded`.
    pub fn request(&self) -> String {
        self.plan().limits.request()
    }

    fn plan(&self) -> Plan {
        let mut plan = self.finder.plan();
        let both = plan.limits.wanted.take().into_iter();
        plan.limits.wanted = both.chain(self.versions.clone()).reduce(Wanted::and);
        plan
    }
}
