//! Opens a library privately, to learn what it is before the process is committed to it.

use std::ffi::{CStr, c_char, c_int};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use python_capi_macros::python_capi;

use super::loaded::{Library, Location};
use super::origin::Origin;
use super::os::{self, Image};
use super::rejection::Rejection;
use super::version::{Build, Version};
use crate::ffi;

/// The symbols that tell what a library is. All of them work before Python starts.
#[python_capi(__probe)]
struct Probe {
    Py_GetVersion: unsafe extern "C" fn() -> *const c_char,
    Py_IsInitialized: unsafe extern "C" fn() -> c_int,
    PyGILState_GetThisThreadState: unsafe extern "C" fn() -> *mut ffi::PyThreadState,
    _Py_DecRefShared: Option<unsafe extern "C" fn(*mut ffi::PyObject)>,
    _Py_RefTotal: Option<*mut isize>,
}

impl Probe {
    /// From 3.15 Python is not yet "initialised" while it runs `sitecustomize` and `.pth` files.
    ///
    /// # Safety
    /// The library is still loaded.
    unsafe fn is_running(&self) -> bool {
        // SAFETY: the caller's promise, and both only read a variable, also before start-up.
        unsafe {
            (self.Py_IsInitialized)() != 0 || !(self.PyGILState_GetThisThreadState)().is_null()
        }
    }
}

/// Libraries that were rejected here and are still mapped. None may be taken for a host's Python.
static DISCARDED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub(super) fn was_discarded(path: &Path) -> bool {
    DISCARDED
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .iter()
        .any(|other| other == path)
}

pub(super) fn is_running_globally() -> bool {
    let probe = Image::global().and_then(|image| Probe::bind(&image));
    // SAFETY: what is global stays loaded.
    probe.is_some_and(|probe| unsafe { probe.is_running() })
}

/// A CPython that is mapped, and not yet accepted.
pub(super) struct Opened {
    image: Image,
    pub path: PathBuf,
    pub version: Version,
    pub build: Build,
    pub running: bool,
}

impl Opened {
    pub fn open(path: &Path) -> Result<Self, Rejection> {
        let shown = path.display();
        let image = Image::open(path)
            .map_err(|cause| Rejection::damaged(format!("{shown} cannot be loaded: {cause}")))?;
        Self::probe(image, path)
            .ok_or_else(|| Rejection::unusable(format!("{shown} is not a library of CPython")))
    }

    pub fn probe(image: Image, name: &Path) -> Option<Self> {
        let probe = Probe::bind(&image)?;
        // SAFETY: `image` is open. The version is a static string, also before start-up.
        let (text, running) =
            unsafe { (CStr::from_ptr((probe.Py_GetVersion)()), probe.is_running()) };
        let version = Version::parse(&String::from_utf8_lossy(text.to_bytes()))?;
        let build = Build {
            series: version.series(),
            free_threaded: probe._Py_DecRefShared.is_some(),
            debug: probe._Py_RefTotal.is_some(),
        };
        // The file that was named may only forward to the real one, as `libpython3.so` does.
        let path = os::file_holding(text.as_ptr().cast()).unwrap_or_else(|| name.to_owned());
        Some(Self {
            image,
            path,
            version,
            build,
            running,
        })
    }

    /// Makes this the process's Python.
    pub fn accept(self, executable: Option<PathBuf>, origin: Origin) -> Result<Library, Rejection> {
        let Self {
            image,
            path,
            version,
            build,
            ..
        } = self;
        let scope = image.promote().map_err(|cause| {
            Rejection::damaged(format!("{} cannot be made global: {cause}", path.display()))
        })?;
        let location = Location {
            scope,
            path,
            executable,
            origin,
        };
        Ok(Library::set_current(version, build, location).clone())
    }

    /// Closes the library where that is safe. From 3.13, loading registers a thread-exit destructor. Where
    /// unloading does not remove it, this thread would end by jumping into unmapped code.
    pub fn discard(self) {
        if self.build.series >= (3, 13) && !os::UNLOADS_CLEANLY {
            std::mem::forget(self.image);
        } else {
            drop(self.image);
        }
        if Image::reopen(&self.path).is_some() {
            let mut discarded = DISCARDED.lock().unwrap_or_else(PoisonError::into_inner);
            discarded.push(self.path);
        }
    }
}
