//! The examples that share a process with other people's native code.
//!
//! This binary lacks `allow_static_python!()`, as the hosts that it builds do.
#![cfg(target_os = "linux")]

#[path = "../support/mod.rs"]
mod support;

mod importers;
mod no_library;
mod plugin;
mod pyo3_wheel;
