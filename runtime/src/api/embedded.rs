//! Running the Python files that are compiled into this crate.

use crate::error::Result;
use crate::object::{Handle, Object, Python};
use crate::process::OnceCell;

/// The globals of `NAME.py` beside the caller, which runs at its first use.
macro_rules! globals {
    ($py:expr, $name:literal) => {{
        static KEPT: $crate::process::OnceCell<$crate::object::Handle> =
            $crate::process::OnceCell::new();
        $crate::api::embedded::run_once(&KEPT, $py, $name, include_str!(concat!($name, ".py")))
    }};
}
pub(crate) use globals;

/// Exit uses this, so it waits for no other thread: two may run the file, and the first to end wins.
pub(crate) fn run_once<'py>(
    kept: &'static OnceCell<Handle>,
    py: Python<'py>,
    name: &str,
    source: &str,
) -> Result<&'py Object<'py>> {
    if let Some(globals) = kept.get() {
        return Ok(globals.bind(py));
    }
    let globals = run(py, name, source, &[])?.unbind();
    Ok(kept.get_or_init(|| globals).bind(py))
}

/// Runs `source` as a module that is not in `sys.modules`, and gives its globals. It starts with
/// the `given` ones. Tracebacks call it `<python-capi name>`.
pub(crate) fn run<'py>(
    py: Python<'py>,
    name: &str,
    source: &str,
    given: &[(&str, Object<'py>)],
) -> Result<Object<'py>> {
    let globals = py.dict([("__name__", "python_capi")])?;
    for (name, value) in given {
        globals.set_item(*name, value)?;
    }
    let builtins = py.import("builtins")?;
    let file = format!("<python-capi {name}>");
    let code = builtins.call_method("compile", (source, file, "exec"))?;
    builtins.call_method("exec", (code, &globals))?;
    Ok(globals)
}
