//! Awaiting in both directions.

#[path = "../support/mod.rs"]
mod support;

mod awaitables;
mod classes;
mod endings;
#[cfg(unix)]
mod forking;
mod interrupts;
mod iterators;
mod load;
mod memory;
mod tasks;
mod twins;

use python_capi::future::Task;
use python_capi::{FromPython, Handle, Object, Python, Result};
use support::{Scope, block_on};

python_capi::allow_static_python!();

/// A namespace that outlives an `attach`, in which `prelude.py` has run.
struct Script(Handle);

impl Script {
    fn new(source: &str) -> Self {
        let globals = Python::attach(|py| {
            let scope = Scope::new(py, support::RAISES)?;
            scope.run(include_str!("prelude.py"))?;
            scope.run(source)?;
            Ok(scope.globals.unbind())
        });
        Self(globals.unwrap())
    }

    #[track_caller]
    fn with<T>(&self, body: impl for<'py> FnOnce(&Scope<'py>) -> Result<T>) -> T {
        Python::attach(|py| {
            let globals = self.0.bind(py).clone();
            body(&Scope { py, globals })
        })
        .unwrap()
    }

    #[track_caller]
    fn run(&self, statements: &str) {
        self.with(|scope| scope.run(statements));
    }

    #[track_caller]
    fn eval<T: for<'py> FromPython<'py>>(&self, expression: &str) -> T {
        self.with(|scope| scope.eval(expression)?.extract())
    }

    #[track_caller]
    fn task(&self, awaitable: &str) -> Task {
        self.with(|scope| scope.eval(awaitable)?.into_future())
    }

    /// Waits for the `threading.Event` called `event`.
    #[track_caller]
    fn wait_for(&self, event: &str) {
        assert!(self.eval::<bool>(&format!("{event}.wait(300)")), "{event}");
    }

    /// Defines `name()`, which gives a new awaitable of what `make` gives.
    fn define<F, T>(&self, name: &str, make: impl Fn() -> F + Send + Sync + 'static)
    where
        F: Future<Output = Result<T>> + Send + 'static,
        T: for<'py> python_capi::IntoPython<'py>,
    {
        self.with(|scope| {
            let function = scope.py.function(name);
            scope.set(name, function.build(move |py, ()| py.awaitable(make()))?)
        });
    }
}

/// The `repr` of a result, or the text of an error.
fn shown(outcome: Result<Handle>) -> String {
    let repr = |object: &Object<'_>| format!("{object:?}");
    match outcome {
        Ok(value) => Python::attach(|py| Ok(repr(value.bind(py)))).unwrap(),
        Err(error) => error.to_string(),
    }
}

fn finish(task: Task) -> String {
    shown(block_on(task))
}

fn tokio() -> tokio::runtime::Runtime {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    builder.enable_time().build().unwrap()
}
