//! A mistake: python-capi-pyo3 in a shared library.

#[unsafe(no_mangle)]
extern "C" fn plugin_main() -> bool {
    python_capi_pyo3::run(|| pyo3::Python::attach(|_| ())).is_ok()
}
