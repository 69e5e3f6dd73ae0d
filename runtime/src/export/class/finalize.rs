//! Dropping a value when Python would call a `__del__`, for a class with both `traverse` and `Drop`.
//!
//! The collector finalises all of its garbage before it dismantles any, so only then can `drop`
//! use the traversed fields.

use std::ffi::c_void;
use std::mem::transmute;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use super::borrow::{Exclusive, has_value};
use super::definition::Definition;
use super::type_object;
use crate::capi::CApi;
use crate::error::Result;
use crate::export::heap_type::class_of;
use crate::export::opaque;
use crate::ffi::{self, PyObject};
use crate::interpreter::trampoline::unraisable;
use crate::object::{Handle, Object, Python};
use crate::process::OnceCell;
use crate::symbol::guard::guarded;

type Finalizer = unsafe extern "C" fn(*mut PyObject);

/// Where a type keeps `tp_finalize`, and what a Python class has there to call its `__del__`.
static SLOT: OnceCell<(usize, Finalizer)> = OnceCell::new();

/// Comes before any class has [`finalize`].
pub(super) fn measure_slot(py: Python<'_>) -> Result<()> {
    let namespace = py.dict([("__del__", true)])?;
    let model = CApi::PyType_Type(py)?.call(("model", py.tuple::<()>([])?, namespace))?;
    let size = model.get_type()?.getattr("__basicsize__")?.extract()?;
    // SAFETY: the model is a heap type of that size, whose `__del__` has put a finaliser in this slot.
    unsafe {
        let call_del = CApi::PyType_GetSlot(py, &model, ffi::Py_tp_finalize)?;
        let offset = type_object::offset_of_word(&model, size, call_del.addr())?;
        SLOT.set((offset, transmute::<*mut c_void, Finalizer>(call_del)));
    }
    Ok(())
}

/// Gives the real class of `instance` [`finalize`]. Python resets the slot in each subclass, and
/// whenever a `__del__` is assigned. A subclass that is written in C keeps a finaliser of its own.
///
/// # Safety
/// `instance` is a live instance of `T`.
pub(super) unsafe fn install<T: Definition>(instance: *mut PyObject) {
    let Some(&(offset, call_del)) = SLOT.get() else {
        return;
    };
    // SAFETY: the instance keeps its class alive, and every type has the slot at that offset.
    let slot = unsafe { AtomicPtr::from_ptr(class_of(instance).byte_add(offset).cast()) };
    if [null_mut(), call_del as *mut ()].contains(&slot.load(Relaxed)) {
        slot.store(finalize::<T> as *mut (), Relaxed);
    }
}

/// The `tp_finalize` of the class and its subclasses: a subclass's `__del__`, and then `drop`.
unsafe extern "C" fn finalize<T: Definition>(instance: *mut PyObject) {
    // SAFETY: Python calls this attached, and keeps this instance of `T` alive meanwhile.
    // `call_del` does nothing for a class with no `__del__`.
    unsafe {
        if let Some((_, call_del)) = SLOT.get() {
            guarded(|| call_del(instance));
        }
        unraisable(|py| drop_value::<T>(Object::from_borrowed_ptr(py, instance)?));
    }
}

/// Drops the value now. If a `__del__` has lent it to another thread, the next collection tries again.
///
/// # Safety
/// `instance` is an instance of `T`.
unsafe fn drop_value<T: Definition>(instance: Object<'_>) -> Result<()> {
    // SAFETY: it is an instance of `T`, as the caller promised, and outlives the borrow.
    match unsafe { Exclusive::<T>::of_instance(instance.as_ptr()) } {
        Ok(value) => value.drop_value(),
        Err(state) if has_value(state) => {
            let py = instance.py();
            let retry = Retry(Handle::new(instance), drop_value::<T>);
            let garbage = py.list([opaque::wrap(py, retry)?])?;
            CApi::PyList_Append(py, &garbage, &garbage)?;
        }
        Err(_) => {}
    }
    Ok(())
}

/// An instance, which stays whole since the collector cannot see this handle, and its [`drop_value`].
struct Retry(Handle, unsafe fn(Object<'_>) -> Result<()>);

impl Drop for Retry {
    fn drop(&mut self) {
        // SAFETY: only attached threads drop this, and the function is that of the instance's class.
        unsafe { unraisable(|py| self.1(self.0.bind(py).clone())) }
    }
}
