//! The derives, and the two whole jobs.

use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::adapter::Object;
use crate::adapter::types::Str;
use crate::orders::Order;

pub fn add_to(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(make_reading, module)?)?;
    module.add_function(wrap_pyfunction!(sum_reading, module)?)?;
    module.add_function(wrap_pyfunction!(size_of_input, module)?)?;
    module.add_function(wrap_pyfunction!(loads, module)?)?;
    module.add_function(wrap_pyfunction!(copy_orders, module)?)
}

#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
struct Reading {
    sensor: String,
    time: i64,
    value: f64,
}

#[derive(FromPyObject)]
enum Input {
    Number(usize),
    Text(String),
}

#[pyfunction]
fn make_reading(time: i64) -> Reading {
    let sensor = "boiler".to_owned();
    Reading {
        sensor,
        time,
        value: 0.5,
    }
}

#[pyfunction]
fn sum_reading(reading: Reading) -> f64 {
    reading.sensor.len() as f64 + reading.time as f64 + reading.value
}

#[pyfunction]
fn size_of_input(input: Input) -> usize {
    match input {
        Input::Number(size) => size,
        Input::Text(text) => text.len(),
    }
}

#[pyfunction]
fn loads(text: Bound<'_, PyString>) -> PyResult<Bound<'_, PyAny>> {
    let Object(value) = crate::reader::read(&Str(text))?;
    Ok(value)
}

#[pyfunction]
fn copy_orders<'py>(orders: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    let read: Vec<Order> = pythonize::depythonize(orders)?;
    Ok(pythonize::pythonize(orders.py(), &read)?)
}
