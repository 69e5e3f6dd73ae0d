//! Long chains and deep recursion on a stack of the size that tokio and rayon give their threads.

use std::sync::Arc;
use std::thread;

use python_capi::{Handle, Object, Python, Result};

use crate::{run, support};

fn on_a_small_stack(body: impl FnOnce(Python<'_>) -> Result<()> + Send + 'static) {
    support::in_fresh_process(|| {
        let small = thread::Builder::new().stack_size(2 << 20);
        let worker = small.spawn(|| Python::attach(body)).unwrap();
        worker.join().unwrap().unwrap();
    });
}

struct Link {
    _next: Handle,
    census: Arc<[u8]>,
}

impl AsRef<[u8]> for Link {
    fn as_ref(&self) -> &[u8] {
        &self.census
    }
}

fn drop_a_chain(wrap: for<'py> fn(Python<'py>, Link) -> Result<Object<'py>>) {
    on_a_small_stack(move |py| {
        let (census, mut head) = (Arc::from([0]), py.none()?);
        for _ in 0..if support::EMULATOR.is_some() {
            10_000
        } else {
            100_000
        } {
            let (_next, census) = (head.unbind(), Arc::clone(&census));
            head = wrap(py, Link { _next, census })?;
        }
        drop(head);
        assert_eq!(Arc::strong_count(&census), 1);
        Ok(())
    });
}

#[test]
fn a_long_chain_of_lent_memory_is_freed() {
    drop_a_chain(|py, link| py.lend(link));
}

#[test]
fn a_long_chain_of_closures_is_freed() {
    drop_a_chain(|py, link| py.function("f").build(move |_, ()| Ok(link.as_ref().len())));
}

#[test]
fn a_panic_leaves_the_large_stack_ready_for_the_next_attach() {
    const DEEP: &str = "def deep(_): return sorted([0], key=deep)\ndeep(0)";
    support::in_fresh_process(|| {
        run("pass");
        let worker = thread::Builder::new().stack_size(512 << 10).spawn(|| {
            for _ in 0..2 {
                let error = Python::attach(|py| py.run(DEEP)).unwrap_err();
                assert!(error.to_string().starts_with("RecursionError"), "{error}");
                let unwind = |_: Python<'_>| std::panic::resume_unwind(Box::new(7));
                let payload = std::panic::catch_unwind(|| Python::attach::<()>(unwind));
                assert_eq!(payload.unwrap_err().downcast_ref(), Some(&7));
            }
        });
        worker.unwrap().join().unwrap();
    });
}

#[test]
fn callbacks_and_destructors_may_recurse_as_a_thread_or_the_process_ends() {
    let child = support::fresh().run(|| {
        run("
import atexit, threading
def deep(_): return sorted([0], key=deep)
def recurse(*_):
    try: deep(0)
    except RecursionError: print('caught')
local, Recurses = threading.local(), type('Recurses', (), {'__del__': recurse})
atexit.register(recurse)");
        for code in ["local.value = Recurses()", "pass"] {
            thread::spawn(|| run(code)).join().unwrap();
        }
        thread::spawn(|| std::process::exit(0)).join().unwrap()
    });
    let Some(child) = child else { return };
    assert_eq!(child.success().stdout, "caught\ncaught\n");
}

fn recurse(start: &'static str) {
    on_a_small_stack(move |py| {
        let main = py.import("__main__")?;
        py.function("rust")
            .add_to(&main, |_, (f,): (Object<'_>,)| {
                // As much as a few frames of a debug build.
                let locals = std::hint::black_box([0_u8; 4096]);
                f.call((&f,))?;
                Ok(locals.len())
            })?;
        run("def python(f): rust(f)");
        let error = py.run(start).unwrap_err();
        assert!(error.to_string().starts_with("RecursionError"), "{error}");
        Ok(())
    });
}

#[test]
fn recursion_between_rust_and_python_is_a_recursion_error() {
    recurse("rust(python)");
}

#[test]
fn so_is_a_closure_that_calls_itself() {
    recurse("rust(rust)");
}

#[test]
fn so_is_recursion_through_a_c_callback_that_attaches() {
    extern "C" fn callback() -> bool {
        let locals = std::hint::black_box([0_u8; 16384]);
        let outcome = Python::attach(|py| py.eval("callback()")?.extract());
        std::hint::black_box(locals);
        outcome.unwrap_or_else(|error| error.to_string().starts_with("RecursionError"))
    }
    on_a_small_stack(|py| {
        let address = callback as *const () as usize;
        run(&format!(
            "import ctypes; callback = ctypes.CFUNCTYPE(ctypes.c_bool)({address})"
        ));
        assert!(py.eval("callback()")?.is_truthy()?);
        Ok(())
    });
}
