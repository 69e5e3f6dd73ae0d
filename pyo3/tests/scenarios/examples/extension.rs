//! An ordinary PyO3 extension, which the package's build script must leave as it is.

#[pyo3::pymodule]
mod extension {
    #[pyo3::pyfunction]
    fn double(numbers: Vec<i64>) -> Vec<i64> {
        numbers.iter().map(|number| 2 * number).collect()
    }
}
