//! Compiled functions in both directions.

use python_capi::native::{Callable, NativeFn};
use python_capi::{CApi, Error, Object, Python, Result};

type Curve = NativeFn<fn(f64) -> f64>;

/// How many points are summed between two looks for Ctrl-C.
const STRETCH: i64 = 1 << 16;

pub fn add_to(module: &Object<'_>) -> Result<()> {
    let py = module.py();
    py.function("integrate")
        .doc("Integrates a native double(double) from a to b, by the midpoints of n steps.")
        .param("f")
        .param("a")
        .param("b")
        .param("n")
        .add_to(module, |py, (f, a, b, n): (Curve, f64, f64, i64)| {
            integrate(py, &f.into(), a, b, n)
        })?;
    py.function("native_square")
        .doc("Returns Rust's x * x, as a function that njit code accepts.")
        .add_to(module, |_, ()| Ok(Curve::from_fn(square)))
}

/// Unlike a `NativeFn`, a `Callable` returns what `f` raises.
fn integrate(py: Python<'_>, f: &Callable<fn(f64) -> f64>, a: f64, b: f64, n: i64) -> Result<f64> {
    if n < 1 {
        return Err(Error::value_error(format!("n must be at least 1, got {n}")));
    }
    let step = (b - a) / n as f64;
    let mut sum = 0.0;
    for first in (0..n).step_by(STRETCH as usize) {
        let points = (first..n)
            .take(STRETCH as usize)
            .map(|i| a + (i as f64 + 0.5) * step);
        sum += py.detach(|| points.map(|x| f.call((x,))).sum::<Result<f64>>())?;
        CApi::PyErr_CheckSignals(py)?;
    }
    Ok(sum * step)
}

extern "C" fn square(x: f64) -> f64 {
    x * x
}
