//! Counting references: in place on the builds where that is known to be right, else by calls.
//!
//! Only the path for builds with a GIL is inlined, since every clone and drop has a copy of it.

use std::cell::UnsafeCell;
use std::mem::transmute;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize, Ordering::Relaxed};

use super::owner;
use crate::capi::CApi;
use crate::ffi::PyObject;
use crate::object::Python;
use crate::symbol::guard::Guard;

/// A first word below this is a plain count. That of an immortal object, or of one with flags, is
/// larger, and a limit of zero sends every object to the functions: one comparison decides it all.
static LIMIT: Limit = Limit(UnsafeCell::new(0));
/// Whether, with no GIL, the [`owner`] of an object counts in place.
static OWNERS_COUNT: AtomicBool = AtomicBool::new(false);
/// The bit of the first word that marks an immortal object under a GIL. Zero if none is known to.
static IMMORTAL_BIT: AtomicUsize = AtomicUsize::new(0);
/// A [`Code`] that frees an object whose plain count has reached zero.
static DEALLOCATE: AtomicPtr<()> = AtomicPtr::new(deallocate as *mut ());
/// A [`Code`] for an object whose owner's count has reached zero. Other threads may still have it.
static GIVE_UP_OWNERSHIP: AtomicPtr<()> = AtomicPtr::new(give_up_ownership as *mut ());

/// A function of one object that never unwinds, so that no drop needs a landing pad.
type Code = unsafe extern "C" fn(NonNull<PyObject>);

/// Not atomic, so that the compiler folds it into the comparison.
struct Limit(UnsafeCell<usize>);

// SAFETY: only attached threads read it, and it is written only under a GIL.
unsafe impl Sync for Limit {}

/// Turns counting in place on or off.
pub(super) fn set_in_place(py: Python<'_>, on: bool) {
    let (library, symbols) = (py.library(), CApi::symbols());
    let (code, function) = if library.is_free_threaded() {
        let function = symbols._Py_MergeZeroLocalRefcount().find();
        OWNERS_COUNT.store(on && owner::is_known() && function.is_some(), Relaxed);
        (&GIVE_UP_OWNERSHIP, function)
    } else {
        let limit = if on { 1 << 31 } else { 0 };
        // SAFETY: this thread holds the GIL.
        unsafe { LIMIT.0.get().write(limit) };
        // On 64-bit builds of these versions, a count whose low half is negative is never lowered.
        let has_immortals = usize::BITS == 64 && library.version() >= (3, 12);
        IMMORTAL_BIT.store(if has_immortals { limit } else { 0 }, Relaxed);
        (&DEALLOCATE, symbols._Py_Dealloc().find())
    };
    // From 3.14 finalisation never unwinds a thread, so CPython's own function needs no guard.
    if let (14.., Some(function)) = (library.version().minor(), function) {
        code.store(function as *mut (), Relaxed);
    }
}

/// The object's count, if it may be changed in place.
///
/// # Safety
/// The thread is attached and `object` is alive.
#[inline(always)]
unsafe fn plain_count(object: NonNull<PyObject>) -> Option<*mut usize> {
    // SAFETY: the caller keeps the object alive, and is attached, as reading the limit needs.
    unsafe { (first_word(object) < LIMIT.0.get().read()).then_some(object.as_ptr().cast()) }
}

/// # Safety
/// `object` is alive.
#[inline(always)]
unsafe fn first_word(object: NonNull<PyObject>) -> usize {
    // SAFETY: every build starts an object with a word, which is atomic where threads share it.
    unsafe { AtomicUsize::from_ptr(object.as_ptr().cast()).load(Relaxed) }
}

/// Defines [`Code`] that passes an object to `$symbol`.
///
/// The guard is spelt out. Inlined into an `extern "C"` function, its landing pad would be merged
/// with the one that aborts, and a thread's exit skips those.
macro_rules! guarded {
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

guarded!(increment_by_call => Py_IncRef);
guarded!(decrement_by_call => Py_DecRef);
guarded!(deallocate => _Py_Dealloc);
guarded!(give_up_ownership => _Py_MergeZeroLocalRefcount);

/// Adds a reference to an object that has no plain count.
#[inline(never)]
unsafe extern "C" fn increment(object: NonNull<PyObject>) {
    // SAFETY: the caller is attached and keeps the object alive. The flag says that the header is
    // known.
    unsafe {
        if OWNERS_COUNT.load(Relaxed) {
            let count = owner::count(object);
            let before = count.load(Relaxed);
            if before == owner::IMMORTAL {
                return;
            } else if owner::is_this_thread(object) {
                return count.store(before + 1, Relaxed);
            }
        } else if first_word(object) & IMMORTAL_BIT.load(Relaxed) != 0 {
            return;
        }
        increment_by_call(object);
    }
}

/// Gives back a reference to an object that has no plain count.
#[inline(never)]
unsafe extern "C" fn decrement(object: NonNull<PyObject>) {
    // SAFETY: the caller is attached and gives up its reference. The flag says that the header is
    // known.
    unsafe {
        if OWNERS_COUNT.load(Relaxed) {
            let count = owner::count(object);
            let before = count.load(Relaxed);
            if before == owner::IMMORTAL {
                return;
            } else if owner::is_this_thread(object) {
                count.store(before - 1, Relaxed);
                if before == 1 {
                    transmute::<*mut (), Code>(GIVE_UP_OWNERSHIP.load(Relaxed))(object);
                }
                return;
            }
        } else if first_word(object) & IMMORTAL_BIT.load(Relaxed) != 0 {
            return;
        }
        decrement_by_call(object);
    }
}

/// # Safety
/// The thread is attached and `object` is alive.
#[inline(always)]
pub(super) unsafe fn add_reference(object: NonNull<PyObject>) {
    // SAFETY: the caller is attached, and keeps the object alive; the GIL protects a plain count.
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
    // SAFETY: the caller is attached, and gives up its reference; the GIL protects a plain count,
    // and at zero nobody else has one.
    unsafe {
        let Some(count) = plain_count(object) else {
            return decrement(object);
        };
        *count -= 1;
        if *count == 0 {
            transmute::<*mut (), Code>(DEALLOCATE.load(Relaxed))(object);
        }
    }
}
