use python_capi::python_capi;

#[python_capi]
struct Fields {
    PyDate_FromDate: unsafe extern "C" fn(),
    PyList_Check: unsafe extern "C" fn(),
}

fn main() {}
