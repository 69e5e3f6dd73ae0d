//! Type stubs: their text on every interpreter, what mypy makes of it, and the example that ships one.

#[path = "../support/mod.rs"]
mod support;

mod checkers;
mod editor;
mod hints;
mod sample;
mod text;

use python_capi::{Object, Python, Result};

python_capi::allow_static_python!();

/// The stub of a new module that `fill` has filled.
fn stub_of(name: &str, fill: impl FnOnce(&Object<'_>) -> Result<()>) -> Result<String> {
    Python::attach(|py| {
        let module = py.new_module(name)?;
        fill(&module)?;
        python_capi::stub(&module)
    })
}
