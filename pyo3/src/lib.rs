//! Run a PyO3 program on whichever CPython its user has, with no link to libpython.
//!
//! ```ignore
//! // build.rs
//! fn main() {
//!     python_capi_pyo3_build::link()
//! }
//!
//! // src/main.rs
//! fn main() -> python_capi_pyo3::Result<()> {
//!     python_capi_pyo3::run(|| {
//!         pyo3::Python::attach(|py| println!("{:?}", py.version_info()));
//!     })
//! }
//! ```
//!
//! With PyO3's feature `auto-initialize`, `use python_capi_pyo3 as _;` can take the place of [`run`].
//! Python is then found at its first use. If none is, the program prints why and exits with 1.
//!
//! PyO3 needs its features `abi3-py39` and `extension-module`. This crate is for executables, on
//! x86-64 and aarch64 Linux with glibc. python-capi's manual has the rest, in `docs/pyo3-programs.md`.

#[cfg(all(
    target_os = "linux",
    target_env = "gnu",
    target_pointer_width = "64",
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
mod interpose;

pub use python_capi::{Error, ErrorKind, Finder, PythonBuilder, Result};

/// Finds and starts Python, then calls `program`, with this thread detached.
///
/// Python keeps running afterwards, and this may be called again, from any thread. PyO3's
/// `append_to_inittab!` must come before the first call.
///
/// # Errors
/// There is no Python that this build can run on, or it fails to start. `program` is then not called.
pub fn run<T>(program: impl FnOnce() -> T) -> Result<T> {
    run_with(PythonBuilder::default(), program)
}

/// As [`run`], with a choice of Python and options for starting it.
///
/// ```ignore
/// pyo3::append_to_inittab!(my_module);
/// let builder = python_capi_pyo3::PythonBuilder::default().sys_path("plugins");
/// python_capi_pyo3::run_with(builder, || pyo3::Python::attach(|py| py.import("my_module").is_ok()))?;
/// ```
///
/// # Errors
/// Those of [`run`]; or Python is already running, and is not as `builder` asks.
pub fn run_with<T>(builder: PythonBuilder, program: impl FnOnce() -> T) -> Result<T> {
    // Evaluated only in a program that calls this, so a workspace with this crate builds anywhere.
    const {
        assert!(
            cfg!(all(
                target_os = "linux",
                target_env = "gnu",
                target_pointer_width = "64",
                any(target_arch = "x86_64", target_arch = "aarch64")
            )),
            "python-capi-pyo3 needs x86-64 or aarch64 Linux with glibc; on this target, let PyO3 link to Python"
        );
    }
    builder.start()?;
    Ok(program())
}
