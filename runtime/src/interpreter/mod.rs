//! Starting Python, attaching threads to it, and leaving.

mod attach;
pub(crate) mod builder;
mod exit;
pub(crate) mod gate;
pub(crate) mod hook;
pub(crate) mod interrupt;
mod os;
pub(crate) mod start;
mod sweeper;
mod thread_state;
mod waiters;
