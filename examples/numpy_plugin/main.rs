//! A plugin that uses numpy, for a C program that knows nothing of Python.
//!
//! ```sh
//! cargo build --example numpy_plugin
//! cc examples/numpy_plugin/host.c -o target/host -ldl
//! target/host target/debug/examples/libnumpy_plugin.so   # needs a Python that has numpy
//! ```
//!
//! The host opens it `RTLD_LOCAL`, and numpy's own libraries still find Python's symbols. The host
//! may close it too: once it has used Python it stays in memory, since Python can still call it.

use std::ffi::c_int;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use python_capi::{Python, Result};

static CALLS: AtomicUsize = AtomicUsize::new(0);

/// Writes the median of `count` values to `result` and returns 0, or prints why not and returns -1.
///
/// # Safety
/// `values` points to `count` numbers, and `result` to room for one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plugin_median(
    values: *const f64,
    count: usize,
    result: *mut f64,
) -> c_int {
    // SAFETY: `values` points to `count` numbers. Python may keep what it is lent, so it gets a copy.
    let values = unsafe { std::slice::from_raw_parts(values, count) }.to_vec();
    match Python::attach(|py| median(py, values)) {
        Ok(median) => {
            // SAFETY: `result` points to room for one number.
            unsafe { result.write(median) };
            0
        }
        Err(error) => {
            eprintln!("plugin: {error}");
            -1
        }
    }
}

fn median(py: Python<'_>, values: Vec<f64>) -> Result<f64> {
    let numpy = py.import("numpy")?;
    if CALLS.fetch_add(1, Relaxed) == 0 {
        report_at_exit(py)?;
    }
    numpy.call_method("median", (py.lend(values)?,))?.extract()
}

/// Python calls this closure when the host exits, long after the host has closed the plugin.
fn report_at_exit(py: Python<'_>) -> Result<()> {
    let report = py.function("report").build(|py, (): ()| {
        let (calls, version) = (CALLS.load(Relaxed), py.library().version());
        println!("plugin: {calls} call(s) on Python {version}");
        Ok(())
    })?;
    py.import("atexit")?.call_method("register", (report,))?;
    Ok(())
}
