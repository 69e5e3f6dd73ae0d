//! PyO3's operations, with no link to Python.

#[path = "../pyo3/operations.rs"]
mod operations;

use python_capi_pyo3 as _;

fn main() -> pyo3::PyResult<()> {
    operations::main()
}
