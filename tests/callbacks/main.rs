//! `python_capi::callback`, as the body of functions that CPython and other C code call.

#[path = "../support/mod.rs"]
mod support;

mod detached;
mod exit;
mod hooks;

use python_capi::{Error, Python, Result};
use support::Scope;

python_capi::allow_static_python!();

/// Defines `raises`, and `unraisable()`, which takes the text of what has been reported so far.
const PRELUDE: &str = "
import ctypes, io, sys, threading
sys.stderr = io.StringIO()
def unraisable():
    text, sys.stderr = sys.stderr.getvalue(), io.StringIO()
    return text
";

/// Runs `test` in a process of its own, since a hook cannot be removed and reports are shared.
fn isolated(test: impl for<'py> FnOnce(&Scope<'py>) -> Result<()>) {
    let setup = format!("{}{PRELUDE}", support::RAISES);
    // A backtrace of each panic would take most of the time.
    let child = support::fresh().env("RUST_BACKTRACE", "0");
    if let Some(output) = child.run(|| support::attached::with(&setup, test)) {
        output.success();
    }
}

/// What the tests' callbacks do for a word.
fn act(py: Python<'_>, word: &str) -> Result<()> {
    match word {
        "error" => Err(Error::value_error("refused")),
        "exception" => py.eval("1 / 0").map(drop),
        "panic" => panic!("on purpose"),
        // This fails if an exception is pending.
        _ => py.eval("len('text')").map(drop),
    }
}
