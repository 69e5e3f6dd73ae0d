//! The memory of an instance, from allocation to release.
//!
//! After the object header come, in this order:
//! - Python's list of weak references;
//! - the borrow flag, unless the class [needs none](has_flag);
//! - a weak reference to the instance itself, if it [has a finaliser](has_finalizer);
//! - the value.

use std::ffi::c_void;
use std::mem::{needs_drop, transmute};
use std::ptr::{NonNull, null_mut};
use std::sync::atomic::{AtomicPtr, Ordering::Acquire};

use super::borrow::Flag;
use super::definition::Definition;
use super::{finalize, traverse};
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::export::heap_type::{WORD, after_header, aligned, class_of, room_for};
use crate::ffi::{self, Py_ssize_t, PyObject};
use crate::interpreter::trampoline::{trampoline, unraisable};
use crate::object::{Object, Python};

/// Whether instances of `T` count their borrows. The collector needs a value to itself.
pub(super) const fn counts_borrows<T: Definition>() -> bool {
    !T::FROZEN || T::FIELDS.is_some()
}

/// The flag also says that there is a value. Python can allocate an instance of a subclass without one.
const fn has_flag<T: Definition>() -> bool {
    counts_borrows::<T>() || T::SUBCLASS
}

/// Whether `drop` can use the traversed fields, and so must run as the instance is [finalised](finalize).
///
/// That can be missed, as when a `__del__` is assigned during a collection. The collector then
/// dismantles garbage in any order, and calling a dismantled function crashes, so the fields are
/// emptied first. The sign is that a weak reference to the instance is dead before its deallocation.
pub(super) const fn has_finalizer<T: Definition>() -> bool {
    T::FIELDS.is_some() && T::IMPLEMENTS_DROP
}

const FLAG_INDEX: usize = 1;
const WATCH_INDEX: usize = 2;

const fn value_index<T: Definition>() -> usize {
    1 + has_flag::<T>() as usize + has_finalizer::<T>() as usize
}

/// The bytes after the header. With nothing but the weak list, Python would take the class for one
/// without fields, and let `__class__` be assigned.
pub(super) const fn size<T: Definition>() -> usize {
    let size = value_index::<T>() * WORD + room_for::<T>();
    if size > WORD { size } else { 2 * WORD }
}

/// The flag of an instance of `T`, if it has one, and its value.
#[inline]
pub(super) fn parts<T: Definition>(instance: *mut PyObject) -> (Option<*const Flag>, *mut T) {
    let words = after_header(instance);
    let flag = has_flag::<T>().then(|| words.wrapping_add(FLAG_INDEX).cast_const().cast());
    (flag, aligned(words.wrapping_add(value_index::<T>())))
}

/// A new instance, which owns `value`.
///
/// # Safety
/// `class` is the class of `T`, or derives from it.
#[inline]
pub(super) unsafe fn new<'py, T: Definition>(class: &Object<'py>, value: T) -> Result<Object<'py>> {
    // SAFETY: `class` has the layout of `T`'s. If the collector can see the zeroed instance,
    // it has a flag, which says that there is no value until there is.
    unsafe {
        let instance = CApi::PyType_GenericAlloc(class.py(), class, 0)?;
        let (flag, place) = parts::<T>(instance.as_ptr());
        place.write(value);
        if let Some(flag) = flag {
            (*flag).set_unborrowed();
        }
        if has_finalizer::<T>() {
            finalize::install::<T>(instance.as_ptr());
            let watch = CApi::PyWeakref_NewRef(class.py(), &instance, None)?;
            let words = after_header(instance.as_ptr()).cast::<*mut PyObject>();
            words.add(WATCH_INDEX).write(watch.into_ptr());
        }
        Ok(instance)
    }
}

/// The class's `tp_alloc`, by which `object.__new__` would make an instance with no value.
pub(super) unsafe extern "C" fn refuse_allocation(
    _: *mut PyObject,
    _: Py_ssize_t,
) -> *mut PyObject {
    let message = "only its own constructor can make an instance of this class";
    // SAFETY: Python calls this attached.
    unsafe { trampoline(null_mut(), |_| Err(Error::type_error(message))) }
}

pub(super) unsafe extern "C" fn deallocate<T: Definition>(instance: *mut PyObject) {
    // SAFETY: Python calls this attached and once, with an instance of `T` that nothing refers to
    // or borrows. The value is dropped only if it was written.
    unsafe {
        // One finaliser can free other garbage, which the collector has not yet come to.
        if has_finalizer::<T>() && raw!(PyObject_CallFinalizerFromDealloc(instance)) == Some(-1) {
            return;
        }
        if T::FIELDS.is_some() {
            raw!(PyObject_GC_UnTrack(instance.cast()));
        }
        let words = after_header(instance).cast::<*mut PyObject>();
        let first_weak = AtomicPtr::from_ptr(words).load(Acquire);
        let mut is_garbage = false;
        if has_finalizer::<T>() {
            // A weak reference with no callback stays first in the list while it is alive.
            is_garbage = first_weak != words.add(WATCH_INDEX).read();
        }
        if !first_weak.is_null() || is_garbage {
            unraisable(|py| {
                raw!(PyObject_ClearWeakRefs(instance));
                if has_finalizer::<T>() {
                    let watch = NonNull::new(words.add(WATCH_INDEX).read());
                    drop(watch.map(|watch| Object::from_non_null(py, watch)));
                }
                Ok(())
            });
        }
        if is_garbage {
            traverse::clear::<T>(instance);
        }
        let (flag, value) = parts::<T>(instance);
        if needs_drop::<T>() && flag.is_none_or(|flag| (*flag).has_value()) {
            unraisable(|_| {
                value.drop_in_place();
                Ok(())
            });
        }
        free::<T>(Python::assume_attached(), instance);
    }
}

/// Gives back an instance's memory, and its reference to its class.
///
/// # Safety
/// This is the last step in deallocating an instance of `T`.
#[inline]
unsafe fn free<T: Definition>(py: Python<'_>, instance: *mut PyObject) {
    // SAFETY: nothing uses the instance after this. Each branch uses the allocator that the real type does.
    unsafe {
        let class = class_of(instance);
        if T::SUBCLASS && T::cell().get(py).is_some_and(|own| own.as_ptr() != class) {
            let slot = raw!(PyType_GetSlot(class.cast(), ffi::Py_tp_free)).unwrap_or(null_mut());
            if let Some(free) = transmute::<*mut c_void, ffi::freefunc>(slot) {
                free(instance.cast());
            }
            // In 3.7 the subclass's own deallocator releases the class.
            if py.library().version() == (3, 7) {
                return;
            }
        } else if T::FIELDS.is_some() {
            raw!(PyObject_GC_Del(instance.cast()));
        } else {
            raw!(PyObject_Free(instance.cast()));
        }
        drop(Object::from_non_null(py, NonNull::new_unchecked(class)));
    }
}
