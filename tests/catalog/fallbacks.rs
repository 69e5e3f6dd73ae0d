//! Each fallback does what the real function does.
//!
//! A wrapper is called twice on each of the sweep's cases, once with its symbol hidden. The list
//! is the catalog's own, so a new fallback is compared as soon as its entry names it.

use std::env;
use std::ffi::{CStr, c_int};
use std::fmt::Write;

use python_capi::ffi::{self, PY_VECTORCALL_ARGUMENTS_OFFSET};
use python_capi::{CApi, CApiSymbols, Error, Object, Python, Result};
use python_capi_manifest::NEWEST_MINOR;

use crate::arguments::{Values, load_module};
use crate::listing::{SAFE, Wrapper};
use crate::results::raises;
use crate::support::{self, Scope};
use crate::sweep::{Sweep, in_child};

/// How often a case is tried before a difference counts. Caches take references at a first use.
const TRIES: usize = 4;
/// The sweep does not show what this wrote, and its result is not fixed, so it has a test of its own.
const FILLS_A_BUFFER: &str = "PyLong_AsNativeBytes";

/// The start of a wrapper's name, and a part of its arguments' labels.
pub type Cases = [(&'static str, &'static str)];

/// Where a fallback is meant to differ.
pub const MEANT: &Cases = &[
    // C drives one as if it were a generator, and gives an object that is private to the interpreter.
    ("PyIter_Send", "(py, async generator"),
    // It is for 3.7, which has no hook to hear these events, or to refuse a name that is not UTF-8.
    ("PySys_Audit_Safe", "real"),
    ("PySys_Audit_Safe", "strict"),
    ("PySys_Audit_Safe", "xff"),
];

pub fn is_among(cases: &Cases, call: &str) -> bool {
    cases
        .iter()
        .any(|(name, labels)| call.starts_with(name) && call.contains(labels))
}

/// The `unsafe` wrappers that have a fallback, with what makes each safe for the sweep.
struct Unsafe;

macro_rules! made_safe {
    (
        frames { $(fn $name:ident(frame $(, $parameter:ident: &$ty:ident $(<$py:lifetime>)?)*) -> $output:ty;)* }
        calls { $($call:ident)* }
    ) => {
        #[allow(non_snake_case)]
        impl Unsafe {
            fn symbols() -> CApiSymbols {
                CApi::symbols()
            }
            $(fn $name<'py>(py: Python<'py>, frame: &Object<'py> $(, $parameter: &$ty $(<$py>)?)*) -> Result<$output> {
                // SAFETY: no other thread runs Python.
                unsafe { CApi::$name(py, frame $(, $parameter)*) }
            })*
            $(fn $call<'py>(py: Python<'py>, target: &Object<'py>, first: &Object<'py>, keyword: u64) -> Result<Object<'py>> {
                let names = py.eval("('real',)")?;
                let mut array = [std::ptr::null_mut(), first.as_ptr(), target.as_ptr(), names.as_ptr()];
                let (count, names) = match keyword {
                    0 => (1, None),
                    1 => (2 | PY_VECTORCALL_ARGUMENTS_OFFSET, None),
                    _ => (2, Some(&names)),
                };
                // SAFETY: the array has the arguments that are counted, one more, and room before them.
                unsafe { CApi::$call(py, target, array.as_mut_ptr().add(1), count, names) }
            })*
        }

        const UNSAFE: &[Wrapper] = wrappers! { Unsafe
            $(fn $name(py: Python, frame: &Object $(, $parameter: &$ty)*) -> Result<_>;)*
            $(fn $call(py: Python, target: &Object, first: &Object, keyword: u64) -> Result<Object>;)*
        };
    };
}

