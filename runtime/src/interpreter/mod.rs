//! Starting Python, attaching threads to it, and leaving.

mod attach;
pub(crate) mod background;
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
mod large_stack;
pub(crate) mod native_stack;
mod orphans;
mod os;
#[cfg(windows)]
mod parking;
pub(crate) mod pause;
mod pending_exception;
pub(crate) mod start;
mod sync;
pub(crate) mod thread_record;
mod thread_state;
mod threading;
mod timer;
pub(crate) mod trampoline;

pub use builder::PythonBuilder;
pub use interrupt::Interrupt;
pub use sync::OnceCell;
