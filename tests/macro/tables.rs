//! Entries of tables in capsules, on tables that these tests publish.

use std::ffi::{CStr, c_int, c_uint, c_void};
use std::num::NonZeroI32;
use std::ptr::null;
use std::sync::Barrier;
use std::thread;

use python_capi::{CApi, ErrorKind, Object, Python, Result, python_capi};

use crate::support::{self, Scope};
use crate::{attached, references, refusal};

#[python_capi(manifest = "tests/macro/tables.toml", unsafe(vouch))]
struct Api;

extern "C" fn abi() -> c_uint {
    7
}

extern "C" fn version() -> c_uint {
    0x10
}

extern "C" fn double(value: c_int) -> c_int {
    2 * value
}

/// Zeros are no value of this type.
#[repr(C)]
pub struct Filled {
    value: NonZeroI32,
    untouched: f64,
}

impl Drop for Filled {
    fn drop(&mut self) {
        assert_eq!(
            self.value.get(),
            7,
            "a struct that C did not fill was dropped"
        );
    }
}

/// Fails for 0, and otherwise sets the first member.
extern "C" fn fill(value: c_int, result: &mut c_int) -> c_int {
    *result = value;
    if value == 0 { -1 } else { 0 }
}

/// A capsule of `abi`, `version`, `double`, NULL, the type `list` and `fill`.
fn capsule<'py>(py: Python<'py>, name: Option<&'static CStr>) -> Result<Object<'py>> {
    let list = CApi::symbols().PyList_Type().get()?;
    let pointers = vec![
        abi as *const c_void,
        version as _,
        double as _,
        null(),
        list.cast(),
        fill as _,
    ];
    let new = CApi::symbols().PyCapsule_New().get()?;
    // SAFETY: the table and the name last for good, and the result is a new reference.
    unsafe {
        let capsule = new(
            pointers.leak().as_mut_ptr().cast(),
            name.map_or(null(), CStr::as_ptr),
            None,
        );
        Ok(python_capi::__private::owned(py, capsule).unwrap())
    }
}

/// Makes `table_NAME` importable. Its import runs `code`, which sees the scope's names, and then sets `API`.
fn publish<'py>(py: Python<'py>, name: &str, code: &str) -> Result<Scope<'py>> {
    let scope = Scope::new(py, "import importlib.machinery, sys, time\nimports = 0")?;
    scope.set("capsule", capsule(py, None)?)?;
    scope.run(&format!(
        "class Finder:
    def find_spec(self, name, path, target=None):
        if name == 'table_{name}':
            return importlib.machinery.ModuleSpec(name, self)
    def create_module(self, spec):
        return None
    def exec_module(self, module):
        global imports
        imports += 1
        {code}
        module.API = capsule
sys.meta_path.append(Finder())"
    ))?;
    Ok(scope)
}

#[test]
fn a_missing_module_fails_only_its_own_entries_and_only_while_it_is_missing() {
    attached(|py| {
        let (list, tuple) = (py.eval("[1, 2]")?, py.eval("(1,)")?);
        for error in [
            refusal(Api::late(py, 1)),
            refusal(Api::late_type(py)),
            refusal(Api::size_of_late(py, &list)),
        ] {
            assert_eq!(error, "ModuleNotFoundError: No module named 'table_absent'");
        }
        assert!(!Api::symbols().late().is_available());
        assert_eq!(Api::size_of_either(py, &tuple)?, 1);
        Api::bind_all()?;

        let scope = publish(py, "late", "pass")?;
        Api::bind_all()?;
        assert_eq!(scope.repr("imports")?, "0");
        assert_eq!(
            (
                Api::size_of_either(py, &list)?,
                Api::size_of_late(py, &list)?
            ),
            (2, 2)
        );
        assert_eq!(Api::late(py, 21)?, 42);
        assert_eq!(Api::late_type(py)?.as_ptr(), py.eval("list")?.as_ptr());
        assert!(refusal(Api::size_of_late(py, &tuple)).ends_with("must be list, got tuple"));
        Ok(())
    });
}

#[test]
fn an_entry_that_this_table_lacks_is_an_error() {
    attached(|py| {
        publish(py, "versioned", "pass")?;
        assert_eq!(Api::current(py, 4)?, 8);
        for (outcome, reason) in [
            (
                Api::null(py, 1),
                "`null` is not available in the table `versioned`: entry 3 is NULL",
            ),
            (
                Api::newer(py, 1),
                "it needs version 0x11 or later, and this one is 0x10",
            ),
            (
                Api::older(py, 1),
                "it needs a version before 0x10, and this one is 0x10",
            ),
            (
                Api::for_later_pythons(py, 1),
                "it needs Python 3.99 or later",
            ),
        ] {
            let error = outcome.unwrap_err();
            assert_eq!(error.kind(), ErrorKind::MissingSymbol);
            assert!(error.to_string().ends_with(reason), "{error}");
        }
        Ok(())
    });
}

#[test]
fn an_index_may_differ_by_build() {
    attached(|py| {
        let (error, python) = (Api::unlisted(py).unwrap_err(), support::python());
        assert_eq!(error.kind(), ErrorKind::MissingSymbol);
        let reason = format!("its `index` does not list Python 3.{}", python.minor);
        assert!(error.to_string().contains(&reason), "{error}");

        publish(py, "by_build", "pass")?;
        let is_second = python.minor >= 12 && !python.free_threaded;
        assert_eq!(Api::by_build(py)?, if is_second { 0x10 } else { 7 });
        Ok(())
    });
}

