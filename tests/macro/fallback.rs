//! `fallback` and `optional`.

use std::ffi::{CStr, c_int};
use std::sync::Barrier;
use std::thread;

use python_capi::{ErrorKind, Library, Object, Python, Result, python_capi};

use crate::support::{self, Scope};
use crate::{attached, cython, references, refusal};

#[python_capi(manifest = "tests/macro/fallback.toml", unsafe(vouch))]
struct Api;

#[python_capi(manifest = "tests/macro/fallback.toml", unsafe(vouch))]
struct Raw {
    is_odd: unsafe extern "C" fn(*mut python_capi::ffi::PyObject) -> c_int,
}

fn is_odd(_: Python<'_>, number: &Object<'_>) -> Result<bool> {
    Ok(number.extract::<i64>()? % 2 != 0)
}

fn every_form<'py>(
    _: Python<'py>,
    stolen: Object<'py>,
    maybe: Option<&Object<'py>>,
    name: &CStr,
    bytes: &[u8],
    count: c_int,
) -> Result<(String, c_int, Object<'py>)> {
    if let Some(list) = maybe {
        list.call_method("clear", ())?;
    }
    Ok((format!("{name:?} {bytes:?}"), count + 1, stolen))
}

impl Api {
    /// # Safety
    /// `pointer` can be read.
    unsafe fn read(pointer: *const c_int) -> Result<c_int> {
        // SAFETY: the caller promises that it can be read.
        Ok(unsafe { *pointer })
    }
}

fn minus_seven(_: Python<'_>, _: &Object<'_>) -> Result<isize> {
    Ok(-7)
}

fn as_int(_: Python<'_>, _: &Object<'_>) -> Result<c_int> {
    Ok(-7)
}

fn negate(_: Python<'_>, value: c_int) -> Result<c_int> {
    Ok(-value)
}

#[test]
fn it_is_called_only_where_python_lacks_the_symbol() {
    attached(|py| {
        let minor = support::python().minor;
        // Twice, since the second answer comes from the slot.
        for _ in 0..2 {
            let size = Api::size_from_3_10(py, &py.eval("[1, 2]")?)?;
            assert_eq!(size, if minor >= 10 { 2 } else { -7 });
            let number = Api::PyLong_AsInt(py, &py.eval("5")?)?;
            assert_eq!(number, if minor >= 13 { 5 } else { -7 });
        }
        Ok(())
    });
}

#[test]
fn it_gets_checked_arguments_and_its_error_is_the_wrappers() {
    attached(|py| {
        assert!(Api::is_odd(py, &py.eval("3")?)? && !Api::is_odd(py, &py.eval("4")?)?);
        assert!(refusal(Api::is_odd(py, &py.eval("2 ** 99")?)).starts_with("OverflowError"));
        assert_eq!(
            refusal(Api::is_odd(py, &py.eval("'3'")?)),
            "TypeError: Py_Absent: `number` must be int, got str"
        );
        Ok(())
    });
}

#[test]
fn it_takes_and_returns_every_form() {
    attached(|py| {
        let (item, list) = (py.eval("object()")?, py.eval("[1]")?);
        let before = references(&item);
        let call = |maybe, count| Api::every_form(py, item.clone(), maybe, c"a", b"bc", count);
        for maybe in [None, Some(&list)] {
            let (text, count, result) = call(maybe, 2)?;
            assert_eq!((&*text, count), ("\"a\" [98, 99]", 3));
            assert_eq!(result.as_ptr(), item.as_ptr());
        }
        assert_eq!(list.to_string(), "[1]", "the fallback got no copy");
        assert!(refusal(call(None, 10)).contains("must be from 0 to 9"));
        assert_eq!(references(&item), before);
        Ok(())
    });
}

#[test]
fn it_waits_for_a_python_and_threads_may_race_to_it() {
    support::in_fresh_process(|| {
        // SAFETY: a reference can be read.
        let call = || unsafe { Api::detached(&7) };
        assert_eq!(call().unwrap_err().kind(), ErrorKind::NotFound);
        let start = Barrier::new(8);
        let race = || {
            start.wait();
            Library::find().unwrap();
            assert_eq!(call().unwrap(), 7);
        };
        thread::scope(|scope| (0..8).for_each(|_| _ = scope.spawn(race)));
    });
}

#[test]
fn slots_and_fields_are_the_real_symbol_which_bind_all_does_not_require() {
    attached(|py| {
        let symbol = Api::symbols().is_odd();
        assert!(!symbol.is_available());
        assert_eq!(symbol.get().unwrap_err().kind(), ErrorKind::MissingSymbol);
        Api::bind_all()?;
        assert!(refusal(Raw::bind_all()).contains("lacks `Py_Absent`"));
        assert!(Raw::is_odd(py, &py.eval("3")?)?);
        Ok(())
    });
}

#[test]
fn an_optional_entry_is_as_any_other_when_it_is_called() {
    attached(|py| {
        let error = Api::Py_AbsentAndOptional(py).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::MissingSymbol);
        if support::python().minor >= 14 {
            assert_eq!(Api::PyLong_AsInt32(py, &py.eval("5")?)?, 5);
        }
        Ok(())
    });
}

#[test]
fn in_a_table_it_stands_in_for_what_is_absent_and_hides_nothing_that_is_broken() {
    attached(|py| {
        assert_eq!(Api::in_table(py, 4)?, -4);
        let capsules = cython::publish(py, "fallback_table")?;
        assert_eq!(Api::in_table(py, 4)?, -4);
        capsules.set_item("in_table", cython::double(py, c"long (long)")?)?;
        assert!(refusal(Api::in_table(py, 4)).contains("is declared as `long (long)`"));

        let scope = Scope::new(py, "import sys\nmodule = sys.modules['fallback_table']")?;
        scope.run("del module.__pyx_capi__; module.__getattr__ = lambda name: 1 / 0")?;
        assert!(refusal(Api::in_table(py, 4)).starts_with("ZeroDivisionError"));
        scope.run("del module.__getattr__")?;

        let capsules = cython::publish(py, "fallback_table")?;
        capsules.set_item("in_table", cython::double(py, c"int (int)")?)?;
        assert_eq!(Api::in_table(py, 4)?, 8);
        Ok(())
    });
}
