//! A thread's use of Python.
//!
//! [`attach`] is the way in. It gives the thread a [`record`], a [`thread_state`] and, if need be, a
//! [`large_stack`], which all last until the thread ends. [`sync`], [`interrupt`] and [`pause`] are
//! for threads that wait for or stop one another, and [`background`] starts this crate's own.

pub(super) mod attach;
pub(crate) mod background;
pub(super) mod interrupt;
pub(super) mod large_stack;
pub(crate) mod native_stack;
mod orphans;
mod own_error;
#[cfg(windows)]
mod parking;
#[cfg(any(feature = "embedding", feature = "frame", feature = "patch"))]
pub(crate) mod pause;
pub(crate) mod record;
mod sync;
pub(super) mod thread_state;
pub(super) mod threading;
mod timer;
