//! What `FunctionBuilder` checks as the program runs, and the macros as they compile.

use crate::api::IntoPython;
use crate::error::Result;
use crate::export::callable::description::{Parameter, ParameterKind};
use crate::object::Python;

/// Python's keywords. Importing `keyword` could wait for ever in the child of a fork.
const KEYWORDS: &str = python_capi_macros::python_keywords!();

/// Why a built-in function cannot have `parameter` after `earlier`.
pub(super) fn fault_in(
    py: Python<'_>,
    parameter: &Parameter,
    earlier: &[Parameter],
) -> Result<Option<String>> {
    let name = &*parameter.name;
    let unreadable = |why: &str| Some(format!("has the parameter {name:?}, which {why}"));
    let text = name.into_python(py)?;
    Ok(if !text.call_method("isidentifier", ())?.is_truthy()? {
        unreadable("is not an identifier")
    } else if !name.is_ascii() {
        unreadable("is not ASCII, as `inspect` needs of a built-in function; rename it")
    } else if KEYWORDS.split(' ').any(|keyword| keyword == name) {
        unreadable(&format!("is a keyword of Python; name it \"{name}_\""))
    } else if earlier.iter().any(|other| other.name == name) {
        Some(format!("has two parameters named '{name}'"))
    } else if parameter.kind != ParameterKind::KeywordOnly
        && parameter.default.is_none()
        && earlier.iter().any(|other| other.default.is_some())
    {
        Some(format!(
            "needs '{name}' before its optional parameters, or after `keyword_only`"
        ))
    } else {
        None
    })
}
