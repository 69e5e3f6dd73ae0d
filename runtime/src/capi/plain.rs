//! Calls made of `CApi` alone, for the code that lies below the object API.

use std::ffi::{CStr, c_void};
use std::ptr::NonNull;

use crate::capi::CApi;
use crate::capi::wrapper::failure;
use crate::error::Result;
use crate::object::{Object, Python, inline};

/// `module.member`, importing the module.
pub fn module_member<'py>(py: Python<'py>, module: &str, member: &str) -> Result<Object<'py>> {
    let module = CApi::PyImport_Import(py, &string(py, module)?)?;
    CApi::PyObject_GetAttr(py, &module, &string(py, member)?)
}

pub(crate) fn attribute<'py>(object: &Object<'py>, name: &CStr) -> Result<Object<'py>> {
    CApi::PyObject_GetAttrString(object.py(), object, name)
}

/// `function(*arguments)`.
pub fn call<'py>(function: &Object<'py>, arguments: &[&Object<'py>]) -> Result<Object<'py>> {
    let arguments = tuple_of(function.py(), arguments.iter().copied().cloned())?;
    CApi::PyObject_Call(function.py(), function, &arguments, None)
}

/// `items` must be one of the standard library's iterators over objects that already exist.
#[inline]
pub(crate) fn tuple_of<'py>(
    py: Python<'py>,
    items: impl ExactSizeIterator<Item = Object<'py>>,
) -> Result<Object<'py>> {
    // SAFETY: every item is set before any other code runs, and the references move to the tuple.
    unsafe {
        let tuple = CApi::PyTuple_New(py, items.len() as isize)?;
        let slots = inline::tuple_slots(&tuple);
        for (index, item) in items.enumerate() {
            match slots {
                Some(slots) => slots.add(index).write(item.into_ptr()),
                None => CApi::PyTuple_SetItem(py, &tuple, index as isize, item)?,
            }
        }
        Ok(tuple)
    }
}

pub(crate) fn string<'py>(py: Python<'py>, text: &str) -> Result<Object<'py>> {
    CApi::PyUnicode_FromStringAndSize(py, text.as_bytes())
}

/// The pointer in a capsule, whatever its name.
pub(crate) fn capsule_pointer(capsule: &Object<'_>) -> Result<NonNull<c_void>> {
    // SAFETY: both calls check that the object is a capsule, which keeps its name alive.
    let pointer = unsafe {
        let name = raw!(PyCapsule_GetName(capsule.as_ptr())).unwrap_or_default();
        raw!(PyCapsule_GetPointer(capsule.as_ptr(), name)).and_then(NonNull::new)
    };
    pointer.ok_or_else(|| failure(capsule.py(), "PyCapsule_GetPointer"))
}
