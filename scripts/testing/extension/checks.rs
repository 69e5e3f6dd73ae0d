//! A second module in the example's library, for what `use.py` tries without the default features.

use std::ffi::c_int;
use std::thread;

use python_capi::{Handle, Object, Python, Result, python_capi};

#[python_capi(manifest = "src/checks.toml")]
struct Api;

python_capi::extension!(_checks, init);

fn init(module: &Object<'_>) -> Result<()> {
    module.add::<call_on_a_thread>()?;
    module.add::<keep_calling>()?;
    module.add::<awaited>()?;
    module.add::<through_a_table>()
}

#[python_capi::function]
fn call_on_a_thread(py: Python<'_>, function: Handle) -> Result<Handle> {
    let call = move || Python::attach(|py| Ok(function.bind(py).call(())?.unbind()));
    py.detach(|| thread::spawn(call).join().unwrap())
}

/// Calls `function` on a Rust thread until Python exits, and never releases it.
#[python_capi::function]
fn keep_calling(function: Handle) {
    let function: &Handle = Box::leak(Box::new(function));
    let call = move || Python::attach(|py| function.bind(py).call(()).map(drop));
    thread::spawn(move || while call().is_ok() {});
}

#[python_capi::function]
async fn awaited(awaitable: Handle) -> Result<Handle> {
    Python::attach(|py| awaitable.bind(py).clone().into_future())?.await
}

#[python_capi::function]
fn through_a_table<'py>(py: Python<'py>, years: &Object<'py>) -> Result<Option<Object<'py>>> {
    let year = Api::PyLong_AsInt(py, &years.get_item("year")?)?;
    let date = Api::PyDate_FromDate(py, year, 1, 2)?;
    Api::PyODict_SetItem(py, years, &py.eval("'date'")?, &date)?;
    Api::PyDict_GetItemString(py, years, c"date")
}

/// For ctypes to call, before the library has been imported.
#[unsafe(no_mangle)]
extern "C" fn minor_version() -> c_int {
    // SAFETY: ctypes calls this from Python code, in the main interpreter.
    unsafe {
        python_capi::callback(-1, |py| {
            py.eval("__import__('sys').version_info[1]")?.extract()
        })
    }
}
