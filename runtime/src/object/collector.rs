//! Letting the cycle collector run while Rust, and no bytecode, is running.
//!
//! From 3.12 an allocation only asks for a collection. It takes place between two bytecodes or in
//! `PyErr_CheckSignals`, so never in a loop of C calls.

use std::cell::Cell;

use crate::capi::CApi;
use crate::error::Result;
use crate::object::Python;

thread_local! {
    /// Python is asked each time that this wraps round.
    static POLLS: Cell<u8> = const { Cell::new(0) };
}

/// Call it in each operation that can close a cycle. The error is that of a signal's handler.
#[inline(always)]
pub(crate) fn poll(py: Python<'_>) -> Result<()> {
    #[cold]
    #[inline(never)]
    fn ask(py: Python<'_>) -> Result<()> {
        match py.library().version().minor() {
            12.. => CApi::PyErr_CheckSignals(py),
            _ => Ok(()),
        }
    }
    let polls = POLLS.with(|polls| {
        polls.set(polls.get().wrapping_add(1));
        polls.get()
    });
    if polls == 0 { ask(py) } else { Ok(()) }
}
