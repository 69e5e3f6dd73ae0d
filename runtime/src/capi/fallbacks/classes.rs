//! The names of types, and what their instances support.

use super::builtin::{member, special};
use crate::capi::catalog::offsets::{BF_GETBUFFER, TP_AS_BUFFER};
use crate::capi::{CApi, plain};
use crate::error::Result;
use crate::object::{Object, Python};

#[inline]
pub fn PyType_GetName<'py>(_py: Python<'py>, class: &Object<'py>) -> Result<Object<'py>> {
    member(CApi::PyType_Type, class, c"__name__")
}

#[inline]
pub fn PyType_GetQualName<'py>(_py: Python<'py>, class: &Object<'py>) -> Result<Object<'py>> {
    member(CApi::PyType_Type, class, c"__qualname__")
}

#[inline]
pub fn PyType_GetModuleName<'py>(_py: Python<'py>, class: &Object<'py>) -> Result<Object<'py>> {
    member(CApi::PyType_Type, class, c"__module__")
}

#[inline]
pub fn PyType_GetFullyQualifiedName<'py>(
    py: Python<'py>,
    class: &Object<'py>,
) -> Result<Object<'py>> {
    let (module, name) = (
        PyType_GetModuleName(py, class)?,
        PyType_GetQualName(py, class)?,
    );
    if !CApi::PyUnicode_Check(py, &module)?
        || matches!(module.as_str(), Ok("builtins" | "__main__"))
    {
        return Ok(name);
    }
    let parts = plain::tuple_of(py, [module, name].into_iter())?;
    CApi::PyUnicode_Join(py, &plain::string(py, ".")?, &parts)
}

#[inline]
pub fn PyType_SUPPORTS_WEAKREFS(py: Python<'_>, class: &Object<'_>) -> Result<bool> {
    CApi::PyObject_IsTrue(py, &member(CApi::PyType_Type, class, c"__weakrefoffset__")?)
}

#[inline]
pub fn PyIndex_Check(_py: Python<'_>, object: &Object<'_>) -> Result<bool> {
    Ok(special(object, c"__index__")?.is_some())
}

#[inline]
pub fn PyDescr_IsData(_py: Python<'_>, descriptor: &Object<'_>) -> Result<bool> {
    Ok(special(descriptor, c"__set__")?.is_some() || special(descriptor, c"__delete__")?.is_some())
}

/// Before 3.12 the slot has no special method, and asking for a buffer could copy or lock data.
#[inline]
pub fn PyObject_CheckBuffer(_py: Python<'_>, object: &Object<'_>) -> Result<bool> {
    let procedures = TP_AS_BUFFER.require("PyObject_CheckBuffer")?;
    // SAFETY: both offsets are verified for this build, and the object keeps its type alive.
    unsafe {
        let procedures = object
            .type_ptr()
            .byte_add(procedures)
            .cast::<*mut u8>()
            .read();
        Ok(!procedures.is_null() && BF_GETBUFFER.read::<usize>(procedures) != Some(0))
    }
}
