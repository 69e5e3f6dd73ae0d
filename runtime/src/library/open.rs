//! Opens a library privately, to learn what it is before the process is committed to it.

use std::iter;
use std::path::{Path, PathBuf};

use super::loaded::{Environment, Library};
use super::origin::Origin;
use super::os::{self, Image};
use super::probe::Opened;
use super::rejection::Rejection;
use super::version::Build;
use super::{binary, interposer, static_python};
use crate::process::OnceCell;

/// A library that was rejected here and is still mapped. It must not be taken for a host's Python.
struct Discarded {
    path: PathBuf,
    next: OnceCell<Self>,
}

/// A list that needs no lock, which the child of a `fork` could inherit held.
static DISCARDED: OnceCell<Discarded> = OnceCell::new();

fn discarded() -> impl Iterator<Item = &'static Discarded> {
    iter::successors(DISCARDED.get(), |library| library.next.get())
}

pub(super) fn was_discarded(path: &Path) -> bool {
    discarded().any(|library| library.path == path)
}

impl Opened {
    pub fn open(path: &Path) -> Result<Self, Rejection> {
        let shown = path.display();
        let image = Image::open(path).map_err(|cause| binary::explain_failure(path, &cause))?;
        Self::probe(image, path)
            .ok_or_else(|| Rejection::unusable(format!("{shown} is not a library of CPython")))
    }

    /// Opens an executable that has no shared library.
    pub fn open_executable(path: &Path, build: Build) -> Result<Self, Rejection> {
        let not_cpython = || Rejection::unusable(format!("{} is not CPython", path.display()));
        let opened =
            Self::probe(static_python::open(path, build)?, path).ok_or_else(not_cpython)?;
        Ok(Self {
            path: path.to_owned(),
            ..opened
        })
    }

    /// Makes this the process's Python.
    pub fn accept(self, environment: Environment, origin: Origin) -> Result<Library, Rejection> {
        let copy_data = match interposer::prepare(&self.image, self.build, self.running) {
            Ok(copy_data) => copy_data,
            Err(rejection) => {
                // A host's Python must be found again, or the next search would open a second one.
                if origin != Origin::Process {
                    self.discard();
                }
                return Err(rejection);
            }
        };
        (self.make_current(environment, origin, copy_data)).map_err(Rejection::damaged)
    }

    /// Closes the library where that is safe. From 3.13, loading registers a thread-exit destructor.
    /// Where unloading does not remove it, this thread would end by jumping into unmapped code.
    pub fn discard(self) {
        if self.version >= (3, 13) && !os::UNLOADS_CLEANLY {
            std::mem::forget(self.image);
        } else {
            drop(self.image);
        }
        if Image::reopen(&self.path).is_some() {
            let (path, next) = (self.path, OnceCell::new());
            // Only the holder of the process lock opens libraries, so the list's end is free.
            let end = discarded().last().map_or(&DISCARDED, |last| &last.next);
            end.set(Discarded { path, next });
        }
    }
}
