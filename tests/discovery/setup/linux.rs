use std::fs;
use std::mem::MaybeUninit;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};

use super::{prefix_of, write};
use crate::support::{self, Interpreter};

/// A venv's folder of executables.
pub const BIN: &str = "bin";
/// The name that is looked for first on `PATH`.
pub const COMMAND: &str = "python3";
/// The variables that no program can do without.
pub const ESSENTIAL: [&str; 0] = [];

pub fn link(file: &Path, target: &Path) {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    symlink(target, file).unwrap();
}

pub fn script(file: &Path, body: &str) {
    write(file, format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(file, fs::Permissions::from_mode(0o755)).unwrap();
}

/// Puts a [`COMMAND`] in `folder` that leaves the file `used` there, prints, and runs `target`.
/// With no target it hangs.
pub fn shim(folder: &Path, target: Option<&Path>) {
    let rest = target.map_or("/bin/sleep 600".to_owned(), |target| {
        format!("exec {} '{}' \"$@\"", runner(), target.display())
    });
    let mark = format!("echo > '{}/used'; echo /hello", folder.display());
    script(&folder.join(COMMAND), &format!("{mark}; {rest}"));
}

/// What lets the shell, which is the machine's own, start a program of the tests' platform.
pub fn runner() -> String {
    let system = support::root().join("target/platforms/arm/system");
    match (support::EMULATOR, std::env::var("PATH")) {
        (Some(_), Ok(path)) => format!(
            "/usr/bin/env PATH='{path}' qemu-aarch64 -L '{}'",
            system.display()
        ),
        _ => String::new(),
    }
}

pub fn add_executables(python: &Interpreter, bin: &Path) -> PathBuf {
    link(&bin.join("python"), &python.base);
    link(&bin.join("python3"), "python".as_ref());
    bin.join("python")
}

pub fn site_packages(python: &Interpreter, venv: &Path) -> PathBuf {
    let flavour = if python.free_threaded { "t" } else { "" };
    venv.join(format!(
        "lib/python3.{}{flavour}/site-packages",
        python.minor
    ))
}

pub fn base_prefix(python: &Interpreter) -> &Path {
    prefix_of(&python.base)
}

/// An installation with `python`'s executable and standard library, named as version 3.`minor`.
/// Gives its executable, and the place for its library.
pub fn installation(python: &Interpreter, prefix: &Path, minor: u8) -> (PathBuf, PathBuf) {
    let executable = prefix.join(format!("bin/python3.{minor}"));
    fs::create_dir_all(prefix.join("bin")).unwrap();
    fs::copy(&python.base, &executable).unwrap();
    let standard = base_prefix(python).join(format!("lib/python3.{}", python.minor));
    link(&prefix.join(format!("lib/python3.{minor}")), &standard);
    (
        executable,
        prefix.join(format!("lib/libpython3.{minor}.so.1.0")),
    )
}

/// Makes the start of a library that of one for 32-bit x86.
pub fn mark_as_x86(header: &mut [u8]) {
    header[18..20].copy_from_slice(&3_u16.to_ne_bytes());
}

pub fn open_privately(python: &Interpreter) -> Library {
    // SAFETY: it is a libpython.
    unsafe { Library::open(Some(&python.library), RTLD_NOW | RTLD_LOCAL) }.unwrap()
}

/// The libpython files that this process has mapped.
pub fn mapped_libraries() -> Vec<PathBuf> {
    let maps = fs::read_to_string("/proc/self/maps").unwrap();
    let lines = maps.lines().filter(|line| line.contains("/libpython"));
    let mut files = Vec::from_iter(lines.map(|line| line[line.find('/').unwrap()..].into()));
    files.dedup();
    files
}

/// The handler of each standard signal.
pub fn signal_handlers() -> Vec<usize> {
    let handler = |signal| {
        let mut action = MaybeUninit::<libc::sigaction>::zeroed();
        // SAFETY: this only reads the action, and zeroes are a valid one.
        unsafe {
            libc::sigaction(signal, std::ptr::null(), action.as_mut_ptr());
            action.assume_init().sa_sigaction
        }
    };
    (1..32).map(handler).collect()
}
