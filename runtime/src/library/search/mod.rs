//! The places where a Python may be, in order. Each is read only when the search reaches it.

mod active;
mod installed;
mod order;
pub(super) mod path;
#[cfg(windows)]
mod registry;
pub(super) mod version_file;

use std::path::{Path, PathBuf};

use super::candidate::Candidate;
use super::files::folder_in;
use super::installation::{self, Identity};
use super::origin::Origin;

/// Gives the executables, environments' folders or libraries that one place holds.
type List = fn() -> Vec<PathBuf>;

const PLACES: [(Origin, List); 7] = [
    (Origin::VirtualEnv, || {
        Vec::from_iter(folder_in("VIRTUAL_ENV"))
    }),
    (Origin::LocalVenv, active::nearest_venv),
    (Origin::CondaPrefix, || {
        Vec::from_iter(folder_in("CONDA_PREFIX"))
    }),
    (Origin::Path, path::plain),
    (Origin::Path, path::numbered),
    (Origin::Registry, installed::registered),
    (Origin::Installed, installed::managed),
];

/// Whether the user is working in an environment, which may be a `.venv`.
pub(super) fn has_active_environment() -> bool {
    let mut places = PLACES.iter().take_while(|place| place.0 != Origin::Path);
    places.any(|&(origin, list)| list().iter().any(|it| active::is_active(origin, it)))
}

/// Yields each candidate, not yet examined, and leaves out further names of the same Python.
pub(super) struct Search {
    places: &'static [(Origin, List)],
    local_venv: bool,
    /// The program, the variable or the file, if one of them chose. It is then the origin of every path.
    chosen_by: Option<Origin>,
    origin: Origin,
    /// What is left of the current place, the next one last.
    pending: Vec<PathBuf>,
    seen: Vec<(Identity, PathBuf)>,
}

impl Search {
    /// A search that yields nothing until it is given places to look.
    pub fn new(local_venv: bool) -> Self {
        Self {
            places: &[],
            local_venv,
            chosen_by: None,
            origin: Origin::Path,
            pending: Vec::new(),
            seen: Vec::new(),
        }
    }

    /// Goes on to every place. `chosen_by` is whoever chose a version, if one was chosen.
    pub fn everywhere(&mut self, chosen_by: Option<Origin>) {
        (self.chosen_by, self.places) = (chosen_by, &PLACES);
    }

    /// Goes on to one path alone.
    pub fn only(&mut self, chosen_by: Origin, path: PathBuf) {
        self.chosen_by = Some(chosen_by);
        self.pending.push(path);
    }

    fn is_new(&mut self, path: &Path) -> bool {
        let executable = installation::executable_in(path).unwrap_or_else(|_| path.to_owned());
        // A version manager may link all its shims to one program, which tells them apart by name.
        let shim = match installation::read(&executable) {
            Some(_) => PathBuf::new(),
            None => executable.file_name().unwrap_or_default().into(),
        };
        let key = (Identity::of(&executable), shim);
        let new = !self.seen.contains(&key);
        self.seen.push(key);
        new
    }
}

impl Iterator for Search {
    type Item = Candidate;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            while let Some(path) = self.pending.pop() {
                if self.is_new(&path) {
                    let active = active::is_active(self.origin, &path).then_some(self.origin);
                    let candidate = Candidate::at(self.chosen_by.unwrap_or(self.origin), path);
                    return Some(Candidate {
                        active,
                        ..candidate
                    });
                }
            }
            let &(origin, list) = self.places.split_off_first()?;
            if origin != Origin::LocalVenv || self.local_venv {
                (self.origin, self.pending) = (origin, list());
                self.pending.reverse();
            }
        }
    }
}
