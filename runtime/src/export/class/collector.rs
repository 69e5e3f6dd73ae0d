//! Showing the cycle collector what an instance owns.
//!
//! The collector looks only into a value that nobody borrows. A borrowed instance is in use, so
//! neither it nor anything that it refers to is garbage.

use std::ffi::{c_int, c_void};

use super::borrow::Claim;
use super::definition::Definition;
use super::finalize;
use super::level::{Described, Level};
use crate::export::heap_type::class_of;
use crate::export::traverse::{Action, Walk};
use crate::ffi::{PyObject, visitproc};
use crate::interpreter::trampoline::unraisable;
use crate::object::{Handle, Python};
use crate::symbol::guard::guarded;

type Pointer = *mut PyObject;

/// Takes `action` on the handles in the value of `T`, if that is there and is not borrowed.
///
/// # Safety
/// `instance` is a live instance of `T`, which has `traverse`.
pub(super) unsafe fn walk_fields<T: Definition>(instance: Pointer, action: Action<'_>) {
    let claim = Claim::new();
    // SAFETY: the instance outlives the claim, which makes this the only borrow of the value.
    unsafe {
        if let (Some(fields), Ok(())) = (T::FIELDS, claim.take(T::LEVEL, T::LEVEL.part(instance))) {
            let value = &mut *T::LEVEL.part(instance).value::<T>();
            match action {
                Action::Show(show) => {
                    Walk::run(Action::Show(show), |walk| (fields.walk)(value, walk))
                }
                Action::Clear(none) => {
                    Walk::run(Action::Clear(none), |walk| (fields.walk)(value, walk))
                }
            }
        }
    }
}

/// The class's `tp_traverse`.
pub(super) unsafe extern "C" fn traverse<T: Definition>(
    instance: Pointer,
    visit: visitproc,
    argument: *mut c_void,
) -> c_int {
    // SAFETY: Python calls this attached, with a live instance of `T`.
    unsafe { traverse_levels(T::LEVEL, instance, visit, argument) }
}

/// # Safety
/// As for `tp_traverse`, with a live instance of `level`.
unsafe fn traverse_levels(
    level: &'static Level,
    instance: Pointer,
    visit: visitproc,
    argument: *mut c_void,
) -> c_int {
    // SAFETY: the thread is attached, and each object that is shown is one to which the instance
    // owns a reference.
    unsafe {
        let py = Python::assume_attached();
        // The collector comes here before it finalises an instance, whose class may have changed.
        if level.finalizes() {
            finalize::install(level, instance);
        }
        let builtin = level.cell().builtin.get();
        let mut status = builtin.map_or(0, |builtin| (builtin.traverse)(instance, visit, argument));
        let mut show = |object: Pointer| {
            if let (0, Some(visit), false) = (status, visit, object.is_null()) {
                status = visit(object, argument);
            }
        };
        // Before 3.9 a subclass shows the class itself.
        if py.library().version() >= (3, 9) {
            show(class_of(instance));
        }
        for level in level.lineage() {
            if let Some(index) = level.layout.dict {
                show(level.part(instance).word::<Pointer>(index).read());
            }
            if let Some(walk) = level.walk {
                let mut show_handle = |handle: &Handle| show(handle.bind(py).as_ptr());
                walk(instance, Action::Show(&mut show_handle));
            }
        }
        status
    }
}

/// The class's `tp_clear`. The collector clears a `__dict__` by itself.
pub(super) unsafe extern "C" fn clear<T: Definition>(instance: Pointer) -> c_int {
    // SAFETY: Python calls this attached, and keeps this instance of `T` from being freed.
    unsafe {
        clear_fields(T::LEVEL, instance);
        (T::cell().builtin.get()).map_or(0, |builtin| guarded(|| (builtin.clear)(instance)))
    }
}

/// Lets go of the handles in the traversed fields. A value that is still there stays.
///
/// # Safety
/// The thread is attached, and keeps this instance of `level` from being freed.
pub(super) unsafe fn clear_fields(level: &'static Level, instance: Pointer) {
    for walk in level.lineage().filter_map(|level| level.walk) {
        // SAFETY: the thread is attached, and the instance has the level that `walk` is for.
        unsafe { unraisable(|py| py.none().map(|none| walk(instance, Action::Clear(&none)))) };
    }
}
