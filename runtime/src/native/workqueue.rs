//! Keeping calls apart in `workqueue`, the thread pool that numba uses if it finds no TBB or OpenMP.
//!
//! That pool aborts the process if two threads enter it at once. The GIL does not prevent it,
//! since numba releases the GIL around a parallel loop.

use crate::error::Result;
use crate::interpreter::fork::lock::ForkSafeLock;
use crate::object::{Object, Python};

/// Whether the code in a numba `CodeLibrary`, or a function that it calls, enters that pool.
pub(super) fn is_used_by(library: &Object<'_>) -> Result<bool> {
    // numba chooses a pool when it first compiles or loads a parallel loop. Until then this raises.
    let pool = library
        .py()
        .import("numba")?
        .call_method("threading_layer", ());
    if !pool.is_ok_and(|pool| pool.as_str().is_ok_and(|name| name == "workqueue")) {
        return Ok(false);
    }
    // This module has the callees too. Unlike `get_llvm_str`, it survives numba's cache on disk.
    let module = library.call_method("_get_module_for_linking", ())?;
    for function in module.getattr("functions")?.iter()? {
        if function?.getattr("name")?.eq("numba_parallel_for")? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Runs `call`, and if `uses_workqueue` first waits until no other such call is running.
pub(super) fn lock_if<T>(
    py: Python<'_>,
    uses_workqueue: bool,
    call: impl FnOnce() -> T,
) -> Result<T> {
    static LOCK: ForkSafeLock<()> = ForkSafeLock::new(());
    if uses_workqueue {
        LOCK.with(py, |_| call())
    } else {
        Ok(call())
    }
}
