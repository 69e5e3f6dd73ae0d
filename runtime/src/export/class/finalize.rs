//! Dropping a value when Python would call a `__del__`, for a class with both `traverse` and `Drop`.
//!
//! The collector finalises all of its garbage before it dismantles any, so only then can `drop`
//! use the traversed fields. The values of the classes that extend such a class go just before its own.
//!
//! That moment can be missed, as when a `__del__` is assigned during a collection. The collector then
//! dismantles garbage in any order, and calling a dismantled function crashes, so the fields are
//! emptied first. The sign is that a weak reference to the instance is dead before its deallocation.

use std::ffi::c_void;
use std::mem::transmute;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use super::borrow::has_value;
use super::definition::Definition;
use super::level::{Described, Level};
use super::{collector, lifetime, type_object};
use crate::capi::CApi;
use crate::capi::wrapper::owned;
use crate::error::Result;
use crate::export::heap_type::class_of;
use crate::export::opaque;
use crate::ffi::{self, PyObject};
use crate::interpreter::trampoline::unraisable;
use crate::object::{Handle, Object, Python};
use crate::process::OnceCell;
use crate::symbol::guard::guarded;

type Pointer = *mut PyObject;
type Finalizer = unsafe extern "C" fn(Pointer);

/// Where a type keeps `tp_finalize`, and what a Python class has there to call its `__del__`.
static SLOT: OnceCell<(usize, Finalizer)> = OnceCell::new();

impl Level {
    /// Whether its value is dropped as an instance is finalised. It is known once the class is made.
    #[inline(always)]
    pub(super) fn finalizes(&self) -> bool {
        self.is_traversed && self.cell().finalizes.load(Relaxed)
    }
}

/// Settles [`Level::finalizes`], before the class is made.
pub(super) fn decide(py: Python<'_>, level: &'static Level) -> Result<()> {
    let mut questions = level.lineage().filter_map(|level| level.has_drop);
    if !questions.any(|has_drop| has_drop()) {
        return Ok(());
    }
    level.cell().finalizes.store(true, Relaxed);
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

/// Where an instance of a class that finalises keeps the weak reference to itself.
fn watch(level: &'static Level, instance: Pointer) -> Option<*mut Pointer> {
    (level.lineage()).find_map(|level| Some(level.part(instance).word(level.layout.watch?)))
}

/// # Safety
/// `instance` is of `level`, which finalises, and no other code has seen it.
pub(super) unsafe fn prepare(level: &'static Level, instance: &Object<'_>) -> Result<()> {
    let reference = CApi::PyWeakref_NewRef(instance.py(), instance, None)?;
    // SAFETY: the instance is alive, and its word for the reference is still null.
    unsafe {
        install(level, instance.as_ptr());
        if let Some(watch) = watch(level, instance.as_ptr()) {
            watch.write(reference.into_ptr());
        }
    }
    Ok(())
}

/// Gives the real class of `instance` the finaliser of `level`. Python resets the slot in each subclass,
/// and whenever a `__del__` is assigned. A subclass that is written in C keeps a finaliser of its own.
///
/// # Safety
/// `instance` is a live instance of `level`.
pub(super) unsafe fn install(level: &Level, instance: Pointer) {
    let own = (level.lifetime_slots.iter()).find(|(slot, _)| *slot == ffi::Py_tp_finalize);
    let (Some(&(offset, call_del)), Some(&(_, own))) = (SLOT.get(), own) else {
        return;
    };
    // SAFETY: the instance keeps its class alive, and every type has the slot at that offset.
    let slot = unsafe { AtomicPtr::from_ptr(class_of(instance).byte_add(offset).cast()) };
    if [null_mut(), call_del as *mut ()].contains(&slot.load(Relaxed)) {
        slot.store(own.cast_mut(), Relaxed);
    }
}

/// The `tp_finalize` of the class and its subclasses: a subclass's `__del__`, and then `drop`.
pub(super) unsafe extern "C" fn finalize<T: Definition>(instance: Pointer) {
    // SAFETY: Python calls this attached, and keeps this instance of `T` alive meanwhile.
    // `call_del` does nothing for a class with no `__del__`.
    unsafe {
        if let Some((_, call_del)) = SLOT.get() {
            guarded(|| call_del(instance));
        }
        drop_values(T::LEVEL, instance);
    }
}

/// Drops the values now. If a `__del__` has lent one to another thread, the next collection tries again.
///
/// # Safety
/// The thread is attached, and keeps this instance of `level` alive.
unsafe fn drop_values(level: &'static Level, instance: Pointer) {
    for level in level.lineage().take_while(|level| level.finalizes()) {
        // SAFETY: the instance is alive and has this level, which counts its borrows since it is
        // traversed. `give_up_value` finds none, and lets no other begin.
        unsafe {
            let Some(flag) = level.flag(level.part(instance)) else {
                continue;
            };
            match (flag.give_up_value(), level.drop_value) {
                (Ok(_), Some(drop_value)) => unraisable(|_| {
                    drop_value(instance);
                    Ok(())
                }),
                (Err(state), _) if has_value(state) => {
                    return unraisable(|py| retry(level, Object::from_borrowed_ptr(py, instance)?));
                }
                _ => {}
            }
        }
    }
}

fn retry(level: &'static Level, instance: Object<'_>) -> Result<()> {
    let py = instance.py();
    let garbage = py.list([opaque::wrap(py, Retry(Handle::new(instance), level))?])?;
    CApi::PyList_Append(py, &garbage, &garbage)
}

/// An instance, which stays whole since the collector cannot see this handle, and its first level to drop.
struct Retry(Handle, &'static Level);

impl Drop for Retry {
    fn drop(&mut self) {
        // SAFETY: only attached threads drop this, and the handle keeps an instance of that level alive.
        unsafe { drop_values(self.1, self.0.bind(Python::assume_attached()).as_ptr()) }
    }
}

/// Clears the weak references of an instance, and its fields if the collector did not finalise it in time.
///
/// # Safety
/// The thread is attached, and is deallocating this instance of `level`, whose list of weak
/// references begins with `first_weak`.
pub(super) unsafe fn end(level: &'static Level, instance: Pointer, first_weak: Pointer) {
    // SAFETY: the word is null or owns a reference, and nothing else uses the instance.
    unsafe {
        let watch = watch(level, instance).map_or(null_mut(), |watch| watch.read());
        lifetime::clear_weak_references(instance);
        drop(owned(Python::assume_attached(), watch));
        // A weak reference with no callback stays first in the list while it is alive.
        if first_weak != watch {
            collector::clear_fields(level, instance);
        }
    }
}
