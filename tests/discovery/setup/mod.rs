//! A program that embeds Python, and the set-ups that it is run in.

#[cfg_attr(unix, path = "linux.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use python_capi::Python;

use crate::support::{self, Interpreter};
pub use platform::*;

pub const CHOICE: &str = "PYTHON_CAPI_PYTHON";
pub const TIMEOUT: &str = "PYTHON_CAPI_TIMEOUT";
/// The variables that say where pyenv and uv keep their Pythons.
pub const MANAGERS: [&str; 2] = ["PYENV_ROOT", "UV_PYTHON_INSTALL_DIR"];
/// Asks a test's process to start Python in the way that is meant for versions after 3.15.
pub const NAMED_OPTIONS: &str = "HOST_NAMED_OPTIONS";
pub const PRINT_EXECUTABLE: &str = "import sys; print(sys.executable)";
const STARTED: &str = "[host]\n";
const ERROR: i32 = 3;

struct Logger;

impl log::Log for Logger {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        eprintln!("{}", record.args());
    }

    fn flush(&self) {}
}

#[test]
#[ignore = "the program that `host` runs"]
fn program() {
    let Ok(code) = env::var("HOST_CODE") else {
        return;
    };
    log::set_logger(&Logger).unwrap();
    log::set_max_level(log::LevelFilter::Info);
    choose_how_to_start();
    print!("{STARTED}");
    if let Err(error) = Python::attach(|py| py.run(&code)) {
        println!("{:?}: {error}", error.kind());
        std::process::exit(ERROR);
    }
    std::process::exit(0);
}

pub fn choose_how_to_start() {
    if env::var_os(NAMED_OPTIONS).is_some() {
        python_capi::__private::start_with_named_options();
    }
}

/// A program that runs `code` on its main thread, in an empty environment.
pub fn host(code: &str) -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args([
        "--exact",
        "setup::program",
        "--ignored",
        "--nocapture",
        "--test-threads=1",
    ]);
    command.env_clear().envs(essential()).env("HOST_CODE", code);
    command
}

/// A fresh process with an empty environment.
pub fn bare() -> support::Fresh {
    let fresh = support::fresh().env_clear();
    essential().fold(fresh, |fresh, (name, value)| fresh.env(name, value))
}

/// The variables of an otherwise empty environment. The time limit is one that no load can reach,
/// and the Pythons in this machine's home folder are hidden.
pub fn essential() -> impl Iterator<Item = (&'static str, OsString)> {
    let names = ESSENTIAL.into_iter().chain([NAMED_OPTIONS]);
    let inherited = names.filter_map(|name| Some((name, env::var_os(name)?)));
    let hidden = MANAGERS.map(|name| (name, support::root().join("no such").into()));
    inherited.chain(hidden).chain([(TIMEOUT, "3600".into())])
}

#[track_caller]
pub fn outcome(command: &mut Command, code: i32) -> support::Output {
    let mut output = support::run(command);
    assert_eq!(output.status.code(), Some(code), "{output}");
    output.stdout = output
        .stdout
        .rsplit(STARTED)
        .next()
        .unwrap()
        .trim_end()
        .to_owned();
    output
}

/// What the code printed.
#[track_caller]
pub fn printed(command: &mut Command) -> String {
    outcome(command, 0).stdout
}

/// The error that the host got, and lived to print.
#[track_caller]
pub fn error(command: &mut Command) -> String {
    outcome(command, ERROR).stdout
}

#[track_caller]
pub fn assert_contains(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

pub fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

pub fn path_of(folders: impl IntoIterator<Item = impl AsRef<OsStr>>) -> OsString {
    env::join_paths(folders).unwrap()
}

pub fn prefix_of(executable: &Path) -> &Path {
    executable.ancestors().nth(2).unwrap()
}

pub fn write(file: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, content).unwrap();
}

/// A new venv of `python` at `folder`, and its executable. Python's own tool takes far longer.
pub fn venv(python: &Interpreter, folder: &Path) -> PathBuf {
    let home = python.base.parent().unwrap().display();
    write(&folder.join("pyvenv.cfg"), format!("home = {home}\n"));
    add_executables(python, &folder.join(BIN))
}

/// Its version as file names spell it: `3.12`, `3.14t`.
pub fn version_of(python: &Interpreter) -> String {
    let flavour = if python.free_threaded { "t" } else { "" };
    format!("3.{}{flavour}", python.minor)
}
