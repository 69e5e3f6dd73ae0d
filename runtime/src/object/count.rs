//! Counting references: in place on the builds where that is known to be right, else by calls.

use std::cell::UnsafeCell;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::capi::CApi;
use crate::ffi::PyObject;
use crate::object::Python;
use crate::symbol::guard::Guard;

/// A first word below this is a plain count. That of an immortal object, or of one with flags, is
/// larger, and a limit of zero sends every object to the functions: one comparison decides it all.
static LIMIT: Limit = Limit(UnsafeCell::new(0));

/// Not atomic, so that the compiler folds it into the comparison.
struct Limit(UnsafeCell<usize>);

// SAFETY: only attached threads read it, and it is written only under a GIL.
unsafe impl Sync for Limit {}

/// Turns counting in place on or off. Without the GIL it is always off.
pub(super) fn set_in_place(py: Python<'_>, on: bool) {
    if !py.library().is_free_threaded() {
        // SAFETY: this thread holds the GIL.
        unsafe { LIMIT.0.get().write(if on { 1 << 31 } else { 0 }) };
    }
}

/// The object's count, if it may be changed in place.
///
/// # Safety
/// The thread is attached and `object` is alive.
#[inline(always)]
unsafe fn plain_count(object: NonNull<PyObject>) -> Option<*mut usize> {
    let word = object.as_ptr().cast::<usize>();
    // SAFETY: every build starts an object with a word, which is atomic where threads share it.
    unsafe { (AtomicUsize::from_ptr(word).load(Relaxed) < LIMIT.0.get().read()).then_some(word) }
}

/// Defines a function that passes an object to `$symbol`, and that callers know never to unwind:
/// otherwise each drop needs a landing pad.
///
/// The guard is spelt out. Inlined into an `extern "C"` function, its landing pad would be merged
/// with the one that aborts, and a thread's exit skips those.
macro_rules! out_of_line {
    ($name:ident => $symbol:ident) => {
        #[inline(never)]
        unsafe extern "C" fn $name(object: NonNull<PyObject>) {
            if let Some(function) = CApi::symbols().$symbol().find() {
                let guard = Guard;
                // SAFETY: the caller is attached, and owes what the symbol asks.
                unsafe { function(object.as_ptr()) };
                guard.dismiss();
            }
        }
    };
}

out_of_line!(increment => Py_IncRef);
out_of_line!(decrement => Py_DecRef);
out_of_line!(deallocate => _Py_Dealloc);

/// # Safety
/// The thread is attached and `object` is alive.
#[inline(always)]
pub(super) unsafe fn add_reference(object: NonNull<PyObject>) {
    // SAFETY: the caller's promise; the GIL protects a plain count.
    unsafe {
        match plain_count(object) {
            Some(count) => *count += 1,
            None => increment(object),
        }
    }
}

/// # Safety
/// The thread is attached, and the caller gives up a reference that it owns.
#[inline(always)]
pub(super) unsafe fn drop_reference(object: NonNull<PyObject>) {
    // SAFETY: the caller's promise; the GIL protects a plain count, and at zero nobody else has one.
    unsafe {
        let Some(count) = plain_count(object) else {
            return decrement(object);
        };
        *count -= 1;
        if *count == 0 {
            deallocate(object);
        }
    }
}
