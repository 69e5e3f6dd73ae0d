//! The examples that share a process with other people's native code.
#![cfg(target_os = "linux")]

#[path = "../support/mod.rs"]
mod support;

mod importers;
mod plugin;
mod pyo3_wheel;
