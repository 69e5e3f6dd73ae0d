//! Reads an installation from its files, without running it.
//!
//! Every platform's module is compiled everywhere, so that its tests can run on any.

mod macos;
mod posix;
#[cfg(test)]
mod test_folder;
mod windows;

use std::path::{Path, PathBuf};

use super::files::{head, name_of, resolved, variable};
use super::loaded::Wrapper;
use super::names::has_framework_name;
use super::rejection::Rejection;
use super::version::Build;

/// How the names of shared libraries end, outside Windows.
const ENDINGS: &[&str] = if cfg!(target_vendor = "apple") {
    macos::ENDINGS
} else {
    &["so.1.0", "so"]
};

/// What is known of an interpreter before its library is opened.
pub(super) struct Installation {
    pub build: Build,
    /// What `sys.executable` should be.
    pub executable: PathBuf,
    /// Where its library may be, the likeliest place first.
    pub libraries: Vec<PathBuf>,
    pub wrapper: Wrapper,
}

/// The installation of `executable`. `None` for a script, or folders that are not known here.
pub(super) fn read(executable: &Path) -> Option<Installation> {
    if cfg!(windows) {
        windows::read(executable)
    } else {
        posix::read(executable, ENDINGS)
    }
}

/// Gives the real executable if `file` is one of the system's stubs, which offer to install Python
/// when they are run, and otherwise `file` itself.
pub(super) fn resolve_stub(file: PathBuf) -> Result<PathBuf, Rejection> {
    if cfg!(windows) {
        windows::refuse_stub(&file)?;
    } else if cfg!(target_os = "macos") {
        return macos::resolve_stub(file, "/".as_ref(), variable("DEVELOPER_DIR").as_deref());
    }
    Ok(file)
}

/// The files that may be the library of `build`, given what the interpreter says of itself.
pub(super) fn libraries(build: Build, prefix: &Path, folder: &Path) -> Vec<PathBuf> {
    if cfg!(windows) {
        return vec![windows::library(build, prefix)];
    }
    let mut all = posix::libraries(build, prefix, ENDINGS);
    if folder.is_absolute() {
        posix::add_libraries(&mut all, build, folder, ENDINGS);
    }
    all
}

/// The executable that belongs to `library`. It need not exist: its path leads Python to its files.
pub(super) fn executable_beside(library: &Path, build: Build) -> Option<PathBuf> {
    if cfg!(windows) {
        windows::executable_beside(library, build)
    } else {
        posix::executable_beside(library, build)
    }
}

pub(super) fn executable_in(folder: &Path) -> Result<PathBuf, Rejection> {
    let names = if cfg!(windows) {
        [r"Scripts\python.exe", "python.exe"]
    } else {
        ["bin/python", "bin/python3"]
    };
    for name in names {
        let file = folder.join(name);
        if file.symlink_metadata().is_ok() {
            return Ok(file);
        }
    }
    let numbered = cfg!(target_os = "macos").then(|| macos::numbered_executable(folder));
    numbered.flatten().ok_or_else(|| {
        let ([one, other], folder) = (names, folder.display());
        Rejection::unusable(format!("{folder} holds no {one} or {other}"))
    })
}

pub(super) fn is_library(file: &Path) -> bool {
    let ending = file.extension().unwrap_or_default();
    let is = |known: &&str| ending.eq_ignore_ascii_case(known);
    ["so", "dylib", "dll", "a"].iter().any(is)
        || name_of(file).contains(".so.")
        || has_framework_name(file) && file.with_file_name("Resources").is_dir()
}

/// Equal for two names of one interpreter in one environment.
#[derive(PartialEq)]
pub(super) struct Identity {
    code: PathBuf,
    pub venv: Option<PathBuf>,
}

impl Identity {
    pub fn of(executable: &Path) -> Self {
        // On Windows the names are copies, not links.
        let library = cfg!(windows).then(|| windows::read(executable)?.libraries.pop());
        Self {
            code: resolved(library.flatten().as_deref().unwrap_or(executable)),
            venv: venv_of(executable).map(resolved),
        }
    }
}

fn venv_of(executable: &Path) -> Option<&Path> {
    let mut folders = executable.ancestors().skip(1).take(2);
    folders.find(|folder| folder.join("pyvenv.cfg").exists())
}

/// The folder of the executable from which the venv of `executable` was made.
fn venv_home(executable: &Path) -> Option<PathBuf> {
    let text = head(&venv_of(executable)?.join("pyvenv.cfg"))?;
    for line in text.split(|&byte| byte == b'\n') {
        if let Some((key, rest)) = line.trim_ascii().split_at_checked(4)
            && key.eq_ignore_ascii_case(b"home")
            && let Some(home) = rest.trim_ascii().strip_prefix(b"=")
        {
            return Some(super::os::path_from(home.trim_ascii())).filter(|it| it.is_absolute());
        }
    }
    None
}
