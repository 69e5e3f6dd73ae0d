fn main() {
    python_capi_pyo3_build::link()
}
