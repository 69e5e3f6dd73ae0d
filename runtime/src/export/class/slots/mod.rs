//! Making operators reach special methods.
//!
//! A special method is an ordinary method in the class's `dict`. The class fills just the slots that
//! CPython fills for a Python class with the same names. Most get code that calls Rust [directly](direct).
//! The others, and those of a subclass in Python, get CPython's dispatcher, which looks the name up.

mod buffer;
pub(super) mod direct;
pub(crate) mod special;

use std::ffi::c_int;
use std::ops::RangeInclusive;

use super::level::Level;
use crate::api::IntoPython;
use crate::capi::CApi;
use crate::error::Result;
use crate::export::heap_type::TypeSlot;
use crate::ffi;
use crate::object::{Object, Python};

/// Every slot that a special method can fill, but for those that make and destroy an instance.
const SLOTS: [RangeInclusive<c_int>; 8] = [
    ffi::Py_bf_getbuffer..=ffi::Py_sq_repeat,
    ffi::Py_tp_call..=ffi::Py_tp_call,
    ffi::Py_tp_descr_get..=ffi::Py_tp_descr_set,
    ffi::Py_tp_getattro..=ffi::Py_tp_hash,
    ffi::Py_tp_iter..=ffi::Py_tp_iternext,
    ffi::Py_tp_repr..=ffi::Py_tp_richcompare,
    ffi::Py_tp_setattro..=ffi::Py_tp_str,
    ffi::Py_nb_matrix_multiply..=ffi::Py_am_anext,
];

/// The slots for the special methods of a class and its Rust bases.
pub(super) fn of(py: Python<'_>, level: &'static Level) -> Result<Vec<TypeSlot>> {
    let Some(model) = model(py, level)? else {
        return Ok(Vec::new());
    };
    let mut slots = Vec::new();
    // A direct slot knows only of Rust methods.
    let gains_equality = level
        .lineage()
        .flat_map(Level::mixins)
        .any(|name| name == "__eq__");
    let is_lacking = |slot| level.collection.is_some_and(|it| it.lacks(slot));
    for slot in SLOTS
        .into_iter()
        .flatten()
        .filter(|&slot| !is_lacking(slot))
    {
        let function = match level
            .direct_slots
            .iter()
            .find(|it| it.0 == slot && !it.1.is_null())
            .filter(|_| slot != ffi::Py_tp_richcompare || !gains_equality)
        {
            Some(&(_, direct)) => direct,
            None if buffer::is_supplied(py, slot) => buffer::slot(level, slot),
            // SAFETY: the model is a heap type, and every version that comes here has these slots.
            None => unsafe { CApi::PyType_GetSlot(py, &model, slot) }?
                .cast_const()
                .cast(),
        };
        slots.extend((!function.is_null()).then_some((slot, function)));
    }
    Ok(slots)
}

/// A Python class that has the special names of `level` and its bases, if there are any.
fn model<'py>(py: Python<'py>, level: &'static Level) -> Result<Option<Object<'py>>> {
    let (namespace, placeholder) = (py.empty_dict()?, "defined".into_python(py)?);
    for level in level.lineage() {
        let names = level.members.iter().map(|member| &*member.description.name);
        let names = Vec::from_iter(names.chain(level.mixins()));
        for &name in names
            .iter()
            .filter(|name| name.starts_with("__") && **name != "__new__")
        {
            namespace.call_method("setdefault", (name, &placeholder))?;
        }
        if names.contains(&"__eq__") {
            namespace.call_method("setdefault", ("__hash__", ()))?;
        }
    }
    if namespace.is_empty()? {
        return Ok(None);
    }
    let bases = py.tuple(level.exception.map(|class| class(py)).transpose()?)?;
    CApi::PyType_Type(py)?
        .call(("model", bases, namespace))
        .map(Some)
}

/// Removes the methods that Python derived from the slots. One of a dispatcher would call it, which
/// would call that method. An exception's `__init__` stays, for its subclasses to inherit.
pub(super) fn remove_wrappers(namespace: &Object<'_>) -> Result<()> {
    let items = CApi::PyDict_Items(namespace.py(), namespace)?;
    for (name, value) in items.extract::<Vec<(Object<'_>, Object<'_>)>>()? {
        if value.is_exactly(CApi::symbols().PyWrapperDescr_Type()) && name.as_str()? != "__init__" {
            namespace.del_item(name)?;
        }
    }
    Ok(())
}
