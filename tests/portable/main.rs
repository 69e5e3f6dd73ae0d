//! What must hold whatever the word size and byte order, with or without verified layouts.
//!
//! `scripts/testing/targets.py` also runs this on i686 and s390x, where it can start no process.

#[path = "../support/scope.rs"]
#[allow(dead_code, reason = "each test binary uses a part")]
mod scope;

mod functions;
mod layouts;

use python_capi::{Python, Result};
use scope::Scope;

python_capi::allow_static_python!();

#[track_caller]
fn with_scope(setup: &str, test: impl for<'py> FnOnce(Python<'py>, &Scope<'py>) -> Result<()>) {
    Python::attach(|py| test(py, &Scope::new(py, setup)?)).unwrap();
}
