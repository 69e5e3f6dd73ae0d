//! Starting Python, attaching threads to it, and leaving.

mod attach;
mod builder;
mod exit;
mod finalize;
pub(crate) mod fork;
#[cfg(any(feature = "frame", feature = "native", feature = "patch"))]
pub(crate) mod fork_safe_lock;
pub(crate) mod gate;
mod gil_waiters;
pub(crate) mod hook;
mod interrupt;
mod main_thread;
pub(crate) mod native_stack;
mod os;
#[cfg(windows)]
mod parking;
#[cfg(any(feature = "frame", feature = "patch"))]
pub(crate) mod pause;
pub(crate) mod start;
mod sync;
mod thread_state;
pub(crate) mod trampoline;

pub use builder::PythonBuilder;
pub use interrupt::Interrupt;
pub use sync::OnceCell;
