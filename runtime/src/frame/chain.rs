//! Our place among the interpreter's frame evaluators.
//!
//! The interpreter knows one evaluator, and each remembers the one that it replaced. So ours can
//! leave only while it is on top. Under another it stays, and passes frames on.

use std::ffi::c_int;
use std::mem::transmute;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering::SeqCst};

use crate::capi::CApi;
use crate::ffi::{_PyInterpreterFrame, PyObject, PyThreadState};
use crate::interpreter::fork::lock::ForkSafeLock;
use crate::object::Python;
use crate::symbol::guard::guarded;

pub(super) type Evaluator =
    unsafe extern "C" fn(*mut PyThreadState, *mut _PyInterpreterFrame, c_int) -> *mut PyObject;
/// An [`Evaluator`] as we call it: finalisation may end the thread inside, which unwinds.
type Unwinding = unsafe extern "C-unwind" fn(
    *mut PyThreadState,
    *mut _PyInterpreterFrame,
    c_int,
) -> *mut PyObject;

/// The evaluator that ours replaced. It is never unset, since a frame may be on its way there.
static NEXT: AtomicPtr<()> = AtomicPtr::new(null_mut());
/// Whether ours is in the chain, on top or not.
static LINKED: AtomicBool = AtomicBool::new(false);
static RELINKING: ForkSafeLock<()> = ForkSafeLock::new(());

/// # Safety
/// Only our evaluator calls this, once for each frame that it is given.
#[inline]
pub(super) unsafe fn pass_on(
    state: *mut PyThreadState,
    frame: *mut _PyInterpreterFrame,
    throw: c_int,
) -> *mut PyObject {
    // SAFETY: `NEXT` was set to an evaluator before ours could be called.
    unsafe {
        let next = transmute::<*mut (), Unwinding>(NEXT.load(SeqCst));
        guarded(|| next(state, frame, throw))
    }
}

pub(super) fn is_on_top(py: Python<'_>, ours: Evaluator) -> bool {
    top(py) == ours as *mut ()
}

/// Joins the chain or leaves it, as `is_wanted` says once no other thread is doing so.
pub(super) fn relink(py: Python<'_>, ours: Evaluator, is_wanted: fn(Python<'_>) -> bool) {
    // This fails only while Python shuts down, when no callback runs any more.
    _ = RELINKING.with(py, |_| {
        let (top, is_wanted) = (top(py), is_wanted(py));
        let is_on_top = top == ours as *mut ();
        if is_on_top || is_default(top) {
            // Another tool may have reset the evaluator without knowing of ours.
            LINKED.store(is_on_top, SeqCst);
        }
        // Setting the evaluator may wait for other threads, and one of them may fork meanwhile.
        // So `LINKED` changes only afterwards, or it would be wrong in the child.
        if is_on_top && !is_wanted {
            // SAFETY: ours was installed, so `NEXT` is the evaluator that it replaced.
            unsafe { set_top(py, transmute::<*mut (), Evaluator>(NEXT.load(SeqCst))) };
            LINKED.store(false, SeqCst);
        } else if is_wanted && !top.is_null() && !LINKED.load(SeqCst) {
            NEXT.store(top, SeqCst);
            // SAFETY: ours passes every frame on to `NEXT`, and this code is never unloaded.
            unsafe { set_top(py, ours) };
            LINKED.store(true, SeqCst);
        }
    });
}

fn top(_py: Python<'_>) -> *mut () {
    // SAFETY: the thread is attached, so it has an interpreter.
    let top = unsafe {
        raw!(PyInterpreterState_Get())
            .and_then(|state| raw!(_PyInterpreterState_GetEvalFrameFunc(state)))
    };
    top.flatten().map_or(null_mut(), |top| top as *mut ())
}

/// # Safety
/// `evaluator` can evaluate this version's frames.
unsafe fn set_top(_py: Python<'_>, evaluator: Evaluator) {
    // SAFETY: the caller vouches that it evaluates this version's frames, and the thread is attached.
    unsafe {
        raw!(PyInterpreterState_Get())
            .and_then(|state| raw!(_PyInterpreterState_SetEvalFrameFunc(state, Some(evaluator))))
    };
}

fn is_default(evaluator: *mut ()) -> bool {
    let symbols = CApi::symbols();
    let modern = symbols
        ._PyEval_EvalFrameDefault()
        .find()
        .map(|default| default as *mut ());
    let older = symbols
        ._PyEval_EvalFrameDefault_3_9()
        .find()
        .map(|default| default as *mut ());
    modern.or(older) == Some(evaluator)
}
