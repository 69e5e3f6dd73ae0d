//! Converting times with PyO3's `chrono` feature.

#[allow(dead_code, reason = "this program uses a part")]
#[path = "../harness.rs"]
mod harness;
#[path = "../times.rs"]
mod times;

use std::hint::black_box;

use harness::measure;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

fn main() -> PyResult<()> {
    Python::attach(|py| {
        harness::requests().try_for_each(|(name, count)| match name.split_once('-') {
            Some((action, "naive")) => time(py, action, times::naive(), count),
            Some((action, "utc")) => time(py, action, times::utc(), count),
            Some((action, "offset")) => time(py, action, times::offset(), count),
            _ => panic!("no operation is named {name}"),
        })
    })
}

fn time<'py, T>(py: Python<'py>, action: &str, time: T, count: u64) -> PyResult<()>
where
    T: IntoPyObject<'py> + for<'a> FromPyObject<'a, 'py, Error = PyErr> + Copy + PartialEq,
{
    let object = time.into_bound_py_any(py)?;
    match action {
        "to" => assert!(measure(count, || black_box(time).into_bound_py_any(py)).eq(object)?),
        _ => assert!(measure(count, || black_box(&object).extract::<T>()) == time),
    }
    Ok(())
}
