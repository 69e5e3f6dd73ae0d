//! Has glibc load the edited copy of an executable, and finishes what it leaves undone.

mod environ;
mod executable;

use std::ffi::{CString, c_char, c_int, c_void};
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::ptr::{self, null};
use std::sync::atomic::{AtomicBool, Ordering};

use super::{HOOK, Hook};
use crate::library::exports::Exports;
use crate::library::files::variable;
use crate::library::os::Image;
use crate::library::version::Build;
use crate::process::OnceCell;
use executable::{Executable, ThreadLocals};

/// How many bytes of thread-locals the main program sets aside. 3.15 uses 48.
pub const RESERVED: usize = 128;

/// Whether the linker put those bytes last, where an executable's code looks for them.
static IS_RESERVED: AtomicBool = AtomicBool::new(false);

/// The thread-locals of the executable that has been opened. It is never closed.
static OPENED: OnceCell<Option<ThreadLocals>> = OnceCell::new();

/// What `allow_static_python!` calls before `main`.
///
/// # Safety
/// Every thread has [`RESERVED`] unused bytes at `offset` from its thread pointer, which start as zero.
pub unsafe extern "C" fn install(offset: isize) {
    IS_RESERVED.fetch_or(offset == -(RESERVED as isize), Ordering::Relaxed);
    HOOK.set(Hook {
        check: |path, build| read(path, build).map(drop),
        open,
        before_start,
    });
}

/// Reads an executable, and refuses one that this process cannot hold.
fn read(path: &Path, build: Build) -> Result<(File, Executable), String> {
    let file = File::open(path).map_err(|cause| format!("it cannot be read: {cause}"))?;
    let executable = Executable::read(&file, path)?;
    if let Some(locals) = executable.thread_locals {
        check_thread_locals(locals, build)?;
    }
    Ok((file, executable))
}

fn check_thread_locals(locals: ThreadLocals, build: Build) -> Result<(), String> {
    // From 3.13 the first is mimalloc's pointer to its heap. All others start as zero, as ours do.
    let known = if build.series >= (3, 13) { 8 } else { 0 };
    if locals.initialised > known || locals.size > RESERVED as u64 {
        return Err("it has thread-local variables that CPython's own build has not".to_owned());
    }
    if !IS_RESERVED.load(Ordering::Relaxed) {
        return Err(
            "this program's linker left no place for its thread-local variables".to_owned(),
        );
    }
    check_allocator(locals)
}

/// mimalloc's pointer is null in each new thread, which only allocating with it would trip over.
fn check_allocator(locals: ThreadLocals) -> Result<(), String> {
    let allocator = variable("PYTHONMALLOC").unwrap_or_default();
    if locals.initialised > 0 && allocator.as_bytes().starts_with(b"mimalloc") {
        return Err(format!(
            "PYTHONMALLOC={} needs a shared library; unset PYTHONMALLOC",
            allocator.display()
        ));
    }
    Ok(())
}

fn before_start() -> Result<bool, String> {
    let Some(locals) = OPENED.get() else {
        return Ok(false);
    };
    locals.map_or(Ok(()), check_allocator)?;
    environ::refresh();
    Ok(true)
}

fn open(path: &Path, build: Build) -> Result<Image, String> {
    // The two would share their thread-locals. The caller's process lock orders this with the `set` below.
    if OPENED.get().is_some() {
        return Err("this process has opened another already".to_owned());
    }
    let (file, executable) = read(path, build)?;
    // The copy's `$ORIGIN` is not the executable's folder, but the loader takes a library that it has already.
    let mut libraries = Vec::new();
    for (name, beside) in &executable.libraries_beside {
        libraries.push(Image::reopen(name).map_or_else(|| Image::open(beside), Ok)?);
    }
    let (copy, name) = copy_to_memory(path, &file, &executable)
        .map_err(|cause| format!("it cannot be copied to memory: {cause}"))?;
    let image = Image::open(&name)?;
    let base = base_of(&name).ok_or("the loader does not say where it is")?;
    if executable.has_fixed_address && base != 0 {
        return Err(
            "it works only at one address, and was not given that: this program is not \
            position-independent or has used the address, or its glibc is too old"
                .to_owned(),
        );
    }
    // SAFETY: the copy is loaded at `base`, where it can work, and none of its code has run.
    unsafe { relocate(&executable, base) }?;
    // Its constructors register handlers, so it must stay loaded even if it is rejected after all. And
    // the loader now knows it by the descriptor's number, which no other file may get.
    std::mem::forget((Image::reopen(&name), copy));
    OPENED.set(executable.thread_locals);
    // SAFETY: it is relocated, `read` saw that its thread-locals have their place, and this is done once.
    unsafe { construct(&executable, base) };
    Ok(image)
}

