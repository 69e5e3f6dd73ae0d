//! `python-capi add`, `check` and `show`, run as a user runs them.

#[path = "../../../tests/support/mod.rs"]
mod support;

mod add;
mod advice;
mod catalog;
mod cython;
mod mismatches;
mod numbers;
mod schema;
mod setup;
mod show;
mod tables;
mod versions;

use std::fs;
use std::path::Path;
use std::process::Command;

use support::Output;
use tempfile::TempDir;

/// A folder with a `symbols.toml`.
struct Project(TempDir);

impl Project {
    fn new(manifest: impl AsRef<[u8]>) -> Self {
        let folder = tempfile::Builder::new()
            .prefix("my projé ")
            .tempdir()
            .unwrap();
        fs::write(folder.path().join("symbols.toml"), manifest).unwrap();
        Self(folder)
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn command(&self, subcommand: &str) -> Command {
        let mut command = Command::new(support::built_path(env!("CARGO_BIN_EXE_python-capi")));
        command.arg(subcommand).current_dir(self.path());
        command
    }

    /// `check` against the interpreter under test.
    fn checker(&self) -> Command {
        let mut command = self.command("check");
        command.arg("--python").arg(&support::python().executable);
        command
    }

    fn check(&self) -> Output {
        support::run(&mut self.checker())
    }
}

/// Asserts the exit status, and that each of `phrases` was printed.
#[track_caller]
fn expect(output: &Output, status: i32, phrases: &[&str]) {
    assert_eq!(output.status.code(), Some(status), "{output}");
    for phrase in phrases {
        let is_printed = output.stdout.contains(phrase) || output.stderr.contains(phrase);
        assert!(is_printed, "no {phrase:?} in {output}");
    }
}
