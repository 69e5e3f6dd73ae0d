//! Recognising the objects of a package without importing it: none can come from one that is not loaded.

use super::name_cache::with_name;
use crate::capi::CApi;
use crate::error::Result;
use crate::object::Object;

/// `module.name`, if the module has been imported. `near` only supplies the token.
pub(crate) fn loaded<'py>(
    near: &Object<'py>,
    module: &str,
    name: &str,
) -> Result<Option<Object<'py>>> {
    let py = near.py();
    match with_name(py, module, |name| CApi::PyImport_GetModule(py, name))? {
        Some(module) => module.optional_attribute(name),
        None => Ok(None),
    }
}

/// Whether `object` is a `module.class`. This goes by the real type, since a proxy's
/// `__class__` says nothing of its memory.
pub(crate) fn is_instance(object: &Object<'_>, module: &str, class: &str) -> Result<bool> {
    Ok(!is_builtin(object)
        && loaded(object, module, class)?.is_some_and(|class| object.is_of(&class)))
}

/// Whether the object's exact type is one of the common ones, which no package defines.
#[inline]
pub(crate) fn is_builtin(object: &Object<'_>) -> bool {
    let (symbols, own) = (CApi::symbols(), Some(object.type_ptr()));
    own == symbols.PyUnicode_Type().find()
        || own == symbols.PyLong_Type().find()
        || own == symbols.PyFloat_Type().find()
        || own == symbols.PyDict_Type().find()
        || own == symbols.PyList_Type().find()
        || own == symbols.PyBool_Type().find()
        || own == symbols.PyTuple_Type().find()
        || object.is_none()
}
