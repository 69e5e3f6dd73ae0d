//! Running a test, or some Python code, attached. An exception fails the test, with its traceback.

use python_capi::{FromPython, Python, Result};

use super::Scope;

/// Runs `test` with a namespace of its own, in which `setup` has run.
#[track_caller]
pub fn with(setup: &str, test: impl for<'py> FnOnce(&Scope<'py>) -> Result<()>) {
    attach(|py| test(&Scope::new(py, setup)?));
}

/// Runs `statements` in `__main__`, which the tests of one process share.
#[track_caller]
pub fn run(statements: &str) {
    attach(|py| py.run(statements));
}

/// The value of `expression` in `__main__`.
#[track_caller]
pub fn eval<T: for<'py> FromPython<'py>>(expression: &str) -> T {
    attach(|py| py.eval(expression)?.extract())
}

/// What `body` gives.
#[track_caller]
pub fn attach<T>(body: impl for<'py> FnOnce(Python<'py>) -> Result<T>) -> T {
    Python::attach(|py| body(py).inspect_err(|error| eprintln!("{}", error.traceback(py)))).unwrap()
}
