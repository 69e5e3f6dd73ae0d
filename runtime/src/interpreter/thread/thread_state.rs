//! The Python state of Rust's threads: made at the first attach, kept, and freed when the thread ends.
//!
//! With a GIL, a thread that ends must not wait for it, since its joiner may hold it. The thread
//! leaves its state as an [orphan](super::orphans), which the next thread to attach frees.
//!
//! Without a GIL, objects are owned by thread id, and a new thread may get the id of one that has
//! ended. So the thread frees its own state, and its id stays taken until that is done.

use std::cell::Cell;
use std::ffi::c_ulong;
use std::ptr::{NonNull, null_mut};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::record::ThreadRecord;
use super::{large_stack, orphans};
use crate::capi::CApi;
use crate::error::{Error, ErrorKind, Result};
use crate::ffi::PyThreadState;
use crate::interpreter::exit::gate;
use crate::interpreter::{fork, os, start};
use crate::library::Library;
use crate::object::Python;
use crate::object::attached::{own_state, running_state};
use crate::process;

/// The `ident` of each Rust thread, by the address of its state. Python lists only the threads that
/// have a frame. Locked only by attached threads, so a fork never finds it held.
static IDENTS: Mutex<Vec<(usize, c_ulong)>> = Mutex::new(Vec::new());

thread_local! {
    static ENDED: Cell<bool> = const { Cell::new(false) };
}

pub(crate) fn idents(_attached: Python<'_>) -> MutexGuard<'static, Vec<(usize, c_ulong)>> {
    IDENTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Adds this thread to [`idents`].
pub(crate) fn list(py: Python<'_>) -> Result<()> {
    let ident = CApi::PyThread_get_thread_ident()?;
    unlist(py, running_state());
    idents(py).push((running_state().addr(), ident));
    Ok(())
}

/// Takes the thread that has or had `state` out of [`idents`].
pub(crate) fn unlist(py: Python<'_>, state: *mut PyThreadState) {
    idents(py).retain(|&(listed, _)| listed != state.addr());
}

/// Whether this crate gave the thread its state, and neither Python nor other native code did.
#[inline]
pub(crate) fn is_rust_thread(thread: &ThreadRecord) -> bool {
    !thread.state.get().is_null() || start::is_starting_thread()
}

/// Whether `own`, this thread's state, is the only one.
///
/// # Safety
/// Python stays running during the call.
unsafe fn is_only(own: *mut PyThreadState) -> bool {
    // SAFETY: Python is running. No state is read but this thread's, and none need be attached.
    unsafe {
        let first = raw!(PyInterpreterState_Main())
            .and_then(|main| raw!(PyInterpreterState_ThreadHead(main)));
        !own.is_null() && first == Some(own) && raw!(PyThreadState_Next(own)) == Some(null_mut())
    }
}

/// Whether no other thread has a Python state.
pub(crate) fn is_alone(_running: Python<'_>) -> bool {
    // SAFETY: the token proves that Python is running.
    unsafe { is_only(running_state()) }
}

/// Whether this is the child of a fork, in which no other thread uses Python.
///
/// Then no helper thread is needed to wait for the GIL, and none should be started: glibc frees
/// memory twice if the child is given the stack of a thread that the parent was just starting.
pub(crate) fn is_alone_after_a_fork() -> bool {
    // SAFETY: the admission keeps Python running.
    process::generation() > 0
        && gate::enter().is_ok_and(|_admission| unsafe { is_only(own_state()) })
}

/// Attaches this detached thread with its state `own`, or with a new one if that is null.
#[inline]
pub(crate) fn attach(thread: &ThreadRecord, own: *mut PyThreadState) -> Result<*mut PyThreadState> {
    if ENDED.get() {
        return Err(Error::unsupported(
            "this thread is ending, and has given back its Python state",
        ));
    }
    let admission = gate::enter()?;
    let state = match own.is_null() {
        true => keep(thread, &admission)?,
        false => own,
    };
    // SAFETY: the thread is detached, and the state is its own.
    unsafe { admission.attach(state) };
    if orphans::are_waiting() {
        // SAFETY: the thread is attached with this state.
        unsafe { orphans::free(state) }?;
    }
    Ok(state)
}

/// Makes the state that this thread keeps. Other users of `PyGILState_Ensure` on it find that too.
#[cold]
fn keep(thread: &ThreadRecord, admission: &gate::Admission) -> Result<*mut PyThreadState> {
    let delay = fork::delay();
    let state = new_state(admission, &delay)?;
    thread.state.set(state);
    os::find_pythons_key(state.cast());
    Ok(state)
}

/// Python links a state in without the GIL, so the child of a fork could inherit it half made.
pub(crate) fn new_state(
    _: &gate::Admission,
    _: &Option<fork::Delay>,
) -> Result<*mut PyThreadState> {
    // SAFETY: the gate keeps Python running, and neither call needs an attached thread.
    let state =
        unsafe { raw!(PyInterpreterState_Main()).and_then(|main| raw!(PyThreadState_New(main))) };
    state
        .filter(|state| !state.is_null())
        .ok_or_else(|| Error::with_kind(ErrorKind::Other, "no memory for a Python thread state"))
}

/// Call it as the thread ends.
pub(crate) fn give_back(thread: &ThreadRecord) {
    let Some(state) = NonNull::new(thread.state.get()) else {
        return;
    };
    if Library::current().is_some_and(Library::is_free_threaded) {
        // The C library empties a thread's keys in order, so Python has just lost track of the state.
        os::bind_state(state.as_ptr().cast());
        // `PyThreadState_Clear` can detach to wait for a lock after it has unlinked the state from a
        // table. The child of a fork would clear that state again, and crash.
        fork::between_forks(|| large_stack::run_on(thread, || free_own(state)));
        os::bind_state(null_mut());
    } else {
        orphans::leave(state);
    }
    ENDED.set(true);
    thread.state.set(null_mut());
}

/// If the gate is closed, nothing touches the state until finalisation frees it.
fn free_own(state: NonNull<PyThreadState>) {
    if own_state() != state.as_ptr() {
        // From 3.15 Python keeps it in a thread-local variable, which macOS has freed by now.
        // Destructors that attach must find a state, and only a new one can be put there.
        // SAFETY: the thread is detached, and nothing uses its own state after this.
        _ = unsafe { orphans::free_under_a_new_state(state) };
    } else if let Ok(admission) = gate::enter() {
        // SAFETY: the thread is detached, and nothing uses its own state after this.
        unsafe {
            admission.attach(state.as_ptr());
            unlist(Python::assume_attached(), state.as_ptr());
            raw!(PyThreadState_Clear(state.as_ptr()));
            raw!(PyThreadState_DeleteCurrent());
        }
    }
}
