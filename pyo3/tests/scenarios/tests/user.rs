//! Tests as a user writes them. They run on several threads, and any may be the first to need Python.

use pyo3::prelude::*;

fn sum() -> i64 {
    Python::attach(|py| py.eval(c"sum(range(5))", None, None)?.extract()).unwrap()
}

#[test]
fn inside_run() {
    assert_eq!(python_capi_pyo3::run(sum).unwrap(), 10);
}

#[test]
fn after_initialize() {
    Python::initialize();
    assert_eq!(sum(), 10);
}

#[test]
fn with_auto_initialize() {
    assert_eq!(sum(), 10);
}
