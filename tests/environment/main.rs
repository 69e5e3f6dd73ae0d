//! `Environment`, with wheels that the tests make, and with no index.

#![cfg(any(target_os = "linux", windows))]

mod base;
mod cache;
mod installing;
#[allow(dead_code, unused_imports, reason = "this area uses a part")]
#[path = "../discovery/setup/mod.rs"]
mod setup;
#[path = "../support/mod.rs"]
mod support;
mod udf;
mod user;

python_capi::allow_static_python!();
