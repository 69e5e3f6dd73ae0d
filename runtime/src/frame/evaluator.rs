//! The frame evaluator that runs the hooks.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::ptr::null_mut;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use super::callbacks::{self, Callback};
use super::chain::{self, Evaluator};
use super::locals::{Access, Locals};
use super::offsets::{FrameOffsets, Representation};
use super::reader::{Reader, field};
use crate::capi::CApi;
use crate::capi::catalog::constants::FRAME_OWNED_BY_GENERATOR;
use crate::error::{Error, Result};
use crate::ffi::{_PyInterpreterFrame, PyObject, PyThreadState};
use crate::interpreter::thread::native_stack;
use crate::interpreter::thread::record::RustFrames;
use crate::interpreter::trampoline::{trampoline, unraisable};
use crate::object::Python;

/// What `chain` compares with. One function may have several addresses, but a static has one value.
static EVALUATOR: Evaluator = evaluate;

thread_local! {
    static IN_CALLBACK: Cell<bool> = const { Cell::new(false) };
}

/// Adds a callback, unlists the removed ones, and installs or removes our evaluator to match.
#[cold]
pub(super) fn update(py: Python<'_>, added: Option<Arc<Callback>>) {
    callbacks::update(py, added);
    chain::relink(py, EVALUATOR, callbacks::any);
}

/// Calls the callbacks, newest first, until one fails.
fn notify(locals: &Locals<'_>) -> Result<()> {
    let py = locals.code().py();
    let Some(callbacks) = callbacks::current(py) else {
        if chain::is_on_top(py, EVALUATOR) {
            update(py, None);
        }
        return Ok(());
    };
    for callback in callbacks.iter().rev() {
        if callback.removed.load(SeqCst) {
            update(py, None);
        } else {
            (callback.function)(py, locals)?;
        }
    }
    Ok(())
}

unsafe extern "C" fn evaluate(
    state: *mut PyThreadState,
    frame: *mut _PyInterpreterFrame,
    throw: c_int,
) -> *mut PyObject {
    // SAFETY: the interpreter calls this attached, with a frame that is about to run. From 3.12
    // only an evaluator can dispose of that frame, so one that must fail is thrown into. On 3.11 a
    // new frame is its caller's to dispose of, and a tracer must not see it before its prologue.
    unsafe {
        if show_to_callbacks(frame.cast(), throw != 0) {
            return chain::pass_on(state, frame, throw);
        }
        let py = Python::assume_attached();
        let split = FrameOffsets::get(py)
            .and_then(FrameOffsets::split)
            .filter(|_| py.library().version() == (3, 11));
        if split.is_some_and(|split| field::<u8>(frame, split.owner) != FRAME_OWNED_BY_GENERATOR) {
            return null_mut();
        }
        chain::pass_on(state, frame, 1)
    }
}

/// Shows the frame to the callbacks. False means that an exception is set for it.
///
/// Never inlined, so that its stack is given back before the frame runs.
///
/// # Safety
/// The arguments are an evaluator's, and the frame has not been passed on.
#[inline(never)]
unsafe fn show_to_callbacks(frame: *mut c_void, is_thrown_into: bool) -> bool {
    // SAFETY: an evaluator is called attached. The frame waits for this call, and the view ends
    // within it.
    unsafe {
        let py = Python::assume_attached();
        // Under a hook every Python call takes native stack, which CPython does not expect.
        if let Err(error) = native_stack::check(RustFrames::enter().thread()) {
            return is_thrown_into || trampoline(false, |_| Err(error));
        }
        let is_skipped = IN_CALLBACK.get() || CApi::Py_IsFinalizing().unwrap_or(false);
        let Some(offsets) = FrameOffsets::get(py).filter(|_| !is_skipped) else {
            return true;
        };
        let show = |py| {
            notify(&Locals::new(
                py,
                Reader::of_hooked(offsets, frame),
                Access::Exclusive,
                None,
            )?)
        };
        IN_CALLBACK.set(true);
        let may_run = protecting_generator(offsets, frame, || {
            if is_thrown_into {
                // The exception on its way in goes first.
                unraisable(show);
                return true;
            }
            trampoline(false, |py| show(py).map(|()| true))
        });
        IN_CALLBACK.set(false);
        may_run
    }
}

/// Runs `callbacks`, whose Python code may reach the very generator that is being resumed. CPython
/// expects no code to run at this point, and does not always refuse what would ruin the frame.
///
/// # Safety
/// As for [`show_to_callbacks`].
unsafe fn protecting_generator(
    offsets: &'static FrameOffsets,
    frame: *mut c_void,
    callbacks: impl FnOnce() -> bool,
) -> bool {
    // SAFETY: the offsets are verified, and the frame's caller keeps it alive.
    unsafe {
        match &offsets.representation {
            // Until it is marked as running, the frame can be cleared or resumed again.
            Representation::Whole(whole) => {
                let Some((offset, running)) = whole.running_mark else {
                    return callbacks();
                };
                let mark = frame.byte_add(offset).cast::<u8>();
                let before = mark.replace(running);
                let may_run = callbacks();
                mark.write(before);
                may_run
            }
            // `close()` may clear a generator that is at a `yield`, even though it is marked.
            Representation::Split(split)
                if field::<u8>(frame, split.owner) == FRAME_OWNED_BY_GENERATOR =>
            {
                let reader = Reader::of_hooked(offsets, frame);
                let may_run = callbacks();
                if !reader.is_cleared() {
                    return may_run;
                }
                reader.reset();
                raw!(PyErr_Clear());
                trampoline(false, |_| {
                    Err(Error::value_error(
                        "the generator was closed while it was being resumed",
                    ))
                })
            }
            Representation::Split(_) => callbacks(),
        }
    }
}