#[test]
fn c_fills_a_struct_of_ours_that_starts_as_zeros_and_is_no_value_after_a_failure() {
    attached(|py| {
        publish(py, "own_struct", "pass")?;
        let filled = Api::fill(py, 7)?;
        assert_eq!((filled.value.get(), filled.untouched), (7, 0.0));
        assert!(refusal(Api::fill(py, 0)).starts_with("SystemError"));
        Ok(())
    });
}

#[test]
fn another_abi_is_refused_with_both_numbers() {
    attached(|py| {
        publish(py, "foreign", "pass")?;
        let error = refusal(Api::foreign(py, 1));
        assert!(
            error.contains("has the ABI number 0x7, and this program accepts 0x20 or 0x21"),
            "{error}"
        );
        Ok(())
    });
}

#[test]
fn only_the_right_capsule_is_taken_for_the_table() {
    attached(|py| {
        let scope = publish(py, "odd", "1 // (imports - 1)")?;
        assert!(refusal(Api::odd(py, 1)).starts_with("ZeroDivisionError"));
        let module = scope.eval("__import__('table_odd')")?;
        module.setattr("API", 7)?;
        assert!(refusal(Api::odd(py, 1)).ends_with("`table_odd.API` must be a capsule, got int"));
        module.setattr("API", capsule(py, Some(c"other.API"))?)?;
        assert!(refusal(Api::odd(py, 1)).contains("is named `other.API`"));
        module.setattr("API", capsule(py, Some(c"table_odd.API"))?)?;
        assert_eq!(Api::odd(py, 1)?, 2);
        Ok(())
    });
}

#[test]
fn the_capsule_is_kept_and_serves_every_entry_even_on_a_detached_thread() {
    let scope =
        Python::attach(|py| Ok(publish(py, "kept", "pass")?.eval("globals()")?.unbind())).unwrap();
    let error = refusal(Api::symbols().kept().get());
    assert!(
        error.contains("use it inside `Python::attach` first"),
        "{error}"
    );
    attached(|py| {
        let capsule = scope.bind(py).get_item("capsule")?;
        let before = references(&capsule);
        assert_eq!(Api::kept(py, 1)?, 2);
        py.run("import sys; del sys.modules.pop('table_kept').API")?;
        assert_eq!(references(&capsule), before + 1);
        Ok(())
    });
    // SAFETY: this is `double`, which needs no Python.
    assert_eq!(unsafe { Api::symbols().also_kept().get().unwrap()(5) }, 10);
}

#[test]
fn threads_may_race_to_be_first() {
    attached(|py| publish(py, "raced", "time.sleep(0.05)").map(drop));
    let barrier = &Barrier::new(8);
    thread::scope(|scope| {
        for value in 0..8 {
            scope.spawn(move || {
                barrier.wait();
                assert_eq!(
                    Python::attach(|py| Api::raced(py, value)).unwrap(),
                    2 * value
                );
            });
        }
    });
}

#[test]
fn the_import_may_use_the_table() {
    extern "C" fn from_python() -> c_int {
        Python::attach(|py| Api::reentered(py, 3)).unwrap_or(-1)
    }
    attached(|py| {
        let scope = publish(
            py,
            "reentered",
            "seen.append(call()); module.API = capsule; seen.append(call())",
        )?;
        let address = from_python as extern "C" fn() -> c_int as usize;
        scope.run(&format!(
            "import ctypes\nseen, call = [], ctypes.PYFUNCTYPE(ctypes.c_int)({address})"
        ))?;
        assert_eq!(Api::reentered(py, 4)?, 8);
        assert_eq!(scope.repr("seen")?, "[-1, 6]");
        Ok(())
    });
}

#[test]
fn binding_the_catalog_imports_nothing() {
    support::in_fresh_process(|| {
        attached(|py| {
            py.run("import sys; sys.modules['datetime'] = None")?;
            let count = || {
                py.eval("len(__import__('sys').modules)")?
                    .extract::<usize>()
            };
            let before = count()?;
            CApi::bind_all()?;
            assert_eq!(count()?, before);
            assert!(
                refusal(CApi::PyDate_FromDate(py, 2024, 2, 29)).starts_with("ModuleNotFoundError")
            );
            Ok(())
        });
    });
}

#[test]
fn importing_a_table_leaves_a_pending_exception_alone() {
    attached(|py| {
        let (set, class) = (CApi::symbols().PyErr_SetNone().get()?, py.eval("EOFError")?);
        for is_published in [false, true] {
            let _scope = is_published
                .then(|| publish(py, "pending", "pass"))
                .transpose()?;
            // SAFETY: the thread is attached, and the exception is taken before the token's next use.
            unsafe { set(class.as_ptr()) };
            let is_available = Api::symbols().pending().is_available();
            let left = python_capi::Error::take(py).map(|error| error.to_string());
            assert_eq!(
                (is_available, left.as_deref()),
                (is_published, Some("EOFError"))
            );
        }
        Ok(())
    });
}
