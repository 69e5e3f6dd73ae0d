use python_capi::{CApi, Python, python_capi};

#[python_capi(manifest = "slots.toml")]
struct Api;

// This is no clash.
impl Api {
    fn by_hand() {}
}

fn main() {
    Api::by_hand();
    _ = Python::attach(|py| Api::common_divisor(py, 12, 18));
    _ = Python::attach(|py| CApi::Py_BuildValue(py, c""));
}
