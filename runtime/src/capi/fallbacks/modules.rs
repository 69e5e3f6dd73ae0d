//! Modules and imports.

use std::ffi::CStr;

use super::builtin;
use crate::capi::catalog::constants::MODULE_SIZE_WORD;
use crate::capi::wrapper::decode;
use crate::capi::{CApi, plain};
use crate::error::Result;
use crate::ffi::Py_ssize_t;
use crate::object::{Object, Python};

#[inline]
pub fn PyModule_AddObjectRef<'py>(
    py: Python<'py>,
    module: &Object<'py>,
    name: &CStr,
    value: &Object<'py>,
) -> Result<()> {
    CApi::PyDict_SetItemString(py, &CApi::PyModule_GetDict(py, module)?, name, value)
}

#[inline]
pub fn PyModule_Add<'py>(
    py: Python<'py>,
    module: &Object<'py>,
    name: &CStr,
    value: Object<'py>,
) -> Result<()> {
    CApi::PyModule_AddObjectRef(py, module, name, &value)
}

#[inline]
pub fn PyModule_AddType<'py>(
    py: Python<'py>,
    module: &Object<'py>,
    class: &Object<'py>,
) -> Result<()> {
    let parts = CApi::PyUnicode_RPartition(
        py,
        &CApi::PyType_GetName(py, class)?,
        &plain::string(py, ".")?,
    )?;
    // The part may be the name itself, and that may be of a subclass.
    let name = CApi::PyUnicode_FromObject(py, &CApi::PyTuple_GetItem(py, &parts, 2)?)?;
    CApi::PyDict_SetItem(py, &CApi::PyModule_GetDict(py, module)?, &name, class)
}

#[inline]
pub fn PyModule_GetStateSize(_py: Python<'_>, module: &Object<'_>) -> Result<Py_ssize_t> {
    Ok(builtin::definition_word(module, MODULE_SIZE_WORD)?.unwrap_or(0) as Py_ssize_t)
}

#[inline]
pub fn PyImport_ImportModuleAttr<'py>(
    py: Python<'py>,
    module: &Object<'py>,
    attribute: &Object<'py>,
) -> Result<Object<'py>> {
    CApi::PyObject_GetAttr(py, &CApi::PyImport_Import(py, module)?, attribute)
}

#[inline]
pub fn PyImport_ImportModuleAttrString<'py>(
    py: Python<'py>,
    module: &CStr,
    attribute: &CStr,
) -> Result<Object<'py>> {
    PyImport_ImportModuleAttr(py, &decode(py, module)?, &decode(py, attribute)?)
}

#[inline]
pub fn PyImport_AddModuleRef<'py>(py: Python<'py>, name: &CStr) -> Result<Object<'py>> {
    CApi::PyImport_AddModule(py, name)
}
