//! The platform's loader.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;

use std::error::Error;
use std::ffi::CStr;
use std::path::Path;
use std::ptr::NonNull;

use super::exports::{Address, Exports};

#[cfg(windows)]
pub(crate) use platform::pinned_module_holding;
pub(crate) use platform::{SystemLock, keep_loaded, loaded_files};
pub(super) use platform::{UNLOADS_CLEANLY, file_holding, path_from};

/// An open library, or the process's global scope.
pub(super) struct Image {
    library: platform::Library,
    /// `None` for the global scope.
    path: Option<Box<Path>>,
}

impl Image {
    pub fn global() -> Option<Self> {
        Some(Self {
            library: platform::global()?,
            path: None,
        })
    }

    /// Loads `path` without showing its symbols to other libraries.
    pub fn open(path: &Path) -> Result<Self, String> {
        Ok(Self {
            library: platform::open(path)?,
            path: Some(path.into()),
        })
    }

    /// Opens `path` only if it is already loaded.
    pub fn reopen(path: &Path) -> Option<Self> {
        Some(Self {
            library: platform::reopen(path)?,
            path: Some(path.into()),
        })
    }

    /// Keeps the library loaded and visible to extension modules. Gives the scope of its symbols.
    pub fn promote(self) -> Result<Self, String> {
        match &self.path {
            Some(path) => Ok(Self {
                library: platform::promote(self.library, path)?,
                path: None,
            }),
            None => Ok(self),
        }
    }
}

impl Exports for Image {
    fn address(&self, name: &CStr) -> Address {
        // SAFETY: the address is only returned, not used as any type.
        let symbol = unsafe { self.library.get::<*mut ()>(name) }.ok()?;
        NonNull::new(symbol.as_raw_ptr())
    }

    fn describe(&self) -> String {
        "the library".to_owned()
    }
}

/// Keeps this crate mapped even if it is in a plugin that is closed. Python and our own threads hold
/// pointers to its code, and a start that failed must not be forgotten.
pub(crate) fn keep_this_code_loaded() {
    keep_loaded(keep_this_code_loaded as *const _);
}

/// A function of `dll`, if that is loaded. Use it only for one that stays so.
#[cfg(windows)]
pub(crate) fn export_of(dll: &str, name: &CStr) -> Address {
    Image::reopen(dll.as_ref())?.address(name)
}

/// The loader's own message, without libloading's prefix.
fn cause(error: libloading::Error) -> String {
    error
        .source()
        .map_or_else(|| error.to_string(), ToString::to_string)
}
