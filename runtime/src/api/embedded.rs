//! Running the Python files that are compiled into this crate.

use crate::error::Result;
use crate::object::{Object, Python};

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
