//! Patching types: through the Rust API, and from Python through the `toolbox` example.

#[path = "../support/mod.rs"]
mod support;

mod forking;
mod guard;
mod options;
mod scripts;

use python_capi::{Python, Result};

python_capi::allow_static_python!();

/// Patches reach the whole process, so each test has its own.
fn alone(test: impl for<'py> FnOnce(Python<'py>) -> Result<()>) {
    support::in_fresh_process(|| {
        support::attached::attach(|py| {
            py.run(PRELUDE)?;
            test(py)
        });
    });
}

const PRELUDE: &str = "
from collections import deque

def outcomes(action):
    seen = set()
    for _ in range(1000):
        try:
            seen.add(repr(action()))
        except Exception as error:
            seen.add(type(error).__name__)
    return ', '.join(sorted(seen))
";

/// Checks that 1,000 evaluations all give this `repr`, or all raise this exception.
#[track_caller]
fn always(py: Python<'_>, expression: &str, expected: &str) {
    let outcomes = py.eval(&format!("outcomes(lambda: {expression})")).unwrap();
    assert_eq!(outcomes.as_str().unwrap(), expected, "{expression}");
}
