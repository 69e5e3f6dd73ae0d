use std::ffi::{OsString, c_void};
use std::os::windows::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::ptr::{NonNull, null_mut};

pub use libloading::os::windows::Library;
use libloading::os::windows::{LOAD_LIBRARY_SEARCH_DEFAULT_DIRS, LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR};
use windows_sys::Win32::Foundation::{CloseHandle, HMODULE, WAIT_TIMEOUT};
use windows_sys::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS as FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_PIN as PIN,
    GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT as UNCHANGED_REFCOUNT, GetModuleFileNameW,
    GetModuleHandleExW,
};
use windows_sys::Win32::System::ProcessStatus::K32EnumProcessModules;
use windows_sys::Win32::System::Threading::{
    CreateMutexA, GetCurrentProcess, ReleaseMutex, WaitForSingleObject,
};

use super::cause;

/// Python releases the thread-exit callback of its allocator when it is unloaded. A rejected DLL that
/// stayed would be taken by extension modules for the chosen DLL of the same name.
pub const UNLOADS_CLEANLY: bool = true;

/// There is no global scope, but an executable may have Python linked into it.
pub fn global() -> Option<Library> {
    Library::this().ok()
}

pub fn open(path: &Path) -> Result<Library, String> {
    let flags = LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS;
    // SAFETY: the file was chosen as Python's DLL, whose initialisers are harmless.
    unsafe { Library::load_with_flags(path, flags) }.map_err(cause)
}

pub fn reopen(path: &Path) -> Option<Library> {
    Library::open_already_loaded(path).ok()
}

/// Extension modules import the DLL by name, and get the one that is loaded.
pub fn promote(library: Library, _: &Path) -> Result<Library, String> {
    library.pin().map_err(cause)?;
    Ok(library)
}

pub fn file_holding(address: *const c_void) -> Option<PathBuf> {
    file_of(module_holding(address, UNCHANGED_REFCOUNT)?.as_ptr())
}

pub fn keep_loaded(code: *const c_void) {
    module_holding(code, PIN);
}

/// Where the program or DLL that holds `code` is mapped, from now on for good.
pub fn pinned_module_holding(code: *const c_void) -> Option<NonNull<c_void>> {
    module_holding(code, PIN)
}

fn module_holding(address: *const c_void, flags: u32) -> Option<NonNull<c_void>> {
    let mut module = null_mut();
    // SAFETY: with this flag the name is any address in the module, and `module` is writable.
    unsafe { GetModuleHandleExW(FROM_ADDRESS | flags, address.cast(), &raw mut module) };
    NonNull::new(module)
}

pub fn loaded_files() -> Vec<PathBuf> {
    let mut modules = Vec::new();
    loop {
        let (size, mut needed) = (size_of_val(&modules[..]) as u32, 0);
        // SAFETY: `size` is that of the list in bytes, and `needed` is writable.
        unsafe {
            K32EnumProcessModules(
                GetCurrentProcess(),
                modules.as_mut_ptr(),
                size,
                &raw mut needed,
            )
        };
        modules.resize(needed as usize / size_of::<HMODULE>(), null_mut());
        if needed <= size {
            return modules.into_iter().filter_map(file_of).collect();
        }
    }
}

fn file_of(module: HMODULE) -> Option<PathBuf> {
    let mut name = Vec::with_capacity(1 << 15);
    // SAFETY: the call writes as many units as it returns, and fails for a module that has gone.
    unsafe {
        let length = GetModuleFileNameW(module, name.as_mut_ptr(), 1 << 15);
        name.set_len(length as usize);
    }
    (!name.is_empty()).then(|| OsString::from_wide(&name).into())
}

pub fn path_from(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}

/// A mutex that is named after this process.
pub struct SystemLock(NonNull<c_void>);

impl SystemLock {
    pub fn open() -> Option<Self> {
        let name = format!("Local\\python-capi-{}\0", std::process::id());
        // SAFETY: the name ends in NUL.
        NonNull::new(unsafe { CreateMutexA(null_mut(), 0, name.as_ptr()) }).map(Self)
    }

    pub fn try_take(&self) -> bool {
        // SAFETY: the handle is open.
        unsafe { WaitForSingleObject(self.0.as_ptr(), 0) != WAIT_TIMEOUT }
    }
}

impl Drop for SystemLock {
    fn drop(&mut self) {
        // SAFETY: the handle is open. Releasing only fails if the mutex was not taken.
        unsafe {
            ReleaseMutex(self.0.as_ptr());
            CloseHandle(self.0.as_ptr());
        }
    }
}
