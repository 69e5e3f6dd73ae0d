//! The least program, which is quick to link again with each mistake.

use python_capi_pyo3 as _;

fn main() {
    pyo3::Python::initialize();
}
