//! A PyO3 program with a class, a module and numpy arrays. One file runs on CPython 3.9 and later.
//!
//! Only the call of `run` knows of python-capi. The Python that is chosen must have numpy.

use std::error::Error;

use numpy::{PyArray1, PyReadonlyArray1, ToPyArray};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// The mean of all the values that it has been given.
#[pyclass]
#[derive(Default)]
struct Mean {
    #[pyo3(get)]
    count: usize,
    sum: f64,
}

#[pymethods]
impl Mean {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn add(&mut self, values: PyReadonlyArray1<'_, f64>) {
        let values = values.as_array();
        self.count += values.len();
        self.sum += values.sum();
    }

    fn value(&self) -> PyResult<f64> {
        match self.count {
            0 => Err(PyValueError::new_err("no values yet")),
            count => Ok(self.sum / count as f64),
        }
    }
}

#[pyfunction]
fn squares(py: Python<'_>, count: u32) -> Bound<'_, PyArray1<f64>> {
    Vec::from_iter((1..=count).map(|n| f64::from(n).powi(2))).to_pyarray(py)
}

#[pymodule]
mod stats {
    #[pymodule_export]
    use super::{Mean, squares};
}

const SCRIPT: &std::ffi::CStr = cr#"
import sys
import stats

print("Python %d.%d in %s" % (*sys.version_info[:2], sys.prefix))
mean = stats.Mean()
try:
    mean.value()
except ValueError as error:
    print("refused:", error)
mean.add(stats.squares(4))
print("the mean of", mean.count, "squares is", mean.value())
"#;

fn main() -> Result<(), Box<dyn Error>> {
    pyo3::append_to_inittab!(stats);
    python_capi_pyo3::run(|| Python::attach(|py| py.run(SCRIPT, None, None)))??;
    Ok(())
}
