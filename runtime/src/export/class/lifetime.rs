//! An instance, from allocation to release.

use std::ffi::c_void;
use std::mem::transmute;
use std::ptr::{NonNull, null, null_mut};
use std::sync::atomic::{AtomicPtr, Ordering::Acquire};

use super::definition::Definition;
use super::level::{Described, Level};
use super::values::Values;
use super::{collector, exception, finalize};
use crate::capi::CApi;
use crate::capi::wrapper::owned;
use crate::error::{Error, Result};
use crate::export::heap_type::{TypeSlot, class_of};
use crate::ffi::{self, Py_ssize_t, PyObject};
use crate::interpreter::trampoline::{trampoline, unraisable};
use crate::object::{Object, Python};

type Pointer = *mut PyObject;

/// The slots that allocate, traverse and free an instance of `T`. One that it lacks is null.
pub(super) const fn slots<T: Definition>(is_collected: bool, is_exception: bool) -> [TypeSlot; 6] {
    const fn only_if(is_wanted: bool, function: *const ()) -> *const () {
        if is_wanted { function } else { null() }
    }
    [
        (ffi::Py_tp_dealloc, deallocate::<T> as _),
        // A built-in exception allocates through this slot.
        (
            ffi::Py_tp_alloc,
            only_if(!is_exception, refuse_allocation as _),
        ),
        (
            ffi::Py_tp_init,
            only_if(is_exception, exception::init::<T> as _),
        ),
        (
            ffi::Py_tp_traverse,
            only_if(is_collected, collector::traverse::<T> as _),
        ),
        (
            ffi::Py_tp_clear,
            only_if(is_collected, collector::clear::<T> as _),
        ),
        (
            ffi::Py_tp_finalize,
            only_if(is_collected, finalize::finalize::<T> as _),
        ),
    ]
}

/// A new instance, which owns `values`. `positional` are the arguments of a constructor's call.
///
/// # Safety
/// `class` is the class of those values, or derives from it.
#[inline(always)]
pub(super) unsafe fn new<'py, V: Values>(
    class: &Object<'py>,
    values: V,
    positional: Option<&[Object<'py>]>,
) -> Result<Object<'py>> {
    let level = V::Class::LEVEL;
    // SAFETY: `class` has the levels of these values. If the collector can see the zeroed instance,
    // each has a flag, which says that there is no value until there is.
    unsafe {
        let instance = match level.exception {
            Some(_) => exception::allocate(level, class)?,
            None => CApi::PyType_GenericAlloc(class.py(), class, 0)?,
        };
        values.write(instance.as_ptr());
        if level.finalizes() {
            finalize::prepare(level, &instance)?;
        }
        if level.exception.is_some() {
            exception::set_arguments(level, &instance, positional)?;
        }
        Ok(instance)
    }
}

/// The class's `tp_alloc`, by which `object.__new__` would make an instance with no value.
unsafe extern "C" fn refuse_allocation(_: Pointer, _: Py_ssize_t) -> Pointer {
    let message = "only its own constructor can make an instance of this class";
    // SAFETY: Python calls this attached.
    unsafe { trampoline(null_mut(), |_| Err(Error::type_error(message))) }
}

/// # Safety
/// `instance` has a value of `T`, which nothing uses from now on.
pub(super) unsafe fn drop_value<T: Definition>(instance: Pointer) {
    // SAFETY: the value is there, and is not used again.
    unsafe { T::LEVEL.part(instance).value::<T>().drop_in_place() }
}

unsafe extern "C" fn deallocate<T: Definition>(instance: Pointer) {
    let level = T::LEVEL;
    // SAFETY: Python calls this attached and once, with an instance of `T` that nothing refers to.
    unsafe {
        // One finaliser can free other garbage, which the collector has not yet come to.
        if level.finalizes() && raw!(PyObject_CallFinalizerFromDealloc(instance)) == Some(-1) {
            return;
        }
        if level.is_collected() {
            raw!(PyObject_GC_UnTrack(instance.cast()));
        }
        let root = level.lineage().last().unwrap_or(level);
        let first_weak = AtomicPtr::from_ptr(root.part(instance).word(0)).load(Acquire);
        if level.finalizes() {
            finalize::end(level, instance, first_weak);
        } else if !first_weak.is_null() {
            clear_weak_references(instance);
        }
        empty_level(level, instance);
        if let Some(base) = level.base {
            base.lineage().for_each(|base| empty_level(base, instance));
        }
        free(level, instance);
    }
}

/// # Safety
/// The thread is attached, and `instance` is being deallocated.
pub(super) unsafe fn clear_weak_references(instance: Pointer) {
    // SAFETY: the thread is attached, and the instance's count is zero, as the call needs.
    unsafe {
        unraisable(|_| {
            raw!(PyObject_ClearWeakRefs(instance));
            Ok(())
        });
    }
}

/// Drops the value of one level, if it is still there, and then any `__dict__` of that level.
///
/// # Safety
/// The thread is attached, and `instance` has this level and is being deallocated.
#[inline(always)]
unsafe fn empty_level(level: &Level, instance: Pointer) {
    // SAFETY: nothing refers to the instance, so nothing borrows its value. The flag says whether
    // there is one. The word of a `__dict__` is null or owns a reference.
    unsafe {
        let flag = level.flag(level.part(instance));
        if let Some(drop_value) = level.drop_value
            && flag.is_none_or(|flag| flag.has_value())
        {
            // The collector sees an exception again, as its built-in part is freed.
            flag.inspect(|flag| flag.set_dropped());
            unraisable(|_| {
                drop_value(instance);
                Ok(())
            });
        }
        if let Some(index) = level.layout.dict {
            let dict = level
                .part(instance)
                .word::<Pointer>(index)
                .replace(null_mut());
            drop(owned(Python::assume_attached(), dict));
        }
    }
}

/// Gives back an instance's memory, and its reference to its class.
///
/// # Safety
/// The thread is attached, and this is the last step in deallocating an instance of `level`.
#[inline(always)]
unsafe fn free(level: &'static Level, instance: Pointer) {
    // SAFETY: nothing uses the instance after this. Each branch uses the allocator that the real type does.
    unsafe {
        let (py, class) = (Python::assume_attached(), class_of(instance));
        let own = level.cell().get(py);
        let is_of_subclass = level.options.subclass && own.is_some_and(|own| own.as_ptr() != class);
        if level.exception.is_some() {
            exception::free(level, instance);
        } else if is_of_subclass {
            let slot = raw!(PyType_GetSlot(class.cast(), ffi::Py_tp_free)).unwrap_or(null_mut());
            if let Some(free) = transmute::<*mut c_void, ffi::freefunc>(slot) {
                free(instance.cast());
            }
        } else if level.is_collected() {
            raw!(PyObject_GC_Del(instance.cast()));
        } else {
            raw!(PyObject_Free(instance.cast()));
        }
        // In 3.7 a subclass's own deallocator releases the class.
        if !(is_of_subclass && py.library().version() == (3, 7)) {
            drop(Object::from_non_null(py, NonNull::new_unchecked(class)));
        }
    }
}
