//! The Python state of Rust's threads: made at the first attach, kept, and freed when the thread ends.
//!
//! With a GIL, a thread that ends must not wait for it, since its joiner may hold it. The thread
//! leaves its state as an orphan, which the next thread to attach frees.
//!
//! Without a GIL, objects are owned by thread id, and a new thread may get the id of one that has
//! ended. So the thread frees its own state, and its id stays taken until that is done.

use std::cell::Cell;
use std::ptr::{NonNull, null_mut};

use super::{fork, gate, os};
use crate::error::{Error, ErrorKind, Result};
use crate::ffi::PyThreadState;
use crate::library::Library;
use crate::object::attached::own_state;
use crate::object::queue::PointerQueue;

static ORPHANS: PointerQueue<PyThreadState> = PointerQueue::new();

thread_local! {
    static KEPT: Cell<*mut PyThreadState> = const { Cell::new(null_mut()) };
    static ENDED: Cell<bool> = const { Cell::new(false) };
}

pub(super) fn is_kept(state: *mut PyThreadState) -> bool {
    KEPT.get() == state
}

/// Whether `own`, this thread's state, is the only one.
///
/// # Safety
/// Python stays running during the call.
pub(super) unsafe fn is_only(own: *mut PyThreadState) -> bool {
    // SAFETY: the caller's promise. No state is read but this thread's, and none need be attached.
    unsafe {
        let first = raw!(PyInterpreterState_Main())
            .and_then(|main| raw!(PyInterpreterState_ThreadHead(main)));
        !own.is_null() && first == Some(own) && raw!(PyThreadState_Next(own)) == Some(null_mut())
    }
}

/// Whether this is the child of a fork, in which no other thread uses Python.
///
/// Then no helper thread is needed to wait for the GIL, and none should be started: glibc frees
/// memory twice if the child is given the stack of a thread that the parent was just starting.
pub(super) fn is_alone_after_a_fork() -> bool {
    // SAFETY: the entry keeps Python running.
    fork::generation() > 0 && gate::enter().is_ok_and(|_entry| unsafe { is_only(own_state()) })
}

/// Attaches this detached thread with its state `own`, or with a new one if that is null.
pub(super) fn attach(own: *mut PyThreadState) -> Result<*mut PyThreadState> {
    if ENDED.get() {
        return Err(Error::with_kind(
            ErrorKind::Unsupported,
            "this thread is ending, and has given back its Python state",
        ));
    }
    let has_orphans = !ORPHANS.is_empty();
    let needs_a_temporary = has_orphans && deleting_unbinds_the_caller() && !checks_who_deletes();
    if needs_a_temporary {
        free_orphans_under_a_temporary_state()?;
    }
    let entry = gate::enter()?;
    let state = if own.is_null() { keep(&entry)? } else { own };
    // SAFETY: the thread is detached, and the state is its own.
    unsafe { entry.attach(state) };
    if has_orphans && !needs_a_temporary {
        // SAFETY: the thread is attached with this state.
        unsafe { free_orphans(state) };
    }
    Ok(state)
}

/// Makes the state that this thread keeps. Other users of `PyGILState_Ensure` on it find that too.
#[cold]
fn keep(entry: &gate::Entry) -> Result<*mut PyThreadState> {
    let delay = fork::delay();
    let state = new_state(entry, &delay)?;
    KEPT.set(state);
    os::on_thread_exit(state.cast(), |state| thread_ended(state.cast()));
    Ok(state)
}

/// Python links a state in without the GIL, so the child of a fork could inherit it half made.
fn new_state(_: &gate::Entry, _: &Option<fork::Delay>) -> Result<*mut PyThreadState> {
    // SAFETY: the gate keeps Python running, and neither call needs an attached thread.
    let state =
        unsafe { raw!(PyInterpreterState_Main()).and_then(|main| raw!(PyThreadState_New(main))) };
    state
        .filter(|state| !state.is_null())
        .ok_or_else(|| Error::with_kind(ErrorKind::Other, "no memory for a Python thread state"))
}

/// From 3.12, deleting a state unbinds the *calling* thread from its own, and attaching a state binds it.
fn deleting_unbinds_the_caller() -> bool {
    Library::current().is_some_and(|library| library.version().minor() >= 12)
}

/// From 3.12, a debug build aborts unless the calling thread is bound to the state that it deletes.
/// An emptied state cannot stay either: it aborts when a fork or finalisation clears that again.
fn checks_who_deletes() -> bool {
    deleting_unbinds_the_caller() && Library::current().is_some_and(Library::is_debug)
}

/// Drops what the orphans hold, which runs Python code, and deletes them.
///
/// # Safety
/// The thread is attached with `own`.
#[cold]
unsafe fn free_orphans(own: *mut PyThreadState) {
    let bind = |state: *mut PyThreadState| {
        if checks_who_deletes() {
            os::bind_state(state.cast());
        }
    };
    for orphan in Vec::from_iter(ORPHANS.take()) {
        // SAFETY: the caller's promise, and taking the state made it ours. No Python code runs
        // while the thread is bound to it.
        unsafe {
            raw!(PyThreadState_Clear(orphan.as_ptr()));
            bind(orphan.as_ptr());
            raw!(PyThreadState_Delete(orphan.as_ptr()));
            bind(own);
        }
    }
}

/// Leaves the thread detached, so that its own state is bound afresh when it attaches.
#[cold]
fn free_orphans_under_a_temporary_state() -> Result<()> {
    let entry = gate::enter()?;
    let temporary = new_state(&entry, &fork::delay())?;
    // SAFETY: the thread is detached, and the state is new. Taking the orphans made them ours. No
    // Python code runs between the first deletion and the last.
    unsafe {
        entry.attach(temporary);
        let orphans = Vec::from_iter(ORPHANS.take());
        for orphan in &orphans {
            raw!(PyThreadState_Clear(orphan.as_ptr()));
        }
        raw!(PyThreadState_Clear(temporary));
        for orphan in &orphans {
            raw!(PyThreadState_Delete(orphan.as_ptr()));
        }
        raw!(PyThreadState_DeleteCurrent());
    }
    Ok(())
}

fn thread_ended(state: *mut PyThreadState) {
    if Library::current().is_some_and(Library::is_free_threaded) {
        fork::delay_while_ending(|| {
            // If the gate is closed, nothing touches the state until finalisation frees it.
            let Ok(entry) = gate::enter() else { return };
            // SAFETY: the thread is detached, and nothing uses its own state after this.
            unsafe {
                entry.attach(state);
                raw!(PyThreadState_Clear(state));
                raw!(PyThreadState_DeleteCurrent());
            }
        });
    } else if !checks_who_deletes() || os::can_bind_states() {
        // Otherwise the state stays whole until finalisation.
        NonNull::new(state).inspect(|&state| ORPHANS.push(state));
    }
    ENDED.set(true);
    KEPT.set(null_mut());
}

/// After a fork, Python itself deletes the states of all other threads.
pub(super) fn forget_other_threads() {
    ORPHANS.take().for_each(drop);
}
