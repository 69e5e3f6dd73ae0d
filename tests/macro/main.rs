//! What `#[python_capi]` generates, run on a real interpreter.

#[path = "../support/mod.rs"]
mod support;

mod arguments;
mod availability;
mod cython;
mod examples;
mod fallback;
mod fields;
mod first_catalog;
mod hygiene;
mod numbers;
mod once;
mod precautions;
mod results;
mod tables;
mod usage;

use python_capi::{Object, Python, Result, python_capi};

python_capi::allow_static_python!();

/// One entry for each form of wrapper.
#[python_capi(manifest = "tests/macro/forms.toml", unsafe(vouch))]
struct Forms;

/// Runs `test` attached, and checks that it leaves no exception pending.
#[track_caller]
fn attached(test: impl for<'py> FnOnce(Python<'py>) -> Result<()>) {
    let outcome = Python::attach(|py| {
        test(py)?;
        python_capi::Error::take(py).map_or(Ok(()), Err)
    });
    outcome.unwrap();
}

/// The message of a call that must fail.
#[track_caller]
fn refusal<T>(result: Result<T>) -> String {
    result.err().expect("the call succeeded").to_string()
}

/// The reference count, plus a constant.
fn references(object: &Object<'_>) -> isize {
    let count = object
        .py()
        .import("sys")
        .and_then(|sys| sys.call_method("getrefcount", (object,)));
    count.unwrap().extract().unwrap()
}
