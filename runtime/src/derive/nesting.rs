//! Keeps the conversion of a type that contains itself from overflowing the stack.

use std::cell::Cell;

use crate::error::{Error, Exception, Result};
use crate::interpreter::thread::native_stack;
use crate::interpreter::thread::record::RustFrames;
use crate::object::Python;

/// Python's default recursion limit. It also holds on a stack whose size cannot be known.
const DEEPEST: usize = 1000;

thread_local! {
    static DEPTH: Cell<usize> = const { Cell::new(0) };
}

/// Counts in [`DEPTH`] while it lives.
struct Level;

impl Drop for Level {
    #[inline]
    fn drop(&mut self) {
        DEPTH.set(DEPTH.get() - 1);
    }
}

/// Runs a derived conversion, unless it lies inside too many others.
#[inline]
pub fn nested<T>(py: Python<'_>, convert: impl FnOnce() -> Result<T>) -> Result<T> {
    let (depth, _level) = (DEPTH.replace(DEPTH.get() + 1), Level);
    if depth > 0 {
        check(py, depth)?;
    }
    convert()
}

fn check(py: Python<'_>, depth: usize) -> Result<()> {
    let message = if depth >= DEEPEST {
        format!("the value is nested deeper than {DEEPEST}, or contains itself")
    } else if native_stack::check(RustFrames::enter().thread()).is_err() {
        "the value is nested too deeply for this thread's stack, or contains itself".to_owned()
    } else {
        return Ok(());
    };
    // Made at once, or each of the levels would add its place to the message.
    Err(Error::new(&Exception::RecursionError.class(py)?, &message))
}
