//! Rust values that `bridge.py` holds and passes back, but cannot look into.

use std::any::Any;

use crate::error::{Error, Result};
use crate::export::heap_type::{HeapType, value_of};
use crate::object::{Object, Python};
use crate::process::OnceCell;

type Value = Box<dyn Any + Send + Sync>;

fn class(py: Python<'_>) -> Result<&'static HeapType<Value>> {
    static CLASS: OnceCell<HeapType<Value>> = OnceCell::new();
    // SAFETY: the type has no flags and no slots.
    let make = || unsafe { HeapType::new(py, c"python_capi.Opaque", 0, &[]) };
    CLASS.get_or_try_init(py, make)
}

pub(super) fn wrap(py: Python<'_>, value: impl Any + Send + Sync) -> Result<Object<'_>> {
    class(py)?.instantiate(py, Box::new(value))
}

pub(super) fn unwrap<'a, T: Any>(object: &'a Object<'_>) -> Result<&'a T> {
    let py = object.py();
    let is_opaque = object.type_ptr() == class(py)?.class(py).as_ptr().cast();
    // SAFETY: the object is of that type, and is borrowed for `'a`.
    let value = is_opaque.then(|| unsafe { value_of::<Value>(object.as_ptr()) });
    (value.flatten().and_then(|value| value.downcast_ref()))
        .ok_or_else(|| Error::expected("one of python-capi's own values", object))
}
