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

use python_capi::{FromPython, Python};

fn run(statements: &str) {
    Python::attach(|py| py.run(statements)).unwrap();
}

fn eval<T: for<'py> FromPython<'py>>(expression: &str) -> T {
    Python::attach(|py| py.eval(expression)?.extract()).unwrap()
}
