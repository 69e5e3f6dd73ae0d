//! The life of a process that uses Python, in order.
//!
//! 1. [`start`]: the first attach finds Python, and starts it or joins its host. That happens once.
//! 2. [`thread`]: each thread attaches and detaches. It keeps its Python state until it ends, and a
//!    larger stack if its own is small. Python calls Rust only through the [`trampoline`], which
//!    [`callback()`] lends to users.
//! 3. [`fork`]: a fork waits for what its child must not inherit half done. The child forgets every
//!    other thread.
//! 4. [`exit`]: after the last `atexit` callback no thread can attach. A program that started Python
//!    then takes Python's last steps without freeing it. A host finalises it, which stops the
//!    threads that are inside Rust code for good.
//!
//! [`hook`] registers the functions that Python calls at a fork and at exit.
//!
//! Without the feature `embedding` there is always a host, so nothing here starts Python or leaves it.

mod callback;
pub(crate) mod exit;
pub(crate) mod fork;
pub(crate) mod hook;
mod os;
#[cfg_attr(not(feature = "embedding"), path = "start/join_only.rs")]
pub(crate) mod start;
pub(crate) mod thread;
pub(crate) mod trampoline;

pub use callback::callback;
#[cfg(feature = "embedding")]
pub use start::builder::PythonBuilder;
pub use thread::interrupt::Interrupt;
