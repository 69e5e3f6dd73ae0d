//! Making an `async fn` pass `inspect.iscoroutinefunction`, by which frameworks decide what to await.

use crate::api::embedded;
use crate::error::Result;
use crate::object::{Handle, Object};
use crate::process::OnceCell;

/// What takes the place of `builtin`, which is a function or a method's descriptor.
pub(crate) fn wrap(builtin: Object<'_>) -> Result<Object<'_>> {
    static WRAP: OnceCell<Handle> = OnceCell::new();
    let py = builtin.py();
    let wrap = WRAP.get_or_try_init(py, || {
        let globals = embedded::run(py, "coroutine", include_str!("coroutine.py"), &[])?;
        Ok(globals.get_item("wrap")?.unbind())
    })?;
    wrap.bind(py).call((builtin,))
}
