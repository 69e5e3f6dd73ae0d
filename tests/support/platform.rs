//! What differs between Linux, Windows and their emulators.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, thread};

use super::{example_library, python, run};

const EXTENSION: &str = if cfg!(windows) { "pyd" } else { "so" };

/// `wine` or `qemu`, if `scripts/test-platforms` built this binary.
pub const EMULATOR: Option<&str> = match option_env!("PYTHON_CAPI_TEST_EMULATED") {
    None => None,
    Some(_) if cfg!(target_env = "musl") => None,
    Some(_) if cfg!(windows) => Some("wine"),
    Some(_) => Some("qemu"),
};

/// Reports that the calling test, or the rest of it, cannot run here. Return after it.
///
/// The runner prints one line for each distinct `why`, so keep the test's own name out of it.
pub fn skip(why: &str) {
    let note = format!("skipped: {}: {why}\n", thread::current().name().unwrap());
    // Not `eprintln!`, which the harness would swallow.
    std::io::stderr().write_all(note.as_bytes()).unwrap();
}

/// A path that cargo gave at build time, as this platform spells it.
pub fn built_path(path: &str) -> PathBuf {
    match EMULATOR {
        Some("wine") => format!("Z:{}", path.replace('/', "\\")).into(),
        _ => path.into(),
    }
}

/// The C compiler for this platform.
pub fn cc() -> Command {
    Command::new(env::var_os("CC").unwrap_or("cc".into()))
}

/// Compiles `source` into a library beside it, which the interpreter under test can also import.
pub fn build_library(source: &Path) -> PathBuf {
    let (python, built) = (python(), source.with_extension(EXTENSION));
    let mut command = python.compiler();
    command
        .args(["-shared", "-fPIC", "-o"])
        .args([&built, source]);
    // A DLL may leave no symbol undefined.
    run(command.args(cfg!(windows).then_some(&python.library))).success();
    built
}

/// Copies the example `module`, a `cdylib`, into `folder` under the name that Python imports.
pub fn install_extension(folder: &Path, module: &str) {
    let file = folder.join(module).with_extension(EXTENSION);
    fs::copy(example_library(module), file).unwrap();
}
