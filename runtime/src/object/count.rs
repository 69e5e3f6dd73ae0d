//! Counting references: in place on the builds where that is known to be right, else by calls.
//!
//! Only the path for builds with a GIL is inlined, since every clone and drop has a copy of it.

use std::cell::UnsafeCell;
use std::mem::transmute;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering::Relaxed};

use super::owner;
use crate::capi::CApi;
use crate::ffi::PyObject;
use crate::object::Python;
use crate::symbol::Symbol;
use crate::symbol::guard::Guard;

/// A first word below this is a plain count. That of an immortal object, or of one with flags, is
/// larger, and a limit of zero sends every object to the functions: one comparison decides it all.
static LIMIT: Limit = Limit(UnsafeCell::new(0));

static INCREMENT: Function = Function::new(increment);
static DECREMENT: Function = Function::new(decrement);
static DEALLOCATE: Function = Function::new(deallocate);

/// Not atomic, so that the compiler folds it into the comparison.
struct Limit(UnsafeCell<usize>);

// SAFETY: only attached threads read it, and it is written only under a GIL.
unsafe impl Sync for Limit {}

/// A function of one object that never unwinds, so that no drop needs a landing pad.
type Code = unsafe extern "C" fn(NonNull<PyObject>);

/// The [`Code`] that was chosen for this build.
struct Function(AtomicPtr<()>);

impl Function {
    const fn new(code: Code) -> Self {
        Self(AtomicPtr::new(code as *mut ()))
    }

    fn set(&self, code: Code) {
        self.0.store(code as *mut (), Relaxed);
    }

    /// # Safety
    /// The thread is attached, and the caller owes what CPython's function asks.
    #[inline(always)]
    unsafe fn call(&self, object: NonNull<PyObject>) {
        // SAFETY: the caller's promise, and only `Code` is stored.
        unsafe { transmute::<*mut (), Code>(self.0.load(Relaxed))(object) }
    }
}

/// Turns counting in place on or off.
pub(super) fn set_in_place(py: Python<'_>, on: bool) {
    let (library, symbols) = (py.library(), CApi::symbols());
    // From 3.14 finalisation never ends a thread, so CPython's functions need no guard.
    let choose = |guarded: Code, symbol: &Symbol<unsafe extern "C-unwind" fn(*mut PyObject)>| {
        let direct = symbol
            .find()
            .filter(|_| on && library.version().minor() >= 14);
        // SAFETY: the function takes one pointer, and does not unwind in these versions.
        direct.map_or(guarded, |it| unsafe {
            transmute::<unsafe extern "C-unwind" fn(_), Code>(it)
        })
    };
    if on && owner::is_known() && symbols._Py_MergeZeroLocalRefcount().is_available() {
        INCREMENT.set(increment_without_gil);
        DECREMENT.set(decrement_without_gil);
    } else {
        INCREMENT.set(choose(increment, symbols.Py_IncRef()));
        DECREMENT.set(choose(decrement, symbols.Py_DecRef()));
    }
    DEALLOCATE.set(choose(deallocate, symbols._Py_Dealloc()));
    if !library.is_free_threaded() {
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

guarded!(increment => Py_IncRef);
guarded!(decrement => Py_DecRef);
guarded!(deallocate => _Py_Dealloc);
guarded!(give_up_ownership => _Py_MergeZeroLocalRefcount);

unsafe extern "C" fn increment_without_gil(object: NonNull<PyObject>) {
    // SAFETY: the caller is attached and keeps the object alive, and the header is known.
    unsafe {
        let count = owner::count(object);
        match count.load(Relaxed) {
            owner::IMMORTAL => {}
            before if owner::is_this_thread(object) => count.store(before + 1, Relaxed),
            _ => increment(object),
        }
    }
}

unsafe extern "C" fn decrement_without_gil(object: NonNull<PyObject>) {
    // SAFETY: the caller is attached and gives up its reference, and the header is known.
    unsafe {
        let count = owner::count(object);
        match count.load(Relaxed) {
            owner::IMMORTAL => {}
            before if owner::is_this_thread(object) => {
                count.store(before - 1, Relaxed);
                if before == 1 {
                    give_up_ownership(object);
                }
            }
            _ => decrement(object),
        }
    }
}

/// # Safety
/// The thread is attached and `object` is alive.
#[inline(always)]
pub(super) unsafe fn add_reference(object: NonNull<PyObject>) {
    // SAFETY: the caller's promise; the GIL protects a plain count.
    unsafe {
        match plain_count(object) {
            Some(count) => *count += 1,
            None => INCREMENT.call(object),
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
            return DECREMENT.call(object);
        };
        *count -= 1;
        if *count == 0 {
            DEALLOCATE.call(object);
        }
    }
}
