//! Attaching from many threads, and what happens when they or Python end.

#[path = "../support/mod.rs"]
mod support;

mod attaching;
mod exchange;
mod finalizing;
#[cfg(unix)]
mod forking;
mod interrupts;
mod lifetimes;
mod locks;
mod main_thread;
mod memory;
#[cfg(target_os = "linux")]
mod no_unwinding;
mod stack;

use support::attached::{eval, run};

python_capi::allow_static_python!();
