//! Attaching a thread to the interpreter, and detaching it.

use std::cell::Cell;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, Ordering};

use super::record::RustFrames;
use super::{large_stack, native_stack, orphans, thread_state, threading};
use crate::error::{Error, Result};
use crate::ffi::PyThreadState;
use crate::interpreter::exit::gate;
use crate::interpreter::{exit, fork, os, start};
use crate::object::attached::{own_state, running_state};
use crate::object::pending_exception::PendingException;
use crate::object::{Python, inline, release};
use crate::symbol::guard::park_for_good;

static PREPARED: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// The state of the innermost `attach` on this thread, which is alive until that returns.
    static CURRENT: Cell<*mut PyThreadState> = const { Cell::new(null_mut()) };
}

impl Python<'_> {
    /// Runs `f` with this thread attached to the interpreter.
    ///
    /// The first call finds, opens and starts Python, or joins the one that hosts the process.
    /// Without the default feature `embedding`, it only joins.
    /// Calls may nest, and may come from any thread. A thread keeps its Python state from one call
    /// to the next, so `threading.local` values last until it ends. An exception that is pending,
    /// as it can be in a C callback, is set aside for the call.
    ///
    /// # Errors
    /// Besides `f`'s own: no Python can be found or started, it is finalised or being finalised,
    /// the thread belongs to a sub-interpreter, or calls nest until its stack is nearly full.
    #[inline]
    pub fn attach<T>(f: impl for<'py> FnOnce(Python<'py>) -> Result<T>) -> Result<T> {
        let run = || {
            // SAFETY: the thread is attached until this returns, and the token cannot outlive `f`.
            let py = unsafe { Python::assume_attached() };
            release::drain(py);
            f(py)
        };
        let current = CURRENT.get();
        if !current.is_null() && running_state() == current {
            // SAFETY: the thread was just seen to be attached, and is so again when `run` ends.
            let _pending = unsafe { PendingException::set_aside() };
            return run();
        }
        let attachment = Attachment::new()?;
        let run = || run().inspect_err(|error| error.prepare_to_leave(attachment.py()));
        match attachment.needs_a_large_stack() {
            true => large_stack::run_on(attachment.frames.thread(), run),
            false => run(),
        }
    }

    /// Runs `f` with this thread detached, so that other threads can run Python meanwhile.
    ///
    /// Detach around anything that waits for a thread that uses Python, or that takes long. If
    /// Python is finalised in the meantime, this never returns, like a daemon thread.
    ///
    /// `Send` is what keeps objects and tokens out of `f`:
    ///
    /// ```compile_fail,E0277
    /// python_capi::Python::attach(|py| {
    ///     let object = py.eval("[]")?;
    ///     py.detach(|| drop(object));
    ///     Ok(())
    /// });
    /// ```
    ///
    /// A wrapper that makes any value `Send` within one thread, as the `send_wrapper` crate's
    /// does, defeats that check. Never put an object or a token in one.
    ///
    /// Inside PyO3's `attach`, use PyO3's `detach` around code that uses PyO3: it does not see this one.
    pub fn detach<T: Send>(self, f: impl FnOnce() -> T + Send) -> T {
        let _detachment = Detachment::new(self);
        f()
    }
}

/// Whether this thread is inside [`Python::attach`], though it may have detached since.
pub(crate) fn is_inside_attach() -> bool {
    !CURRENT.get().is_null()
}

struct Attachment {
    // Fields are dropped in this order.
    _pending: PendingException,
    current: Current,
    frames: RustFrames,
}

/// Sets [`CURRENT`] while it lives.
struct Current {
    outer: *mut PyThreadState,
    /// Whether the thread was detached before.
    acquired: bool,
}

impl Attachment {
    fn new() -> Result<Self> {
        let prepared = PREPARED.load(Ordering::Acquire);
        if !prepared {
            start::ensure_started()?;
        }
        let frames = RustFrames::enter();
        if !CURRENT.get().is_null() {
            native_stack::check(frames.thread())?;
        }
        let own = own_state();
        let is_kept = !own.is_null() && frames.thread().state.get() == own;
        if !own.is_null() && !is_kept {
            refuse_subinterpreter(own)?;
        }
        let acquired = own.is_null() || running_state() != own;
        let state = if acquired {
            thread_state::attach(frames.thread(), own)?
        } else {
            own
        };
        let outer = CURRENT.replace(state);
        let attachment = Self {
            // SAFETY: the thread is attached until `current` drops, which it does later.
            _pending: unsafe { PendingException::set_aside() },
            current: Current { outer, acquired },
            frames,
        };
        if !prepared {
            prepare(attachment.py());
        }
        if own.is_null() {
            prepare_thread(attachment.py());
        }
        Ok(attachment)
    }

