//! Calls made of `CApi` alone, for the code that lies below the object API.

use std::ffi::{CStr, c_int, c_void};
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
        match inline::tuple_slots(&tuple) {
            Some(slots) => (0..)
                .zip(items)
                .for_each(|(index, item)| slots.add(index).write(item.into_ptr())),
            None => fill_by_calls(&tuple, items.collect())?,
        }
        Ok(tuple)
    }
}

/// As [`tuple_of`], in one move.
#[inline(always)]
pub(crate) fn tuple_of_array<'py, const N: usize>(
    py: Python<'py>,
    items: [Object<'py>; N],
) -> Result<Object<'py>> {
    // SAFETY: the tuple has `N` slots, which are all set before any other code runs, or it is dropped.
    unsafe {
        let tuple = CApi::PyTuple_New(py, N as isize)?;
        match inline::tuple_slots(&tuple) {
            Some(slots) => slots.cast::<[Object<'py>; N]>().write(items),
            None => fill_by_calls(&tuple, Vec::from(items))?,
        }
        Ok(tuple)
    }
}

/// # Safety
/// `tuple` is new, and has a slot for each item.
#[inline(never)]
unsafe fn fill_by_calls<'py>(tuple: &Object<'py>, items: Vec<Object<'py>>) -> Result<()> {
    // SAFETY: no other code has seen the tuple.
    (0..).zip(items).try_for_each(|(index, item)| unsafe {
        CApi::PyTuple_SetItem(tuple.py(), tuple, index, item)
    })
}

pub(crate) fn string<'py>(py: Python<'py>, text: &str) -> Result<Object<'py>> {
    inline::ascii_string(py, text).unwrap_or_else(|| decode(py, text))
}

/// CPython's decoder begins an ASCII string, and must then widen, copy and shrink it. A short text
/// is quicker to decode here, so that its string is made once.
#[inline(never)]
fn decode<'py>(py: Python<'py>, text: &str) -> Result<Object<'py>> {
    const SHORT: usize = 32;
    if !(2..=SHORT).contains(&text.len()) {
        return CApi::PyUnicode_FromStringAndSize(py, text.as_bytes());
    }
    let (mut codes, mut length) = ([0_u32; SHORT], 0);
    for (code, character) in codes.iter_mut().zip(text.chars()) {
        (*code, length) = (character.into(), length + 1);
    }
    // SAFETY: a kind is the width of a character, and `codes` begins with `length` code points.
    unsafe {
        CApi::PyUnicode_FromKindAndData(
            py,
            size_of::<u32>() as c_int,
            codes.as_ptr().cast(),
            length,
        )
    }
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