/// Writes the edited copy to a file in memory. Gives that, and the path by which to open it.
fn copy_to_memory(
    path: &Path,
    file: &File,
    executable: &Executable,
) -> io::Result<(File, PathBuf)> {
    const LONGEST_LABEL: usize = 249;
    // `os::file_holding` reads this label, for the copies of this crate in plugins and extensions.
    let mut label = path.as_os_str().as_bytes().to_vec();
    label.truncate(LONGEST_LABEL);
    let label = CString::new(label)?;
    // SAFETY: the label is a C string. glibc has a function for this call only from 2.27.
    let number =
        unsafe { libc::syscall(libc::SYS_memfd_create, label.as_ptr(), libc::MFD_CLOEXEC) };
    if number < 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the descriptor is new, and nothing else owns it.
    let mut copy = unsafe { File::from_raw_fd(number as c_int) };
    executable.write_as_library(file, &mut copy)?;
    // A debugger opens this path too, and to it `/proc/self` is another process.
    let descriptors = Path::new("/proc/self/fd").canonicalize()?;
    let name = descriptors.join(copy.as_raw_fd().to_string());
    Ok((copy, name))
}

/// What the loader added to the addresses in the headers of the library `name`.
fn base_of(name: &Path) -> Option<usize> {
    let name = CString::new(name.as_os_str().as_bytes()).ok()?;
    let mut link_map = null::<usize>();
    // SAFETY: `RTLD_NOLOAD` runs no code, and a `link_map` begins with `l_addr`.
    unsafe {
        let handle = libc::dlopen(name.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD);
        if handle.is_null() {
            return None;
        }
        let status = libc::dlinfo(handle, libc::RTLD_DI_LINKMAP, (&raw mut link_map).cast());
        let base = (status == 0).then(|| *link_map);
        libc::dlclose(handle);
        base
    }
}

/// Where an address in the executable's headers is in memory.
fn at<T>(base: usize, address: u64) -> *mut T {
    ptr::with_exposed_provenance_mut(base.wrapping_add(address as usize))
}

/// Fills the executable's copies of variables, and then protects what the loader would have.
///
/// # Safety
/// Its edited copy is loaded at `base`, and none of its code has run.
unsafe fn relocate(executable: &Executable, base: usize) -> Result<(), String> {
    const PAGE: u64 = 4096;
    for (name, address) in &executable.streams {
        let original = Image::global().and_then(|process| process.address(name));
        let original = original.ok_or("the C library's streams were not found")?;
        // SAFETY: each stream is a pointer, and `Executable::read` saw that the copy is writable.
        unsafe { at::<*mut c_void>(base, *address).write(original.cast().read()) };
    }
    if executable.environ.is_some() {
        for (replacement, address) in &executable.spawners {
            // SAFETY: that is a writable pointer to a function of the same type.
            unsafe { at::<environ::Spawn>(base, *address).write(*replacement) };
        }
    }
    let relro = &executable.relro;
    let (start, end) = (relro.start / PAGE * PAGE, relro.end / PAGE * PAGE);
    // SAFETY: its headers say that nothing writes to these pages once it is relocated.
    if unsafe { libc::mprotect(at(base, start), (end - start) as usize, libc::PROT_READ) } != 0 {
        let cause = io::Error::last_os_error();
        return Err(format!("its memory cannot be protected: {cause}"));
    }
    Ok(())
}

/// Gives the executable its environment, and runs its constructors.
///
/// # Safety
/// It is loaded for good at `base`, is relocated, has its thread-locals, and none of its code has run.
unsafe fn construct(executable: &Executable, base: usize) {
    type Constructor = unsafe extern "C" fn(c_int, *const *const c_char, *const *const c_char);
    static NO_STRINGS: usize = 0;
    let none = (&raw const NO_STRINGS).cast();
    // SAFETY: the addresses are those that the loader would have used, of a variable and of functions
    // of this type. Each gets empty lists for `argv` and `envp`.
    unsafe {
        if let Some(address) = executable.environ {
            environ::adopt(at(base, address));
        }
        if let Some(address) = executable.init {
            std::mem::transmute::<*mut c_void, Constructor>(at(base, address))(0, none, none);
        }
        for address in executable
            .init_array
            .clone()
            .step_by(size_of::<Constructor>())
        {
            at::<Constructor>(base, address).read_unaligned()(0, none, none);
        }
    }
}
