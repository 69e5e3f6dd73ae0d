//! The libpython that the process has accepted.

use std::collections::BTreeMap;
use std::ffi::{CStr, OsString};
use std::fmt;
use std::path::{Path, PathBuf};

use super::exports::{Address, Exports};
use super::origin::Origin;
use super::os::Image;
use super::version::{Build, Version};
use crate::process::OnceCell;

/// The process's one libpython. It stays loaded for good.
///
/// ```
/// let library = python_capi::Library::find()?; // opened, not started
/// println!("Python {} in {}", library.version(), library.path().display());
/// # Ok::<(), python_capi::Error>(())
/// ```
#[derive(Clone)]
pub struct Library {
    version: Version,
    pub(super) build: Build,
    location: &'static Location,
}

/// Where a library is, and how it was found. Every clone of the [`Library`] shares this.
pub(super) struct Location {
    pub scope: Image,
    pub path: PathBuf,
    pub environment: Environment,
    pub origin: Origin,
}

/// What a Python that is not running yet is to start with.
#[derive(Clone, Debug, Default)]
pub(super) struct Environment {
    /// What `sys.executable` will be.
    pub executable: Option<PathBuf>,
    pub wrapper: Wrapper,
}

/// A program that runs the executable, and what it changes first. All is empty if there is none.
#[derive(Clone, Debug, Default)]
pub(crate) struct Wrapper {
    pub path: PathBuf,
    /// The `PYTHON*` variables in which it differs from the host. One that it unsets is empty.
    pub variables: BTreeMap<String, OsString>,
    /// The folders of packages in Nix's `NIX_PYTHONPATH`.
    pub site_folders: Vec<PathBuf>,
}

static CURRENT: OnceCell<Library> = OnceCell::new();

impl Library {
    /// The library that the process has accepted, if it has one yet.
    #[inline]
    pub(crate) fn current() -> Option<&'static Self> {
        CURRENT.get()
    }

    /// Records the process's library, unless it has one. Gives the one that it has afterwards.
    pub(super) fn set_current(version: Version, build: Build, location: Location) -> &'static Self {
        CURRENT.get_or_init(|| Self {
            version,
            build,
            location: Box::leak(Box::new(location)),
        })
    }

    /// The version of Python.
    pub fn version(&self) -> Version {
        self.version
    }

    /// Whether Python was built without the GIL.
    pub fn is_free_threaded(&self) -> bool {
        self.build.free_threaded
    }

    /// Whether Python is a debug build.
    pub fn is_debug(&self) -> bool {
        self.build.debug
    }

    /// The file that holds Python: a shared library, or a statically linked executable.
    pub fn path(&self) -> &Path {
        &self.location.path
    }

    /// What `sys.executable` will be. `None` if Python was already running when it was found.
    ///
    /// If a wrapper script sets `PYTHON*` variables, this is what it runs, and `sys.executable` is the script.
    pub fn executable(&self) -> Option<&Path> {
        self.location.environment.executable.as_deref()
    }

    /// What the wrapper through which Python was found would change.
    pub(crate) fn wrapper(&self) -> &Wrapper {
        &self.location.environment.wrapper
    }

    /// The executable of the installation itself, whatever the environment.
    #[cfg(all(windows, feature = "embedding"))]
    pub(crate) fn base_executable(&self) -> Option<PathBuf> {
        super::installation::executable_beside(self.path(), self.build)
    }

    /// How the library was found.
    pub fn origin(&self) -> Origin {
        self.location.origin
    }
}

impl fmt::Debug for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Library")
            .field("version", &self.version)
            .field("path", &self.path())
            .field("executable", &self.executable())
            .finish_non_exhaustive()
    }
}

impl Exports for Library {
    fn address(&self, name: &CStr) -> Address {
        self.location.scope.address(name)
    }

    fn describe(&self) -> String {
        match self.is_free_threaded() {
            true => format!("Python {} (free-threaded)", self.version),
            false => format!("Python {}", self.version),
        }
    }
}
