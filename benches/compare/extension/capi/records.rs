//! The derives, and the two whole jobs.

use python_capi::types::Str;
use python_capi::{FromPython, IntoPython, Object, Result, Serde};

use crate::orders::Order;

pub fn add_to(module: &Object<'_>) -> Result<()> {
    module.add::<make_reading>()?;
    module.add::<sum_reading>()?;
    module.add::<size_of_input>()?;
    module.add::<loads>()?;
    module.add::<copy_orders>()
}

#[derive(FromPython, IntoPython)]
struct Reading {
    sensor: String,
    time: i64,
    value: f64,
}

#[derive(FromPython)]
enum Input {
    Number(usize),
    Text(String),
}

#[python_capi::function]
fn make_reading(time: i64) -> Reading {
    let sensor = "boiler".to_owned();
    Reading {
        sensor,
        time,
        value: 0.5,
    }
}

#[python_capi::function]
fn sum_reading(reading: Reading) -> f64 {
    reading.sensor.len() as f64 + reading.time as f64 + reading.value
}

#[python_capi::function]
fn size_of_input(input: Input) -> usize {
    match input {
        Input::Number(size) => size,
        Input::Text(text) => text.len(),
    }
}

#[python_capi::function]
fn loads<'py>(text: &Str<'py>) -> Result<Object<'py>> {
    crate::reader::read(text)
}

#[python_capi::function]
fn copy_orders(orders: Serde<Vec<Order>>) -> Serde<Vec<Order>> {
    orders
}
