//! Where stubs find descriptions: in the `dict` of a class, or of a function's `__self__`.

use super::description::Description;
use crate::error::Result;
use crate::export::opaque;
use crate::object::Object;

const KEY: &str = "_python_capi";

/// Notes the members of a class, or the one function that `namespace` belongs to.
pub(crate) fn write(namespace: &Object<'_>, descriptions: Vec<Description>) -> Result<()> {
    namespace.set_item(KEY, opaque::wrap(namespace.py(), descriptions)?)
}

/// What this copy of the crate wrote in `namespace`.
pub(crate) fn read(namespace: &Object<'_>) -> Result<Option<Vec<Description>>> {
    let record = namespace.call_method("get", (KEY,))?;
    Ok(opaque::unwrap(&record).ok().cloned())
}
