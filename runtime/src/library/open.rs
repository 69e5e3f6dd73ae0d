//! Opens a library privately, to learn what it is before the process is committed to it.

use std::ffi::{c_char, c_int};
use std::iter;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU8, Ordering};

use python_capi_macros::python_capi;

use super::loaded::{Environment, Library, Location};
use super::origin::Origin;
use super::os::{self, Image};
use super::rejection::Rejection;
use super::version::{Build, Version};
use super::{binary, interposer, static_python};
use crate::ffi;
use crate::process::OnceCell;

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
        let path = self.path;
        let scope = self.image.promote().map_err(|cause| {
            Rejection::damaged(format!("{} cannot be made global: {cause}", path.display()))
        })?;
        copy_data();
        let location = Location {
            scope,
            path,
            environment,
            origin,
        };
        Ok(Library::set_current(self.version, self.build, location).clone())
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