    /// A thread that is already running Python stays where it is, since greenlet needs one stack.
    #[inline]
    fn needs_a_large_stack(&self) -> bool {
        let Current { outer, acquired } = self.current;
        self.frames.thread().has_small_stack
            && outer.is_null()
            && acquired
            && thread_state::is_rust_thread(self.frames.thread())
    }

    #[inline]
    fn py(&self) -> Python<'_> {
        // SAFETY: the thread is attached until this drops.
        unsafe { Python::assume_attached() }
    }
}

impl Drop for Current {
    #[inline]
    fn drop(&mut self) {
        CURRENT.set(self.outer);
        if self.acquired {
            // SAFETY: `Attachment::new` attached the thread, and no token is left.
            unsafe { raw!(PyEval_SaveThread()) };
        }
    }
}

/// What is done once: at start-up, or at the first attach to a Python that another started.
#[cold]
pub(crate) fn prepare(py: Python<'_>) {
    extern "C" fn in_forked_child() {
        fork::forget_other_threads();
        gate::forget_other_threads();
        orphans::forget_other_threads();
    }
    if PREPARED.swap(true, Ordering::AcqRel) {
        return;
    }
    crate::error::set_attaching(crate::error::Attaching {
        attach: |work| Python::attach(work),
        // Not `Python::attach`, which would run destructors while the caller may hold a lock.
        attach_if_alone: |read| {
            thread_state::is_alone_after_a_fork().then(|| Ok(read(Attachment::new()?.py())))
        },
    });
    inline::enable(py);
    os::on_fork_in_child(in_forked_child);
    #[cfg(windows)]
    super::parking::install(py);
    for step in [
        // These two act in reverse, so that no new thread competes with the search for files.
        exit::leftovers::watch,
        gate::close_at_exit,
        fork::watch,
        orphans::watch_forks,
        threading::prepare,
    ] {
        if let Err(error) = step(py) {
            log::warn!("cannot prepare for Python's exit and forks: {error}");
        }
    }
}

/// What is done for a thread that Python did not know.
#[cold]
fn prepare_thread(py: Python<'_>) {
    #[cfg(feature = "embedding")]
    exit::run_first_from_this_thread();
    let listed = thread_state::list(py);
    // Exit may have gone through that list since this thread was admitted.
    exit::stop_if_others_are_stopped(py);
    if let Err(error) = listed.and_then(|()| threading::import(py)) {
        log::warn!("cannot prepare `threading` for Rust's threads: {error}");
    }
}

pub(crate) fn refuse_subinterpreter(state: *mut PyThreadState) -> Result<()> {
    // Finalisation frees the states of other threads, so this one is read only while that cannot begin.
    let _admission = if running_state() == state {
        None
    } else {
        Some(gate::enter()?)
    };
    // SAFETY: the state is this thread's own and alive, and both calls only read a field.
    match unsafe {
        (
            raw!(PyThreadState_GetInterpreter(state)),
            raw!(PyInterpreterState_Main()),
        )
    } {
        (Some(own), Some(main)) if own != main => Err(Error::unsupported(
            "this thread belongs to a sub-interpreter; python-capi works only in the main interpreter",
        )),
        _ => Ok(()),
    }
}

pub(crate) struct Detachment<'py> {
    py: Python<'py>,
    state: *mut PyThreadState,
    /// Only the thread that finalises is attached during finalisation, and only it may come back.
    finalizing_thread: bool,
}

impl<'py> Detachment<'py> {
    /// No token or object may be used until this is dropped.
    pub(crate) fn new(py: Python<'py>) -> Self {
        let finalizing_thread = gate::is_finalizing();
        // SAFETY: `py` proves attachment, and `Send` keeps every token out of reach until `drop`.
        let state = unsafe { raw!(PyEval_SaveThread()) }.unwrap_or(null_mut());
        Self {
            py,
            state,
            finalizing_thread,
        }
    }
}

impl Drop for Detachment<'_> {
    fn drop(&mut self) {
        let admission = gate::enter();
        if admission.is_err() {
            exit::wait_while_threads_are_stopped();
            if gate::is_finalizing() && !self.finalizing_thread {
                park_for_good();
            }
        }
        // SAFETY: the state is the one that `new` saved, and finalisation has not freed it.
        unsafe { raw!(PyEval_RestoreThread(self.state)) };
        drop(admission);
        gate::note_attachment();
        release::drain(self.py);
    }
}
