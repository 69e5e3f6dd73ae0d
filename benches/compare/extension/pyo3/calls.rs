//! Functions, methods and special methods.

use pyo3::exceptions::{PyIndexError, PyKeyError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

pub fn add_to(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(nothing, module)?)?;
    module.add_function(wrap_pyfunction!(add, module)?)?;
    module.add_function(wrap_pyfunction!(scale, module)?)?;
    module.add_function(wrap_pyfunction!(measure, module)?)?;
    module.add_function(wrap_pyfunction!(count_args, module)?)?;
    module.add_function(wrap_pyfunction!(count_kwargs, module)?)?;
    module.add_function(wrap_pyfunction!(with_options, module)?)?;
    module.add_function(wrap_pyfunction!(look_up, module)?)?;
    module.add_function(wrap_pyfunction!(apply, module)?)?;
    module.add_function(wrap_pyfunction!(record, module)?)?;
    module.add_class::<Point>()?;
    module.add_class::<Stack>()?;
    // PyO3's closures take a tuple, and are slower than this.
    module.add("closure", wrap_pyfunction!(add, module)?)
}

#[pyfunction]
fn nothing() {}

#[pyfunction]
fn add(a: i64, b: i64) -> i64 {
    a + b
}

#[pyfunction(signature = (x, by = 1, plus = 0))]
fn scale(x: i64, by: i64, plus: i64) -> i64 {
    x * by + plus
}

#[pyfunction]
fn measure(text: &str, factor: f64) -> f64 {
    text.len() as f64 * factor
}

#[pyfunction(signature = (*args))]
fn count_args(args: &Bound<'_, PyTuple>) -> usize {
    args.len()
}

#[pyfunction(signature = (**kwargs))]
fn count_kwargs(kwargs: Option<&Bound<'_, PyDict>>) -> usize {
    kwargs.map_or(0, |kwargs| kwargs.len())
}

#[pyfunction(signature = (x, **_options))]
fn with_options(x: i64, _options: Option<&Bound<'_, PyDict>>) -> i64 {
    x
}

#[pyfunction]
fn look_up(key: &str) -> PyResult<i64> {
    Err(PyKeyError::new_err(key.to_owned()))
}

#[pyfunction]
fn apply(function: &Bound<'_, PyAny>, x: i64) -> PyResult<i64> {
    function.call1((x,))?.extract()
}

#[pyfunction]
fn record(py: Python<'_>, id: i64) -> PyResult<Bound<'_, PyDict>> {
    let dict = PyDict::new(py);
    dict.set_item(intern!(py, "id"), id)?;
    dict.set_item(intern!(py, "score"), 0.5)?;
    dict.set_item(intern!(py, "active"), true)?;
    Ok(dict)
}

#[pyclass(frozen, immutable_type)]
#[derive(PartialEq, PartialOrd)]
struct Point {
    #[pyo3(get)]
    x: i64,
    y: i64,
}

#[pymethods]
impl Point {
    #[new]
    fn new(x: i64, y: i64) -> Self {
        Self { x, y }
    }

    #[staticmethod]
    fn area(width: i64, height: i64) -> i64 {
        width * height
    }

    fn dot(&self, other: &Self) -> i64 {
        self.x * other.x + self.y * other.y
    }

    fn __eq__(&self, other: &Self) -> bool {
        self == other
    }

    fn __lt__(&self, other: &Self) -> bool {
        self < other
    }

    fn __hash__(&self) -> i64 {
        self.x * 31 + self.y
    }

    fn __add__(&self, other: &Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }

    fn __call__(&self, t: i64) -> i64 {
        self.x * t + self.y
    }

    fn __repr__(&self) -> String {
        format!("Point({}, {})", self.x, self.y)
    }
}

#[pyclass(immutable_type)]
struct Stack {
    items: Vec<i64>,
    #[pyo3(get, set)]
    limit: i64,
}

#[pymethods]
impl Stack {
    #[new]
    fn new(items: Vec<i64>) -> Self {
        Self { items, limit: 0 }
    }

    fn raise_limit(&mut self, to: i64) -> i64 {
        self.limit = self.limit.max(to);
        self.limit
    }

    fn __len__(&self) -> usize {
        self.items.len()
    }

    fn __bool__(&self) -> bool {
        !self.items.is_empty()
    }

    fn __getitem__(&self, index: usize) -> PyResult<i64> {
        let item = self.items.get(index).copied();
        item.ok_or_else(|| PyIndexError::new_err("no such item"))
    }

    fn __setitem__(&mut self, index: usize, value: i64) -> PyResult<()> {
        let item = self.items.get_mut(index);
        *item.ok_or_else(|| PyIndexError::new_err("no such item"))? = value;
        Ok(())
    }

    fn __contains__(&self, value: i64) -> bool {
        self.items.contains(&value)
    }

    fn __iter__(&self) -> Items {
        Items(self.items.clone().into_iter())
    }
}

#[pyclass(immutable_type)]
struct Items(std::vec::IntoIter<i64>);

#[pymethods]
impl Items {
    fn __iter__(this: Bound<'_, Self>) -> Bound<'_, Self> {
        this
    }

    fn __next__(&mut self) -> Option<i64> {
        self.0.next()
    }
}
