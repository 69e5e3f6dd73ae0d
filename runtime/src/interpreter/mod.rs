//! Starting Python, attaching threads to it, and leaving.

mod attach;
pub(crate) mod builder;
mod exit;
mod finalize;
pub(crate) mod fork;
pub(crate) mod gate;
mod gil_waiters;
pub(crate) mod hook;
pub(crate) mod interrupt;
mod main_thread;
pub(crate) mod native_stack;
mod os;
pub(crate) mod start;
pub(crate) mod sync;
mod thread_state;
pub(crate) mod trampoline;
