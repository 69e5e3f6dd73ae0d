//! The benchmark's extension, in PyO3's fastest form.

// So that the example's reader compiles as it is. See `adapter.rs`.
#[cfg(feature = "records")]
extern crate self as python_capi;

#[cfg(feature = "records")]
mod adapter;
mod calls;
mod conversions;
#[path = "../holders.rs"]
mod holders;
#[cfg(feature = "records")]
#[path = "../orders.rs"]
mod orders;
#[cfg(feature = "records")]
#[path = "../../../../examples/rust_json/reader.rs"]
mod reader;
#[cfg(feature = "records")]
mod records;
#[cfg(feature = "records")]
#[path = "../../../../examples/rust_json/shared.rs"]
mod shared;

#[cfg(feature = "records")]
use adapter::*;
use pyo3::prelude::{Bound, PyModule, PyResult, pymodule};

#[pymodule(gil_used = false)]
fn subject(module: &Bound<'_, PyModule>) -> PyResult<()> {
    #[cfg(feature = "records")]
    records::add_to(module)?;
    calls::add_to(module)?;
    conversions::add_to(module)
}
