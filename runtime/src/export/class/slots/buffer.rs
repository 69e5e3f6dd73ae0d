//! `__buffer__` and `__release_buffer__` before 3.12, which has no dispatchers for them.

use std::ffi::c_int;
use std::mem::MaybeUninit;
use std::ptr::{null, null_mut};

use crate::capi::CApi;
use crate::error::Error;
use crate::export::callable::arguments::lent;
use crate::export::class::level::Level;
use crate::ffi::{self, Py_buffer, PyObject};
use crate::interpreter::trampoline::{trampoline, unraisable};
use crate::object::{Object, Python};

/// Whether this file stands in for CPython in this slot.
pub(super) fn is_supplied(py: Python<'_>, slot: c_int) -> bool {
    [ffi::Py_bf_getbuffer, ffi::Py_bf_releasebuffer].contains(&slot)
        && py.library().version() < (3, 12)
}

/// The function for such a slot, or null if the class lends no memory.
pub(super) fn slot(level: &'static Level, slot: c_int) -> *const () {
    match slot {
        _ if !level.has_member("__buffer__") => null(),
        ffi::Py_bf_getbuffer => get_buffer as _,
        _ => release_buffer as _,
    }
}

/// Fills `view` from the `memoryview` that the method gives. The request to that is kept in `internal`.
unsafe extern "C" fn get_buffer(
    instance: *mut PyObject,
    view: *mut Py_buffer,
    flags: c_int,
) -> c_int {
    // SAFETY: Python calls this attached, with an instance and a view to fill. The boxed request
    // keeps alive all that the view points at, until `release_buffer`.
    unsafe {
        trampoline(-1, |py| {
            (*view).obj = null_mut();
            let instance = lent(py, &instance);
            let memory = instance
                .get_type()?
                .call_method("__buffer__", (instance, flags))?;
            if !memory.is_exactly(CApi::symbols().PyMemoryView_Type()) {
                return Err(Error::type_error(
                    "__buffer__ returned non-memoryview object",
                ));
            }
            let mut request = Box::new(MaybeUninit::<Py_buffer>::uninit());
            CApi::PyObject_GetBuffer(py, &memory, request.as_mut_ptr(), flags)?;
            let request = Box::into_raw(request).cast::<Py_buffer>();
            view.write(Py_buffer {
                obj: instance.clone().into_ptr(),
                internal: request.cast(),
                ..request.read()
            });
            Ok(0)
        })
    }
}

unsafe extern "C" fn release_buffer(instance: *mut PyObject, view: *mut Py_buffer) {
    // SAFETY: Python calls this attached and once, with an instance and a view that `get_buffer` filled.
    unsafe {
        unraisable(|py| {
            let mut request = Box::from_raw((*view).internal.cast::<Py_buffer>());
            let memory = Object::from_borrowed_ptr(py, request.obj)?;
            CApi::PyBuffer_Release(py, &raw mut *request)?;
            let instance = lent(py, &instance);
            match instance
                .get_type()?
                .optional_attribute("__release_buffer__")?
            {
                Some(release) => release.call((instance, memory)).map(drop),
                None => Ok(()),
            }
        });
    }
}
