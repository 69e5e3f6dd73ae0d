//! Type stubs: their text on every interpreter, and what mypy makes of it.

#[path = "../support/mod.rs"]
mod support;

mod hints;
mod text;

use python_capi::{Object, Python, Result};

/// The stub of a new module that `fill` has filled.
fn stub_of(name: &str, fill: impl FnOnce(&Object<'_>) -> Result<()>) -> Result<String> {
    Python::attach(|py| {
        let module = py.new_module(name)?;
        fill(&module)?;
        python_capi::stub(&module)
    })
}
