//! Freeing the Python states of threads that have ended, on a thread that is not attached with them.

use std::cell::Cell;
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::NonNull;

use super::record::RustFrames;
use super::{large_stack, thread_state};
use crate::error::Result;
use crate::ffi::{PYMEM_DOMAIN_RAW, PyMemAllocatorEx, PyThreadState};
use crate::interpreter::exit::gate;
use crate::interpreter::{fork, hook, os};
use crate::library::Library;
use crate::object::Python;
use crate::object::queue::PointerQueue;
use crate::process;

type State = NonNull<PyThreadState>;
type Free = Option<unsafe extern "C" fn(*mut c_void, *mut c_void)>;

static WAITING: PointerQueue<PyThreadState> = PointerQueue::new();

thread_local! {
    /// Whether this thread is inside [`clear`].
    static IS_CLEARING: Cell<bool> = const { Cell::new(false) };
    /// What [`forget_other_threads`] took from the allocator.
    static TAKEN_FREE: Cell<Free> = const { Cell::new(None) };
}

/// Leaves this thread's state for the next thread to attach.
pub(crate) fn leave(state: State) {
    // Otherwise the state stays whole until finalisation.
    if !checks_who_deletes() || os::can_bind_states() {
        WAITING.push(state);
    }
}

#[inline]
pub(crate) fn are_waiting() -> bool {
    !WAITING.is_empty()
}

/// From 3.12, deleting a state unbinds the *calling* thread from its own, and attaching a state binds it.
fn deleting_unbinds_the_caller() -> bool {
    Library::current().is_some_and(|library| library.version() >= (3, 12))
}

/// From 3.12, a debug build aborts unless the calling thread is bound to the state that it deletes.
/// An emptied state cannot stay either: it aborts when a fork or finalisation clears that again.
fn checks_who_deletes() -> bool {
    deleting_unbinds_the_caller() && Library::current().is_some_and(Library::is_debug)
}

/// Frees the orphans that are waiting. After an error the thread is detached.
///
/// # Safety
/// The thread is attached with `own`.
#[cold]
pub(crate) unsafe fn free(own: *mut PyThreadState) -> Result<()> {
    // This keeps the GIL from a state's clearing to its deletion. The child of a fork in between
    // would clear it again, which on 3.12 frees its lock twice.
    let binds_by_hand = deleting_unbinds_the_caller() && os::can_bind_states();
    let bind = |state: *mut PyThreadState| {
        if binds_by_hand {
            os::bind_state(state.cast());
        }
    };
    let (mut cleared, generation) = (Vec::new(), process::generation());
    // SAFETY: the thread is attached wherever that is needed, and taking an orphan made it ours. No
    // Python code runs while the thread is bound to one.
    unsafe {
        for orphan in Vec::from_iter(WAITING.take()) {
            clear(orphan);
            if process::generation() != generation {
                // A destructor has forked, and this child has deleted them all.
                return Ok(());
            } else if deleting_unbinds_the_caller() && !binds_by_hand {
                cleared.push(orphan);
            } else {
                bind(orphan.as_ptr());
                raw!(PyThreadState_Delete(orphan.as_ptr()));
                bind(own);
            }
        }
        if !cleared.is_empty() {
            // Taken while attached, so that finalisation cannot clear them again either.
            let admission = gate::enter();
            raw!(PyEval_SaveThread());
            delete_with_this_one(attach_a_new_state(admission?)?, &cleared);
            // Attaching `own` after another state binds it afresh.
            gate::enter()?.attach(own);
        }
    }
    Ok(())
}

/// # Safety
/// The thread is detached, and nothing else uses `state`.
pub(crate) unsafe fn free_under_a_new_state(state: State) -> Result<()> {
    let generation = process::generation();
    // SAFETY: the thread is attached with the new state, and `state` is ours unless a fork deleted it.
    unsafe {
        let new = attach_a_new_state(gate::enter()?)?;
        clear(state);
        let left = (process::generation() == generation).then_some(state);
        delete_with_this_one(new, left.as_slice());
    }
    Ok(())
}

/// # Safety
/// The thread is detached.
unsafe fn attach_a_new_state(admission: gate::Admission) -> Result<*mut PyThreadState> {
    let state = thread_state::new_state(&admission, &fork::delay())?;
    // SAFETY: the thread is detached, and the state is new.
    unsafe { admission.attach(state) };
    Ok(state)
}

/// Leaves the thread detached.
///
/// # Safety
/// The thread is attached with `current`, and nothing else uses that or the `cleared` states.
unsafe fn delete_with_this_one(current: *mut PyThreadState, cleared: &[State]) {
    // SAFETY: the states are ours, and no Python code runs between the first deletion and the last.
    unsafe {
        raw!(PyThreadState_Clear(current));
        for state in cleared {
            raw!(PyThreadState_Delete(state.as_ptr()));
        }
        raw!(PyThreadState_DeleteCurrent());
    }
}

/// Drops what the state holds, which runs any Python code.
///
/// # Safety
/// The thread is attached with another state, and nothing else uses this one.
unsafe fn clear(state: State) {
    let outer = IS_CLEARING.replace(true);
    // SAFETY: the thread is attached, and the state stays allocated even if a destructor forks.
    let clear = || unsafe {
        thread_state::unlist(Python::assume_attached(), state.as_ptr());
        raw!(PyThreadState_Clear(state.as_ptr()));
    };
    match thread_state::is_rust_thread(RustFrames::enter().thread()) {
        true => large_stack::run(clear),
        false => clear(),
    }
    IS_CLEARING.set(outer);
}

/// Call it in the child of a fork, where Python is about to free the states of all other threads.
///
/// If a destructor in [`clear`] has forked, it will return into one of those. So Python's allocator
/// frees nothing until the child's fork hooks run.
pub(crate) fn forget_other_threads() {
    unsafe extern "C" fn keep(_: *mut c_void, _: *mut c_void) {}
    WAITING.take().for_each(drop);
    if IS_CLEARING.get() && TAKEN_FREE.get().is_none() {
        // SAFETY: the child has one thread, and an allocator may keep a block.
        TAKEN_FREE.set(unsafe { replace_free(Some(keep)) });
    }
}

pub(crate) fn watch_forks(py: Python<'_>) -> Result<()> {
    hook::at_fork(py, "after_in_child", |_| {
        if let Some(free) = TAKEN_FREE.take() {
            // SAFETY: this is the allocator's own function, and only one word of it changes.
            unsafe { replace_free(Some(free)) };
        }
        Ok(())
    })
}

/// # Safety
/// `free` takes the blocks of the raw allocator, which no other thread is replacing.
unsafe fn replace_free(free: Free) -> Free {
    let mut allocator = MaybeUninit::<PyMemAllocatorEx>::uninit();
    // SAFETY: the first call fills the struct in, and the second copies it.
    unsafe {
        raw!(PyMem_GetAllocator(PYMEM_DOMAIN_RAW, allocator.as_mut_ptr()))?;
        let old = std::mem::replace(&mut allocator.assume_init_mut().free, free);
        raw!(PyMem_SetAllocator(PYMEM_DOMAIN_RAW, allocator.as_mut_ptr()));
        old
    }
}
