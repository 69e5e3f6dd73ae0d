use std::ffi::{CStr, OsStr, c_void};
use std::fs::File;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use libc::{RTLD_GLOBAL, RTLD_LAZY, RTLD_LOCAL, RTLD_NOLOAD, RTLD_NOW};
pub use libloading::os::unix::Library;

use super::cause;

pub const UNLOADS_CLEANLY: bool = false;

/// `None` in a static program.
pub fn global() -> Option<Library> {
    // SAFETY: opening the main program runs no code.
    unsafe { Library::open(None::<&Path>, RTLD_LAZY | RTLD_LOCAL) }.ok()
}

pub fn open(path: &Path) -> Result<Library, String> {
    // SAFETY: the file was chosen as a libpython, whose initialisers are harmless.
    unsafe { Library::open(Some(path), RTLD_NOW | RTLD_LOCAL) }.map_err(cause)
}

pub fn reopen(path: &Path) -> Option<Library> {
    // SAFETY: `RTLD_NOLOAD` runs no new code.
    unsafe { Library::open(Some(path), RTLD_LAZY | RTLD_LOCAL | RTLD_NOLOAD) }.ok()
}

/// Symbols come from the global scope, where a linked host's copies of data take precedence.
pub fn promote(library: Library, path: &Path) -> Result<Library, String> {
    // SAFETY: `RTLD_NOLOAD` runs no new code.
    let global = unsafe { Library::open(Some(path), RTLD_NOW | RTLD_GLOBAL | RTLD_NOLOAD) };
    std::mem::forget((library, global.map_err(cause)?));
    Ok(Library::this())
}

/// The library in which `address` lies. `None` for the main program, whose name the loader may not know.
pub fn file_holding(address: *const c_void) -> Option<PathBuf> {
    let mut info = MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: when `dladdr` succeeds it fills `info`, whose name is a C string.
    let name = unsafe {
        (libc::dladdr(address, info.as_mut_ptr()) != 0)
            .then(|| CStr::from_ptr(info.assume_init().dli_fname))
    };
    let file = path_from(name.filter(|name| !name.is_empty())?.to_bytes());
    reopen(&file).map(|_| original_of(&file).unwrap_or(file))
}

/// The executable that `static_python` copied to `file`, which it labels with that one's path.
fn original_of(file: &Path) -> Option<PathBuf> {
    let target = file.read_link().ok()?;
    let label = target.as_os_str().as_bytes().strip_prefix(b"/memfd:")?;
    Some(path_from(label.strip_suffix(b" (deleted)")?)).filter(|it| it.is_absolute())
}

/// Avoid this while Python runs: glibc holds a lock meanwhile, which the child of a `fork` inherits.
#[cfg(not(target_vendor = "apple"))]
pub fn loaded_files() -> Vec<PathBuf> {
    unsafe extern "C" fn visit(
        info: *mut libc::dl_phdr_info,
        _: usize,
        files: *mut c_void,
    ) -> std::ffi::c_int {
        // SAFETY: the loader passes a valid record, and the vector from below.
        unsafe {
            if !(*info).dlpi_name.is_null() {
                let name = CStr::from_ptr((*info).dlpi_name);
                (*files.cast::<Vec<PathBuf>>()).push(path_from(name.to_bytes()));
            }
        }
        0
    }
    let mut files = Vec::<PathBuf>::new();
    // SAFETY: `visit` takes its last argument for what it is.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut files).cast()) };
    files
}

#[cfg(target_vendor = "apple")]
pub fn loaded_files() -> Vec<PathBuf> {
    unsafe extern "C" {
        safe fn _dyld_get_image_name(index: u32) -> *const std::ffi::c_char;
    }
    let names = (0..)
        .map(|index| _dyld_get_image_name(index))
        .take_while(|name| !name.is_null());
    // SAFETY: each is a C string that lives as long as its image.
    names
        .map(|name| path_from(unsafe { CStr::from_ptr(name) }.to_bytes()))
        .collect()
}

pub fn path_from(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

pub fn keep_loaded(code: *const c_void) {
    let mut info = MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: `dladdr` fills `info` when it succeeds, and `RTLD_NOLOAD` runs no new code. For the
    // main program the reopening fails, which is fine.
    unsafe {
        if libc::dladdr(code, info.as_mut_ptr()) != 0 {
            let flags = RTLD_LAZY | RTLD_NOLOAD | libc::RTLD_NODELETE;
            libc::dlopen(info.assume_init().dli_fname, flags);
        }
    }
}

/// A lock on `/proc/self`, which every copy of the crate in this process can open. macOS has none.
pub struct SystemLock(File);

impl SystemLock {
    pub fn open() -> Option<Self> {
        File::open("/proc/self").ok().map(Self)
    }

    /// Whether the lock was free, and is now taken. Also true where files cannot be locked at all.
    pub fn try_take(&self) -> bool {
        // SAFETY: the file is open.
        let status = unsafe { libc::flock(self.0.as_raw_fd(), libc::LOCK_EX | libc::LOCK_NB) };
        status == 0 || io::Error::last_os_error().raw_os_error() != Some(libc::EWOULDBLOCK)
    }
}

impl Drop for SystemLock {
    /// Closing the file would not unlock it, since a child that was forked meanwhile shares the lock.
    fn drop(&mut self) {
        // SAFETY: the file is open.
        unsafe { libc::flock(self.0.as_raw_fd(), libc::LOCK_UN) };
    }
}