made_safe! {
    frames {
        fn PyFrame_GetBack(frame) -> Option<Object<'py>>;
        fn PyFrame_GetBuiltins(frame) -> Object<'py>;
        fn PyFrame_GetCode(frame) -> Object<'py>;
        fn PyFrame_GetGlobals(frame) -> Object<'py>;
        fn PyFrame_GetLasti(frame) -> c_int;
        fn PyFrame_GetLocals(frame) -> Object<'py>;
        fn PyFrame_GetVar(frame, name: &Object<'py>) -> Object<'py>;
        fn PyFrame_GetVarString(frame, name: &CStr) -> Object<'py>;
    }
    calls { PyObject_Vectorcall PyObject_VectorcallMethod }
}

fn wrapper(name: &str) -> &'static Wrapper {
    let found = SAFE.iter().chain(UNSAFE).find(|it| it.name == name);
    found.unwrap_or_else(|| panic!("{name} has a fallback, so add it to `made_safe!`"))
}

/// The wrappers that have a fallback, each with whether this Python has the real function.
pub fn with_fallbacks() -> Vec<(&'static Wrapper, bool)> {
    let only = env::var("PYTHON_CAPI_SWEEP_ONLY").ok();
    let mut entries = crate::entries();
    entries
        .retain(|it| it.fallback().is_some() && only.as_ref().is_none_or(|only| *only == it.name));
    for entry in entries.iter().filter(|it| it.name != FILLS_A_BUFFER) {
        let signature = entry.wrapper_signature().unwrap();
        assert!(
            !signature.contains("&mut"),
            "nothing compares the buffer of {signature}"
        );
    }
    let minor = support::python().minor;
    Vec::from_iter(
        entries
            .iter()
            .map(|it| (wrapper(&it.name), it.has_version(minor))),
    )
}

fn by_fallback<T>(wrapper: &Wrapper, body: impl FnOnce() -> T) -> T {
    (wrapper.symbol)().set_hidden(true);
    let value = body();
    (wrapper.symbol)().set_hidden(false);
    value
}

#[derive(Debug, Default, PartialEq)]
pub struct Observation {
    /// The result or the exception's class, and what changed in the arguments and the interpreter.
    pub behaviour: String,
    /// The result's references, and those that each argument has gained while the result is held.
    counts: String,
}

pub fn observe(
    values: &Values<'_>,
    wrapper: &Wrapper,
    case: &[usize],
    collect: bool,
) -> Observation {
    let ask = |function: &str| values.module.call_method(function, ()).unwrap();
    let (module, mut seen) = (values.module.clone().unbind(), Observation::default());
    values.made.take();
    values.module.call_method("reset", (collect,)).unwrap();
    (wrapper.call)(values, case, &mut |result| {
        match result {
            Ok(value) => {
                value.for_each_object(&mut |object| {
                    let described = module.bind(object.py()).call_method("describe", (object,));
                    let (shown, count): (String, i64) = described.unwrap().extract().unwrap();
                    write!(seen.behaviour, "{shown} ").unwrap();
                    write!(seen.counts, "{count} ").unwrap();
                });
                if wrapper.name != FILLS_A_BUFFER && !is_unrepeatable(wrapper.name) {
                    seen.behaviour += &value.without_objects();
                }
            }
            Err(error) => {
                let class = error.value(values.py()).unwrap().get_type().unwrap();
                seen.behaviour = format!("raises {class}");
            }
        }
        write!(seen.counts, "{}", ask("counts")).unwrap();
        write!(seen.behaviour, " {}", ask("effects")).unwrap();
        false
    });
    seen
}

/// The numbers that three calls give for the same arguments: the real one, the fallback, the real one.
fn numbers_in_turn(values: &Values<'_>, wrapper: &Wrapper, case: &[usize]) -> [i64; 3] {
    let mut numbers = Vec::new();
    (wrapper.call)(values, case, &mut |result| {
        numbers.push(result.unwrap().without_objects().parse().unwrap());
        (wrapper.symbol)().set_hidden(numbers.len() == 1);
        numbers.len() < 3
    });
    numbers.try_into().unwrap()
}

/// Whether the result depends on the time or on the very object, so that it differs between two cases.
fn is_unrepeatable(name: &str) -> bool {
    matches!(
        name,
        "PyObject_GenericHash"
            | "Py_REFCNT"
            | "PyTime_Monotonic"
            | "PyTime_PerfCounter"
            | "PyTime_Time"
    )
}

