//! What the test binaries share. In `tests/AREA/main.rs`:
//!
//! ```ignore
//! #[path = "../support/mod.rs"]
//! mod support;
//!
//! python_capi::allow_static_python!(); // `debian` and `3.15` have no shared library
//!
//! #[test]
//! fn starts_isolated() {
//!     // The closure runs in a new process, and its output comes back. The rest runs here.
//!     let Some(child) = support::fresh().env("PYTHONUTF8", "1").run(|| println!("hi")) else { return };
//!     assert!(child.success().stdout.contains("hi"));
//! }
//!
//! #[test]
//! fn needs_only_a_process_of_its_own() {
//!     support::in_fresh_process(|| assert_eq!(1 + 1, 2));
//! }
//!
//! #[test]
//! fn example_prints() {
//!     let output = support::run(Command::new(support::example("quickstart")).arg("a.json"));
//!     assert!(output.success().stdout.contains("…"));
//! }
//! ```
//!
//! - `scripts/test` runs each binary once for each interpreter; [`python`] is the current one.
//!   Tests inside a module named `once` run a single time: put there whatever needs no
//!   interpreter, or picks its own with [`pythons`], [`python_named`] or [`unusable`].
//! - [`attached`] runs a test in a namespace of its own, or Python code in `__main__`.
//! - Never probe for a package. Ask [`Interpreter::has`] whether it is meant to be there, so that a
//!   broken install fails. Where it is not, `return support::skip("it needs numba")`: a bare
//!   `return` would count as a pass.
//! - [`python_named`], [`unusable`] and [`tool`] give `None` for what this machine lacks. Just
//!   return: they have reported the skip, and with `CI=true` they panic instead.
//! - `scripts/test-platforms` runs the same binaries under Wine and qemu. A test that cannot run
//!   there says why, with `#[cfg_attr(windows, ignore = "why")]` or with [`skip`].

#![allow(dead_code, unused_imports, reason = "each test binary uses a part")]

pub mod attached;
mod executor;
mod interpreters;
mod platform;
mod process;
mod scope;

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX, EXE_SUFFIX};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

pub use executor::block_on;
pub use interpreters::{Interpreter, python, python_named, pythons, tool, unusable};
pub use platform::{EMULATOR, build_library, built_path, cc, install_extension, skip};
pub use process::{Fresh, Output, fresh, in_fresh_process, run, run_within};
#[cfg(unix)]
pub use process::{exit_from_fork, in_process_that_forks, wait_for_fork};
pub use scope::Scope;

/// Python code that imports `contextlib` and defines `raises(kind, text="")`, for a `with` statement.
pub const RAISES: &str = include_str!("raises.py");

/// The top folder of the checkout.
pub fn root() -> &'static Path {
    static PACKAGE: LazyLock<PathBuf> = LazyLock::new(|| built_path(env!("CARGO_MANIFEST_DIR")));
    let mut folders = PACKAGE.ancestors();
    folders
        .find(|folder| folder.join("scripts/test").exists())
        .expect("no scripts/test above")
}

/// The built example program `name`.
pub fn example(name: &str) -> PathBuf {
    built_example(&format!("{name}{EXE_SUFFIX}"))
}

/// The built `cdylib` example `name`.
pub fn example_library(name: &str) -> PathBuf {
    built_example(&format!("{DLL_PREFIX}{name}{DLL_SUFFIX}"))
}

fn built_example(file: &str) -> PathBuf {
    let test_binary = std::env::current_exe().unwrap();
    let profile = test_binary.ancestors().nth(2).unwrap();
    let path = profile.join("examples").join(file);
    assert!(
        path.exists(),
        "no {}: run `cargo build --examples`",
        path.display()
    );
    path
}
