//! `#[class]` and `#[function]`.
#![deny(unsafe_code)]

#[path = "../support/mod.rs"]
#[allow(unsafe_code)]
mod support;

mod borrows;
mod counter;
mod data_model;
mod derived_traverse;
mod enums;
mod exceptions;
mod exit;
mod finalizers;
mod functions;
mod inheritance;
mod leaks;
mod lifetimes;
mod members;
mod options;
mod pickling;
mod protocols;
mod special_methods;
mod subclasses;
mod threads;

use python_capi::{Object, Python, Result};
use support::Scope;

python_capi::allow_static_python!();

/// Adds these to a module, and gives `Ok(())`.
#[macro_export]
macro_rules! exports {
    ($($name:ty),*) => {
        |_module| {
            $(_module.add::<$name>()?;)*
            Ok(())
        }
    };
}

/// Runs `test` in the namespace of the module `sample`, which has `prelude.py` and what `fill` adds.
fn with(
    fill: fn(&Object<'_>) -> Result<()>,
    test: impl for<'py> FnOnce(&Scope<'py>) -> Result<()>,
) {
    Python::attach(|py| {
        // Tests run side by side, so each has a module of its own, which cannot be imported.
        let module = py.import("types")?.call_method("ModuleType", ("sample",))?;
        fill(&module)?;
        let scope = Scope {
            py,
            globals: module.getattr("__dict__")?,
        };
        scope.set("module", &module)?;
        scope.run(include_str!("prelude.py"))?;
        test(&scope)
    })
    .unwrap();
}

fn run(fill: fn(&Object<'_>) -> Result<()>, script: &str) {
    with(fill, |scope| scope.run(script));
}

/// As [`run`], in a process of its own.
fn run_alone(fill: fn(&Object<'_>) -> Result<()>, script: &str) {
    support::in_fresh_process(|| run(fill, script));
}