/// How the fallback differs from the real function in this case, if it does every time.
fn difference(values: &Values<'_>, wrapper: &Wrapper, case: &[usize]) -> Option<String> {
    (0..TRIES).try_fold(String::new(), |_, turn| {
        // Garbage holds references too, but collecting before every call would take too long.
        let observe = || observe(values, wrapper, case, turn > 0);
        if is_unrepeatable(wrapper.name) {
            let numbers = numbers_in_turn(values, wrapper, case);
            return (!numbers.is_sorted()).then(|| format!("in turn {numbers:?}"));
        }
        let (real, fallback) = (observe(), by_fallback(wrapper, observe));
        (real != fallback).then(|| format!("\n    real {real:?}\nfallback {fallback:?}"))
    })
}

pub fn load(py: Python<'_>) -> Result<Values<'_>> {
    load_module(py, "values")?;
    Values::load_from(py, "fallbacks")
}

/// Compares the chosen wrappers on all of the sweep's cases, and gives the number of those.
fn compare(values: &Values<'_>, chosen: &[&Wrapper]) -> usize {
    let (mut compared, mut differences) = (0, Vec::new());
    for wrapper in chosen {
        // If the process dies, the last line names the wrapper.
        println!("{}", wrapper.name);
        let mut sweep = Sweep::new(values, wrapper);
        sweep.run();
        let cases = sweep.cases();
        compared += cases.len();
        let calls = cases.iter().map(|case| (sweep.show(case), case));
        differences.extend(calls.filter(|(call, _)| !is_among(MEANT, call)).find_map(
            |(call, case)| Some(format!("{call}: {}", difference(values, wrapper, case)?)),
        ));
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    compared
}

/// Those whose real function this Python has, and that `is_chosen`.
fn comparable(is_chosen: impl Fn(&str) -> bool) -> Vec<&'static Wrapper> {
    let all = with_fallbacks().into_iter();
    Vec::from_iter(all.filter_map(|(it, is_real)| (is_real && is_chosen(it.name)).then_some(it)))
}

#[test]
fn each_fallback_does_what_the_real_function_does() {
    if support::EMULATOR.is_some() {
        return support::skip("it is too slow under an emulator, and the same on every platform");
    }
    // The newest has every real function, and the other two count references in their own ways.
    let python = support::python();
    let is_chosen = python.minor >= NEWEST_MINOR || python.debug || python.name == "3.14t";
    if !is_chosen && env::var_os("PYTHON_CAPI_SWEEP_CALLS").is_none() {
        return support::skip("a newer Python has more of the real functions");
    }
    in_child(|py| {
        let chosen = comparable(|_| true);
        let compared = compare(&load(py)?, &chosen);
        println!("sweep: {compared} cases of {} fallbacks", chosen.len());
        Ok(())
    });
}

#[test]
fn so_do_those_that_read_the_running_frame_or_the_handled_exception() {
    extern "C" fn called_from_python() {
        support::attached::attach(|py| {
            let chosen = comparable(|it| it.starts_with("PyEval_") || it.starts_with("PyErr_Get"));
            println!("sweep: {} cases", compare(&load(py)?, &chosen));
            Ok(())
        });
    }
    if support::python().minor < 13 {
        return support::skip("a newer Python has more of the real functions");
    }
    in_child(|py| {
        let address = called_from_python as extern "C" fn() as usize;
        load(py)?
            .module
            .call_method("in_frames", (address,))
            .map(drop)
    });
}

#[test]
fn a_wrong_fallback_is_found() {
    /// Stand-ins for a wrapper, whose fallbacks are wrong.
    struct Wrong;
    #[allow(non_snake_case)]
    impl Wrong {
        fn symbols() -> CApiSymbols {
            CApi::symbols()
        }
        fn PyObject_Size(py: Python<'_>, object: &Object<'_>) -> Result<isize> {
            let size = CApi::PyList_Size(py, object)?;
            Ok(size + isize::from(!CApi::symbols().PyObject_Size().is_available()))
        }
        fn PyObject_Not(_: Python<'_>, _: &Object<'_>) -> Result<()> {
            match CApi::symbols().PyObject_Not().is_available() {
                true => Err(Error::type_error("the same words")),
                false => Err(Error::value_error("the same words")),
            }
        }
        fn PyList_Reverse(py: Python<'_>, list: &Object<'_>) -> Result<()> {
            CApi::PyList_Reverse(py, list).or(Ok(()))
        }
        fn PyList_Sort(_: Python<'_>, list: &Object<'_>) -> Result<()> {
            if !CApi::symbols().PyList_Sort().is_available() {
                std::mem::forget(list.clone());
            }
            Ok(())
        }
    }
    const WRONG: &[Wrapper] = wrappers! { Wrong
        fn PyObject_Size(py: Python, object: &Object) -> Result<isize>;
        fn PyObject_Not(py: Python, object: &Object) -> Result<()>;
        fn PyList_Reverse(py: Python, list: &Object) -> Result<()>;
        fn PyList_Sort(py: Python, list: &Object) -> Result<()>;
    };
    in_child(|py| {
        let values = load(py)?;
        let case = [0, values.position("list")];
        for wrong in WRONG {
            assert!(
                difference(&values, wrong, &case).is_some(),
                "{}",
                wrong.name
            );
        }
        println!("sweep: {} wrong fallbacks", WRONG.len());
        Ok(())
    });
}

/// Runs `test` where it may hide symbols, with the real functions and then with every fallback.
fn by_both_routes(test: fn(Python<'_>) -> Result<()>) {
    support::in_fresh_process(|| {
        support::attached::attach(|py| {
            test(py)?;
            for (wrapper, _) in with_fallbacks() {
                (wrapper.symbol)().set_hidden(true);
            }
            test(py)
        });
    });
}

#[test]
fn an_integer_fills_a_buffer_as_to_bytes_does() {
    by_both_routes(|py| {
        let scope = Scope::new(py, "")?;
        let numbers = "[s * 2**b + d for b in (0, 7, 8, 15, 16, 31, 32, 63, 64, 71, 72) \
            for s in (1, -1) for d in (-1, 0, 1)]";
        let low_bytes = scope.eval("lambda n, size: (n % 256**size).to_bytes(size, 'little')")?;
        for number in scope.eval(numbers)?.iter()? {
            let number = number?;
            let value: i128 = number.extract()?;
            for (flags, size) in [-1, 0, 1, 3, 4, 5, 8, 13, 16]
                .into_iter()
                .flat_map(|flags| (0..11).map(move |size| (flags, size)))
            {
                let mut buffer = vec![49; size];
                let needed = CApi::PyLong_AsNativeBytes(py, &number, &mut buffer, flags);
                if value < 0 && flags > 0 && flags & ffi::Py_ASNATIVEBYTES_REJECT_NEGATIVE != 0 {
                    raises(needed, "ValueError");
                    continue;
                }
                let is_unsigned = value >= 0 && flags & ffi::Py_ASNATIVEBYTES_UNSIGNED_BUFFER != 0;
                let limit = 1_i128 << (8 * size) >> u8::from(!is_unsigned);
                let fits = size > 0 && (-limit..limit).contains(&value);
                let case = format!("{value} in {size} bytes with {flags}");
                assert_eq!(needed? <= size as isize, fits, "{case}");
                if fits {
                    let read = match is_unsigned {
                        true => CApi::PyLong_FromUnsignedNativeBytes(py, &buffer, flags),
                        false => CApi::PyLong_FromNativeBytes(
                            py,
                            &buffer,
                            if flags < 0 { flags } else { flags & 3 },
                        ),
                    };
                    assert_eq!(read?.extract::<i128>()?, value, "{case}");
                }
                if flags & 1 == 0 || flags & 2 != 0 && cfg!(target_endian = "big") {
                    buffer.reverse();
                }
                assert_eq!(
                    buffer,
                    low_bytes.call((&number, size))?.as_bytes()?,
                    "{case}"
                );
            }
        }
        Ok(())
    });
}

#[test]
fn what_the_sweep_cannot_set_up_is_the_same_by_both_routes() {
    by_both_routes(|py| {
        let list = py.eval("[]")?;
        assert_eq!(CApi::Py_REFCNT(py, &list)?, 1);
        if !py.library().is_free_threaded() {
            assert!(CApi::PyUnstable_Object_IsUniquelyReferenced(py, &list)?);
        }
        assert!(!CApi::PyUnstable_Object_IsUniquelyReferenced(
            py,
            &list.clone()
        )?);

        assert!(CApi::PyGC_Disable(py)? && !CApi::PyGC_Disable(py)? && !CApi::PyGC_IsEnabled(py)?);
        assert!(!CApi::PyGC_Enable(py)? && CApi::PyGC_IsEnabled(py)?);

        let exception = py.eval("KeyError(7)")?;
        // SAFETY: the class is an exception's, and the next call takes the exception.
        unsafe {
            CApi::PyErr_Restore(
                py,
                Some(exception.get_type()?),
                Some(exception.clone()),
                None,
            )
        }?;
        assert!(CApi::PyErr_GetRaisedException(py)?.unwrap().is(&exception));
        assert!(CApi::PyErr_GetRaisedException(py)?.is_none());
        assert!(
            CApi::PyErr_SetRaisedException(py, exception.clone())
                .unwrap_err()
                .value(py)?
                .is(&exception)
        );

        let seconds = 4_611_686_019;
        assert_eq!(
            CApi::PyTime_AsSecondsDouble(seconds * 1_000_000_000)?,
            seconds as f64
        );
        assert_eq!(CApi::Py_PACK_FULL_VERSION(3, 4, 1, 0xa, 2)?, 0x0304_01a2);
        Ok(())
    });
}

#[test]
fn a_patched_module_is_not_seen() {
    by_both_routes(|py| {
        let setup = "
import builtins, gc, sys, time
saved = [(it, name, getattr(it, name)) for it, name in
    [(time, 'time_ns'), (gc, 'isenabled'), (sys, 'getrefcount'), (builtins, '__import__')]]
def restore():
    for each in saved:
        setattr(*each)
for it, name, _ in saved:
    setattr(it, name, None)
";
        let (list, scope) = (py.eval("[]")?, Scope::new(py, setup)?);
        assert!(CApi::PyTime_Time(py)? > 0 && CApi::PyGC_IsEnabled(py)?);
        assert_eq!(CApi::Py_REFCNT(py, &list)?, 1);
        assert!(CApi::PySys_GetAttrString(py, c"getrefcount")?.is_none());
        scope.globals.get_item("restore")?.call(()).map(drop)
    });
}

#[test]
fn a_frame_gives_its_variables_and_its_place() {
    extern "C" fn called_from_python() {
        support::attached::attach(|py| {
            let (frame, locals) = (
                CApi::PyEval_GetFrame(py)?.unwrap(),
                CApi::PyEval_GetFrameLocals(py)?.unwrap(),
            );
            locals.set_item("extra", 1)?;
            assert_eq!(
                CApi::PyEval_GetFrameLocals(py)?.unwrap().to_string(),
                "{'number': 7}"
            );
            // SAFETY: this thread is running the frame.
            unsafe {
                assert_eq!(
                    CApi::PyFrame_GetVarString(py, &frame, c"number")?.extract::<i32>()?,
                    7
                );
                raises(
                    CApi::PyFrame_GetVarString(py, &frame, c"extra"),
                    "NameError",
                );
                let code = CApi::PyCode_GetCode(py, &CApi::PyFrame_GetCode(py, &frame)?)?;
                let operation = code.get_item(CApi::PyFrame_GetLasti(py, &frame)?)?;
                let name = py
                    .import("opcode")?
                    .getattr("opname")?
                    .get_item(operation)?;
                assert!(name.as_str()?.contains("CALL"), "{name}");
            }
            Ok(())
        });
    }
    by_both_routes(|py| {
        let scope = Scope::new(py, "import ctypes")?;
        scope.set("address", called_from_python as extern "C" fn() as usize)?;
        scope.run("(lambda number: ctypes.PYFUNCTYPE(None)(address)())(7)")
    });
}
