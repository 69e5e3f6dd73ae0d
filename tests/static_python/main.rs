//! Pythons that have no shared library, and those that are built for another C library.
//!
//! Every other area runs on two such executables too. `tests/hosts` has the programs that lack the line.

#[path = "../support/mod.rs"]
mod support;

#[cfg(unix)]
mod environ;
#[cfg(all(target_os = "linux", target_env = "gnu", target_arch = "x86_64"))]
mod loading;
#[cfg(target_env = "musl")]
mod musl;

use python_capi::Library;

use support::python;

python_capi::allow_static_python!();

#[test]
fn the_executable_is_opened_only_for_want_of_a_library() {
    let library = Library::find().unwrap();
    let path = library.path().canonicalize().unwrap();
    assert_eq!(path, python().library.canonicalize().unwrap());
    let is_executable = path == python().base.canonicalize().unwrap();
    assert_eq!(is_executable, python().is_static);
    // The process has that Python now, and still knows it by its executable.
    let again = python_capi::Finder::new().python(&python().executable);
    assert_eq!(again.find().unwrap().path(), library.path());
}
