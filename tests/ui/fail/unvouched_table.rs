use python_capi::python_capi;

#[python_capi(manifest = "table.toml")]
struct Api;

fn main() {
    Api::symbols().spam().is_available();
}
