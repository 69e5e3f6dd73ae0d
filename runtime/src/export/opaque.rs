//! Rust values that Python code holds and passes back, but cannot look into.

use std::any::Any;

use super::heap_type::HeapType;
use crate::error::{Error, Result};
use crate::object::{Object, Python};

// SAFETY: the type has no slots.
static CLASS: HeapType<Box<dyn Any + Send + Sync>> =
    unsafe { HeapType::new(c"python_capi.Opaque", &[], |_| Ok(())) };

pub(crate) fn wrap(py: Python<'_>, value: impl Any + Send + Sync) -> Result<Object<'_>> {
    CLASS.instantiate(py, Box::new(value))
}

#[allow(dead_code, reason = "only some features use it")]
pub(crate) fn unwrap<'a, T: Any>(object: &'a Object<'_>) -> Result<&'a T> {
    (CLASS.value(object).and_then(|value| value.downcast_ref()))
        .ok_or_else(|| Error::expected("one of python-capi's own values", object))
}
