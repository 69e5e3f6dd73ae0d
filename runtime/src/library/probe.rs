//! Asks a library that is mapped which Python it holds, and whether that is running.

use std::ffi::{c_char, c_int};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU8, Ordering};

use python_capi_macros::python_capi;

use super::loaded::{Environment, Library, Location};
use super::origin::Origin;
use super::os::{self, Image};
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
        // SAFETY: the library is still loaded, and both only read a variable, also before start-up.
        unsafe {
            (self.Py_IsInitialized)() != 0 || !(self.PyGILState_GetThisThreadState)().is_null()
        }
    }

    /// The version, and the address of its text, which lies inside the library.
    ///
    /// Up to 3.11 each call of `Py_GetVersion` rewrites one buffer. While another thread does that,
    /// the text may be cut short, so it counts only if it reaches the space after the version.
    ///
    /// # Safety
    /// The library is still loaded.
    unsafe fn version(&self) -> Option<(Version, *const c_char)> {
        const ATTEMPTS: usize = 100;
        (0..ATTEMPTS).find_map(|_| {
            // SAFETY: the library is still loaded, and it may be called before start-up.
            let start = unsafe { (self.Py_GetVersion)() };
            // SAFETY: the buffer is static, and reading stops at its NUL at the latest.
            let byte = |index| unsafe { AtomicU8::from_ptr(start.add(index).cast_mut().cast()) };
            let bytes = (0..).map(|index| byte(index).load(Ordering::Relaxed));
            let text = String::from_iter(bytes.take_while(|&byte| byte != 0).map(char::from));
            Some((Version::parse(text.split_once(' ')?.0)?, start))
        })
    }
}

/// Whether the Python in `image` has a thread state for this thread. `None` if it holds no Python.
pub(super) fn knows_this_thread(image: &Image) -> Option<bool> {
    let probe = Probe::bind(image)?;
    // SAFETY: `image` is open, and this only reads a variable, also before start-up.
    Some(!unsafe { (probe.PyGILState_GetThisThreadState)() }.is_null())
}

/// A CPython that is mapped, and not yet accepted.
pub(super) struct Opened {
    pub image: Image,
    pub path: PathBuf,
    pub version: Version,
    pub build: Build,
    pub running: bool,
}

impl Opened {
    pub fn probe(image: Image, name: &Path) -> Option<Self> {
        let probe = Probe::bind(&image)?;
        // SAFETY: `image` is open.
        let ((version, inside), running) = unsafe { (probe.version()?, probe.is_running()) };
        let build = Build {
            series: version.series(),
            free_threaded: probe._Py_DecRefShared.is_some(),
            debug: probe._Py_RefTotal.is_some(),
        };
        // The file that was named may only forward to the real one, as `libpython3.so` does.
        let path = os::file_holding(inside.cast()).unwrap_or_else(|| name.to_owned());
        Some(Self {
            image,
            path,
            version,
            build,
            running,
        })
    }

    /// Keeps the library loaded for good and visible to others, calls `on_loaded`, and records it as
    /// the process's Python. The error is the reason why it cannot be that.
    pub fn make_current(
        self,
        environment: Environment,
        origin: Origin,
        on_loaded: impl FnOnce(),
    ) -> Result<Library, String> {
        let path = self.path;
        let scope = (self.image.promote())
            .map_err(|cause| format!("{} cannot be made global: {cause}", path.display()))?;
        on_loaded();
        let location = Location {
            scope,
            path,
            environment,
            origin,
        };
        Ok(Library::set_current(self.version, self.build, location).clone())
    }
}
