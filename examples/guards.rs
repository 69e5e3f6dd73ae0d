//! Guards on argument types, checked at every call as a compiler's cache would check them.
//!
//! ```sh
//! cargo run --example guards              # a small built-in workload
//! cargo run --example guards script.py
//! ```
//!
//! A call whose argument types have been seen for its code is a hit. Any other is a miss, and adds
//! a guard. It needs Python 3.9 or later.

use std::collections::HashMap;
use std::process::ExitCode;
use std::sync::{Arc, Mutex};

use python_capi::frame::{Hook, Locals};
use python_capi::{Error, Handle, Object, Python, Result};

python_capi::allow_static_python!();

const WORKLOAD: &str = "
def scale(x, by):
    return x * by

def adder(n):
    return lambda x: x + n

for i in range(1000):
    scale(i, 2)
    scale(i / 2, 2)
    adder(i)(1)
scale('ab', 2)
";

/// The type of each argument, by slot. A resumed generator may have deleted one.
type Guard = Vec<Option<Handle>>;

struct Function {
    /// Keeps the address that this entry is filed under from being used again.
    code: Handle,
    argument_count: usize,
    guards: Vec<Guard>,
    hits: u64,
}

#[derive(Default)]
struct Cache {
    functions: HashMap<usize, Function>,
    dicts_built: u64,
}

impl Function {
    fn check(&mut self, types: &[Option<Object<'_>>]) {
        let holds = |guard: &Guard| {
            guard.iter().zip(types).all(|pair| match pair {
                (Some(expected), Some(actual)) => actual.is(expected.bind(actual.py())),
                (expected, actual) => expected.is_none() && actual.is_none(),
            })
        };
        if self.guards.iter().any(holds) {
            self.hits += 1;
        } else {
            self.guards.push(
                types
                    .iter()
                    .map(|class| class.clone().map(Object::unbind))
                    .collect(),
            );
        }
    }
}

/// Python is never called with the cache locked: it may switch to a thread that then waits here.
fn on_call(cache: &Mutex<Cache>, locals: &Locals<'_>) -> Result<()> {
    let code = locals.code();
    let key = code.as_ptr().addr();
    let known = cache
        .lock()
        .unwrap()
        .functions
        .get(&key)
        .map(|function| function.argument_count);
    let argument_count = match known {
        Some(count) => count,
        None => {
            code.getattr("co_argcount")?.extract::<usize>()?
                + code.getattr("co_kwonlyargcount")?.extract::<usize>()?
        }
    };
    let types = (0..argument_count)
        .map(|index| {
            locals
                .get(index)?
                .value()
                .map(|value| value.get_type())
                .transpose()
        })
        .collect::<Result<Vec<_>>>()?;

    let mut cache = cache.lock().unwrap();
    cache.dicts_built += u64::from(locals.is_dict_built());
    let new = || Function {
        code: code.clone().unbind(),
        argument_count,
        guards: Vec::new(),
        hits: 0,
    };
    cache.functions.entry(key).or_insert_with(new).check(&types);
    Ok(())
}

fn report(py: Python<'_>, cache: Cache) -> Result<()> {
    let mut rows = Vec::new();
    for function in cache.functions.values() {
        let name = function.code.bind(py).getattr("co_name")?.to_string();
        rows.push((function.hits, function.guards.len(), name));
    }
    rows.sort_by(|a, b| b.cmp(a));
    for (hits, misses, name) in rows {
        println!("{name}: {hits} hits, {misses} misses");
    }
    println!("dicts built: {}", cache.dicts_built);
    Ok(())
}

fn run(py: Python<'_>) -> Result<()> {
    let script = std::env::args_os().nth(1);
    let cache = Arc::new(Mutex::new(Cache::default()));
    let shared = Arc::clone(&cache);
    let hook = Hook::install(py, move |_, locals| on_call(&shared, locals))?;
    let outcome = match script {
        Some(path) => py.load_file("__main__", path).map(drop),
        None => py.run(WORKLOAD),
    };
    drop(hook);
    let cache = std::mem::take(&mut *cache.lock().unwrap());
    report(py, cache)?;
    outcome.map_err(|error| Error::other(error.traceback(py)))
}

fn main() -> ExitCode {
    match Python::attach(run) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("guards: {error}");
            ExitCode::FAILURE
        }
    }
}
