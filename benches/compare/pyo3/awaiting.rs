//! Round trips between Rust's futures and asyncio, with pyo3-async-runtimes.

#[path = "../harness.rs"]
#[allow(dead_code, reason = "the rest is for the operations")]
mod harness;

use std::ffi::CString;

use harness::{measure, measure_batch};
use pyo3::prelude::*;
use pyo3_async_runtimes::tokio::{future_into_py, get_runtime};
use pyo3_async_runtimes::{TaskLocals, into_future_with_locals};

fn main() -> PyResult<()> {
    let locals = Python::attach(|py| {
        py.run(&CString::new(include_str!("../awaiting.py"))?, None, None)?;
        TaskLocals::new(py.eval(c"start_loop()", None, None)?).copy_context(py)
    })?;
    for (name, count) in harness::requests() {
        let result = match name.as_str() {
            "python" => await_python(&locals, count)?,
            // Every future is spawned on tokio, whether or not it needs that.
            "ready" | "spawned" => Python::attach(|py| await_rust(py, count))?,
            _ => panic!("no operation is named {name}"),
        };
        assert_eq!(result, 7);
    }
    Ok(())
}

fn await_python(locals: &TaskLocals, count: u64) -> PyResult<i64> {
    let echo = Python::attach(|py| py.eval(c"echo", None, None).map(Bound::unbind))?;
    Ok(measure(count, || {
        let task =
            Python::attach(|py| into_future_with_locals(locals, echo.bind(py).call1((7,))?))?;
        let result = get_runtime().block_on(task)?;
        Python::attach(|py| result.into_bound(py).extract())
    }))
}

#[pyfunction]
fn make(py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
    future_into_py(py, async { Ok(7) })
}

fn await_rust(py: Python<'_>, count: u64) -> PyResult<i64> {
    let (drive, make) = (py.eval(c"drive", None, None)?, wrap_pyfunction!(make, py)?);
    measure_batch(count, |count| drive.call1((&make, count))).extract()
}
