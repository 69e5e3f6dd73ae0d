//! Buffers in both directions, and the `udf` example.

#[path = "../support/mod.rs"]
mod support;

mod arrays;
mod exactness;
mod leaks;
mod lending;
mod reading;
mod udf;

use python_capi::{Python, Result};
use support::Scope;

python_capi::allow_static_python!();

/// Runs `test` attached, with a namespace of its own.
fn with_scope(test: impl for<'py> FnOnce(Python<'py>, &Scope<'py>) -> Result<()>) {
    support::attached::with("import array, ctypes, gc, io, sys", |scope| {
        if support::python().has("numpy") {
            scope.run("import numpy as np")?;
        }
        test(scope.py, scope)
    });
}
