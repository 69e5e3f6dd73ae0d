//! Python uses a Rust class and function. `capi/classes.rs` is its twin.

#[path = "../harness.rs"]
#[allow(dead_code, reason = "the rest is for the operations")]
mod harness;

use std::ffi::CString;

use pyo3::prelude::*;

#[pyclass]
struct Counter {
    #[pyo3(get)]
    total: i64,
}

#[pymethods]
impl Counter {
    #[new]
    #[pyo3(signature = (start = 0))]
    fn new(start: i64) -> Self {
        Self { total: start }
    }

    fn add(&mut self, by: i64) -> i64 {
        self.total += by;
        self.total
    }

    fn __len__(&self) -> usize {
        self.total as usize
    }
}

#[pyfunction]
#[pyo3(signature = (x, by = 1, plus = 0))]
fn scale(x: i64, by: i64, plus: i64) -> i64 {
    x * by + plus
}

fn main() -> PyResult<()> {
    Python::attach(|py| {
        py.run(&CString::new(include_str!("../classes.py"))?, None, None)?;
        let module = PyModule::new(py, "subjects")?;
        module.add_class::<Counter>()?;
        module.add_function(wrap_pyfunction!(scale, &module)?)?;
        for (name, count) in harness::requests() {
            let drive = py.eval(&CString::new(name)?, None, None)?;
            let last = harness::measure_batch(count, |count| drive.call1((&module, count)));
            assert_eq!(last.extract::<i64>()?, 3000);
        }
        Ok(())
    })
}
