//! The object API: protocols, calls, conversions, errors, and what Python can call.

#[path = "../support/mod.rs"]
mod support;

mod calls;
mod causes;
mod code;
mod conversions;
mod errors;
mod exactness;
mod extension;
mod functions;
mod in_place;
mod leaks;
mod loading;
mod markers;
mod protocols;
#[cfg(feature = "serde")]
mod serde;

use python_capi::{Python, Result};
use support::Scope;

/// Runs `test` attached, with a namespace of its own in which `setup` has run.
fn with(setup: &str, test: impl for<'py> FnOnce(&Scope<'py>) -> Result<()>) {
    Python::attach(|py| {
        test(&Scope::new(py, setup)?).inspect_err(|error| eprintln!("{}", error.traceback(py)))
    })
    .unwrap();
}

/// The text of the error that `result` must be.
#[track_caller]
fn message<T>(result: Result<T>) -> String {
    result.map(drop).expect_err("expected an error").to_string()
}
