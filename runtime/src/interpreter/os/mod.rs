//! What threads need from the platform.
//!
//! - `on_thread_exit(value, callback)`: calls `callback(value)`, which is the same for every
//!   thread, when this thread ends. That comes after Rust's thread-local destructors, which may
//!   still attach. On Windows it comes before them: they hold the loader's lock, and must not wait
//!   for the GIL. It is not called for the thread that exits the process.
//! - `bind_state(state)`: makes Python take `state` for this thread's own, if `can_bind_states()`.
//!   That needs one earlier call of `find_pythons_key`, with the calling thread's state.
//! - `on_fork_in_child(hook)`.
//! - `write_to_standard_error(text)`: without Rust's lock on Unix, which a fork may have left held.

#[cfg(windows)]
pub(super) mod imports;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;

#[cfg(any(target_os = "linux", all(unix, feature = "embedding")))]
pub(super) use platform::is_main_thread;
#[cfg(all(windows, feature = "embedding"))]
pub(super) use platform::process_is_ending;
#[cfg(feature = "embedding")]
pub(super) use platform::write_to_standard_error;
pub(super) use platform::{
    bind_state, can_bind_states, find_pythons_key, on_fork_in_child, on_thread_exit,
};
