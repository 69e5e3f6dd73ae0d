//! Views of frames, evaluation hooks, and their examples.

#[path = "../support/mod.rs"]
mod support;
#[path = "../../examples/toolbox/frames.rs"]
mod toolbox;

mod agreement;
mod chaining;
mod examples;
mod fallback;
mod hooks;
mod threads;
mod views;

use python_capi::frame::{self, Hook, Locals};
use python_capi::{Python, Result};
use support::Scope;

python_capi::allow_static_python!();

/// Runs `test` attached, with a namespace of its own that has the example's `toolbox`.
fn with_scope(test: impl for<'py> FnOnce(Python<'py>, &Scope<'py>) -> Result<()>) {
    support::attached::with(support::RAISES, |scope| {
        scope.set("__name__", "scope")?;
        let module = scope.py.new_module("toolbox")?;
        toolbox::add_to(&module)?;
        scope.set("toolbox", module)?;
        scope.run(include_str!("prelude.py"))?;
        test(scope.py, scope)
    });
}

/// As [`with_scope`], in a process of its own: a hook sees every thread.
fn with_hooks(test: impl for<'py> FnOnce(Python<'py>, &Scope<'py>) -> Result<()>) {
    if support::python().minor < 9 {
        return support::skip("it needs Python 3.9");
    }
    support::in_fresh_process(|| with_scope(test));
}

fn run(code: &str) {
    with_scope(|_, scope| scope.run(code));
}

impl Scope<'_> {
    /// Installs the Python function `name` as a hook. It gets the code, and a dict of the variables.
    fn hook(&self, name: &str) -> Result<Hook> {
        let callback = self.eval(name)?.unbind();
        Hook::install(self.py, move |py, locals| {
            callback
                .bind(py)
                .call((locals.code(), locals.to_dict()?))
                .map(drop)
        })
    }
}

/// The `repr` of a variable, or `None` if it is unbound.
fn shown(locals: &Locals<'_>, name: &str) -> Result<Option<String>> {
    let index = frame::slot_index(locals.code(), name)?.unwrap();
    Ok(locals.get(index)?.value().map(|value| format!("{value:?}")))
}
