//! Making operators reach special methods.
//!
//! A special method is an ordinary method in the class's `dict`. The class's slots are those that
//! CPython gives a Python class with the same methods, so reflected operands, `__getattr__`, the
//! priority of subclasses and the checks on results all follow the running version's own rules.

use std::ffi::c_int;
use std::ops::RangeInclusive;

use super::member::{Code, Member};
use crate::capi::CApi;
use crate::error::Result;
use crate::export::heap_type::TypeSlot;
use crate::ffi;
use crate::object::{Object, Python};

/// Every slot that a special method can fill, but for those that make and destroy an instance.
const SLOTS: [RangeInclusive<c_int>; 8] = [
    ffi::Py_mp_ass_subscript..=ffi::Py_sq_repeat,
    ffi::Py_tp_call..=ffi::Py_tp_call,
    ffi::Py_tp_descr_get..=ffi::Py_tp_descr_set,
    ffi::Py_tp_getattro..=ffi::Py_tp_hash,
    ffi::Py_tp_iter..=ffi::Py_tp_iternext,
    ffi::Py_tp_repr..=ffi::Py_tp_richcompare,
    ffi::Py_tp_setattro..=ffi::Py_tp_str,
    ffi::Py_nb_matrix_multiply..=ffi::Py_am_anext,
];

/// The slots of a Python class that has the special methods among `members`.
pub(super) fn slots(py: Python<'_>, members: &[Member]) -> Result<Vec<TypeSlot>> {
    let methods = members
        .iter()
        .filter(|member| matches!(member.code, Code::Method(_)));
    let names = methods.map(|member| &*member.description.name);
    let namespace = py.dict(
        names
            .filter(|name| name.starts_with("__"))
            .map(|name| (name, true)),
    )?;
    if namespace.is_empty()? {
        return Ok(Vec::new());
    }
    let model = CApi::PyType_Type(py)?.call(("model", py.tuple::<()>([])?, namespace))?;
    let mut slots = Vec::new();
    for slot in SLOTS.into_iter().flatten() {
        // SAFETY: the model is a heap type, and every version has these slots.
        let function = unsafe { CApi::PyType_GetSlot(py, &model, slot) }?;
        if !function.is_null() {
            slots.push((slot, function.cast_const().cast()));
        }
    }
    Ok(slots)
}

/// Removes the methods that Python derived from [`slots`]. Each would call its slot, which would call it.
pub(super) fn remove_wrappers(namespace: &Object<'_>) -> Result<()> {
    let items = CApi::PyDict_Items(namespace.py(), namespace)?;
    for (name, value) in items.extract::<Vec<(Object<'_>, Object<'_>)>>()? {
        if value.is_exactly(CApi::symbols().PyWrapperDescr_Type()) {
            namespace.del_item(name)?;
        }
    }
    Ok(())
}
