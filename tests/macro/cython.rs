//! Entries of Cython modules' tables.

use std::ffi::{CStr, c_int};
use std::sync::Barrier;
use std::thread;

use python_capi::{CApi, ErrorKind, Object, Python, Result, python_capi};

use crate::support::{self, Scope};
use crate::{attached, references, refusal};

#[python_capi(manifest = "tests/macro/cython.toml", unsafe(vouch))]
struct Api;

/// A capsule of a function that doubles a `c_int`.
pub fn double<'py>(py: Python<'py>, declared: &'static CStr) -> Result<Object<'py>> {
    extern "C" fn double(value: c_int) -> c_int {
        2 * value
    }
    let new = CApi::symbols().PyCapsule_New().get()?;
    // SAFETY: the function and the name last for good, and the result is a new reference.
    unsafe { Object::from_owned_ptr(py, new(double as _, declared.as_ptr(), None)) }
}

/// Makes a module, and returns its empty `__pyx_capi__`.
pub fn publish<'py>(py: Python<'py>, name: &str) -> Result<Object<'py>> {
    let code = format!(
        "import sys, types
module = sys.modules['{name}'] = types.ModuleType('{name}')
module.__pyx_capi__ = {{}}"
    );
    Scope::new(py, &code)?.eval("module.__pyx_capi__")
}

#[test]
fn scipy_gives_what_it_gives_to_python() {
    attached(|py| {
        if !support::python().has("scipy") {
            assert!(refusal(Api::cbrt(py, 8.0)).starts_with("ModuleNotFoundError"));
            return Ok(());
        }
        let module = py.import("scipy.special.cython_special")?;
        let mut random = fastrand::Rng::with_seed(1);
        for x in (0..100).map(|_| 20.0 * random.f64() - 10.0) {
            let twin = |name| module.call_method(name, (x,))?.extract::<f64>();
            assert_eq!(
                (Api::cbrt(py, x)?, Api::erf(py, x)?),
                (twin("cbrt")?, twin("erf")?)
            );
        }
        let error = Api::cbrt_of_a_float(py, 8.0, 0).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        let both = "is declared as `double (double, int __pyx_skip_dispatch)`, and this program expects `float (float, ";
        assert!(error.to_string().contains(both), "{error}");
        Ok(())
    });
}

#[test]
fn variables_of_pandas_are_read() {
    if !support::python().has("pandas") {
        return support::skip("needs pandas");
    }
    attached(|py| {
        let twin = py.import("pandas._libs.tslibs.nattype")?;
        // SAFETY: the entry is an `int64_t`, which pandas sets once.
        assert_eq!(unsafe { *Api::symbols().NPY_NAT().get()? }, i64::MIN);
        assert_eq!(
            Api::c_nat_strings(py)?.as_ptr(),
            twin.getattr("nat_strings")?.as_ptr()
        );
        Ok(())
    });
}

#[test]
fn anything_but_the_declared_capsule_is_an_error_that_is_not_remembered() {
    attached(|py| {
        let fails = |kind, text: &str| {
            let error = Api::odd(py, 1).unwrap_err();
            assert!(error.to_string().contains(text), "{error}");
            assert_eq!(error.kind(), kind);
            assert!(!Api::symbols().odd().is_available());
        };
        fails(ErrorKind::Exception, "No module named 'cython_odd'");
        let capsules = publish(py, "cython_odd")?;
        Api::bind_all()?;
        fails(
            ErrorKind::MissingSymbol,
            "`cython_odd.__pyx_capi__` has no `odd`",
        );
        capsules.set_item("odd", 7)?;
        fails(ErrorKind::Unsupported, "must be a capsule, got int");
        for declared in [c"int (int, int)", c"int(int)", c"int (int) ", c""] {
            capsules.set_item("odd", double(py, declared)?)?;
            fails(
                ErrorKind::Unsupported,
                "and this program expects `int (int)`",
            );
        }

        let module = py.import("cython_odd")?;
        module.setattr("__pyx_capi__", py.eval("[]")?)?;
        fails(ErrorKind::Unsupported, "must be a dict, got list");
        py.run("del __import__('cython_odd').__pyx_capi__")?;
        fails(ErrorKind::Exception, "has no attribute '__pyx_capi__'");

        module.setattr("__pyx_capi__", &capsules)?;
        capsules.set_item("odd", double(py, c"int (int)")?)?;
        assert_eq!(Api::odd(py, 21)?, 42);
        Ok(())
    });
}

#[test]
fn modules_names_and_declarations_may_each_be_several() {
    attached(|py| {
        publish(py, "cython_moved")?.set_item("older", double(py, c"int (int)")?)?;
        assert_eq!(Api::moved(py, 2)?, 4);
        Ok(())
    });
}

#[test]
fn the_capsule_is_kept_and_then_serves_a_detached_thread() {
    attached(|py| publish(py, "cython_kept")?.set_item("kept", double(py, c"int (int)")?));
    assert!(refusal(Api::kept(1)).contains("use it inside `Python::attach` first"));
    attached(|py| {
        let capsule = py.eval("__import__('cython_kept').__pyx_capi__['kept']")?;
        let before = references(&capsule);
        assert_eq!(Api::kept(1)?, 2);
        py.run("__import__('sys').modules.pop('cython_kept').__pyx_capi__.clear()")?;
        assert_eq!(references(&capsule), before);
        Ok(())
    });
    assert_eq!(Api::kept(2).unwrap(), 4);
}

#[test]
fn threads_may_race_to_be_first() {
    attached(|py| publish(py, "cython_raced")?.set_item("raced", double(py, c"int (int)")?));
    let start = Barrier::new(8);
    let race = || {
        start.wait();
        assert_eq!(Python::attach(|py| Api::raced(py, 3)).unwrap(), 6);
    };
    thread::scope(|scope| (0..8).for_each(|_| _ = scope.spawn(race)));
}
