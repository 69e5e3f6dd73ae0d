//! Native functions, from and to the real numba, SciPy, cffi and ctypes.

#[path = "../support/mod.rs"]
mod support;

mod addresses;
mod callable;
mod cffi;
mod ctypes;
mod exactness;
mod exports;
mod numba;
mod scipy;
mod toolbox;

use python_capi::native::{NativeFn, Signature};
use python_capi::{IntoPython, Python, Result};
use support::Scope;

python_capi::allow_static_python!();

type Unary = fn(f64) -> f64;

const PRELUDE: &str = "
import ctypes, gc, math, sys, weakref
from ctypes import *
LIBM = 'ucrtbase' if sys.platform == 'win32' else 'libm.so.6'
libm = CDLL(LIBM)
def declared(function, result, *parameters):
    function.restype, function.argtypes = result, parameters
    return function
def api(name, *types):
    return declared(pythonapi[name], *types)
";

/// Runs `test` attached, in a namespace of its own with `packages` imported. Skips it if this venv lacks one.
fn with(packages: &[&str], test: impl for<'py> FnOnce(Python<'py>, &Scope<'py>) -> Result<()>) {
    if let Some(absent) = packages.iter().find(|name| !support::python().has(name)) {
        return support::skip(&format!("it needs {absent}"));
    }
    // These packages import themselves in cycles, which two threads at once can break.
    static IMPORTING: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let importing = IMPORTING
        .lock()
        .unwrap_or_else(|poisoned| poisoned.into_inner());
    let namespace = Python::attach(|py| {
        let scope = Scope::new(py, PRELUDE)?;
        for package in packages {
            scope.run(match *package {
                "scipy" => {
                    "import scipy.integrate, scipy.linalg.cython_blas, scipy.special.cython_special"
                }
                "numba" => "import numba; from numba import cfunc, njit, types; njit(lambda: 0)()",
                _ => "import cffi; ffi = cffi.FFI(); ffi.typeof('int(*)(int)')",
            })?;
        }
        Ok(scope.globals.unbind())
    });
    drop(importing);
    Python::attach(|py| {
        let scope = Scope {
            py,
            globals: namespace?.into_object(py),
        };
        test(py, &scope).map_err(|error| panic!("{}", error.traceback(py)))
    })
    .unwrap();
}

impl Scope<'_> {
    /// Binds the expression, and checks that the value converts back to the very same object.
    fn bind<S: Signature>(&self, code: &str) -> Result<NativeFn<S>> {
        let source = self.eval(code)?;
        let function: NativeFn<S> = source.extract()?;
        assert!((&function).into_python(source.py())?.is(&source), "{code}");
        Ok(function)
    }

    #[track_caller]
    fn refuses<S: Signature>(&self, code: &str, expected: &str) {
        let error = self
            .eval(code)
            .unwrap()
            .extract::<NativeFn<S>>()
            .unwrap_err()
            .to_string();
        assert!(error.contains(expected), "{code}: {error}");
    }
}

/// Calls from a new thread while this one stays attached, which hangs if the call needs the GIL.
fn call_beside_the_gil(_: Python<'_>, function: &NativeFn<Unary>, x: f64) -> f64 {
    assert!(!function.attaches());
    std::thread::scope(|threads| threads.spawn(|| function.call((x,))).join().unwrap())
}

/// Calls from four new threads, with this one detached.
fn call_on_threads(py: Python<'_>, function: &NativeFn<Unary>, x: f64) -> [f64; 4] {
    py.detach(|| {
        std::thread::scope(|threads| {
            let workers = [(); 4].map(|()| threads.spawn(|| function.call((x,))));
            workers.map(|worker| worker.join().unwrap())
        })
    })
}

extern "C" fn square(x: f64) -> f64 {
    x * x
}
