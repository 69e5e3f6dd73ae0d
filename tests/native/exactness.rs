//! A call gives the value or the exception that the Python function does.

use std::fmt::Debug;

use python_capi::native::{Callable, NativeFn, PointerFree};
use python_capi::{Error, FromPython, IntoPython, Python, Result};

use crate::support::Scope;
use crate::{Unary, support, with};

const INVERSE: &str = "
def inverse(x):
    if x == 0:
        raise KeyError('no inverse')
    return 1 / x
Unary = CFUNCTYPE(c_double, c_double)
";

/// Each of several threads gets its own exceptions, and its own values in between.
fn assert_raises_to_its_caller(py: Python<'_>, scope: &Scope<'_>, code: &str) -> Result<()> {
    let bound: [Callable<Unary>; 2] = [scope.eval(code)?.extract()?, scope.bind(code)?.into()];
    for inverse in bound {
        assert!(inverse.as_native().is_some(), "{code}");
        let work = || {
            for _ in 0..20 {
                let error = inverse.call((0.0,)).expect_err(code);
                assert_eq!(error.to_string(), "KeyError: 'no inverse'", "{code}");
                assert_eq!(inverse.call((4.0,)).unwrap(), 0.25);
                assert_eq!(inverse.call((f64::INFINITY,)).unwrap(), 0.0);
            }
        };
        work();
        assert!(Error::take(py).is_none());
        py.detach(|| std::thread::scope(|threads| _ = [(); 3].map(|()| threads.spawn(work))));
    }
    Ok(())
}

#[test]
fn a_ctypes_callbacks_exception_is_an_error() {
    with(&[], |py, scope| {
        scope.run(INVERSE)?;
        scope.run("row = (Unary * 3)(Unary(abs), Unary(inverse), Unary(float))")?;
        for code in ["Unary(inverse)", "row[1]", "cast(Unary(inverse), Unary)"] {
            assert_raises_to_its_caller(py, scope, code)?;
        }
        let forgetful: Callable<Unary> = scope.eval("Unary(lambda x: None)")?.extract()?;
        let error = forgetful.call((1.0,)).unwrap_err().to_string();
        assert!(error.starts_with("TypeError"), "{error}");

        let silent: Callable<fn()> = scope.eval("CFUNCTYPE(None)(lambda: 1 // 0)")?.extract()?;
        assert!(silent.call(()).is_err());
        // The function still gets its arguments as ctypes converts them.
        let upper = scope.bind::<fn(std::ffi::c_char) -> std::ffi::c_char>(
            "CFUNCTYPE(c_char, c_char)(bytes.upper)",
        )?;
        assert_eq!(upper.call((97,)), 65);
        Ok(())
    });
}

#[test]
fn a_call_inside_a_callback_keeps_its_own_exception() {
    with(&[], |py, scope| {
        scope.run(INVERSE)?;
        let inner: Callable<Unary> = scope.eval("Unary(inverse)")?.extract()?;
        let or_seven = move |_: Python<'_>, (x,): (f64,)| Ok(inner.call((x,)).unwrap_or(7.0));
        scope.set("or_seven", py.function("or_seven").build(or_seven)?)?;
        let outer: Callable<Unary> = scope
            .eval("Unary(lambda x: inverse(or_seven(0) - x))")?
            .extract()?;
        assert_eq!(outer.call((5.0,))?, 0.5);
        assert!(outer.call((7.0,)).is_err());
        Ok(())
    });
}

#[test]
fn numbas_exception_is_an_error() {
    with(&["numba"], |py, scope| {
        scope.run(INVERSE)?;
        scope.run("jitted = njit('f8(f8)')(inverse); callback = cfunc('f8(f8)')(inverse)")?;
        scope.run("caller = njit(lambda x, by=1: by * jitted(x))")?;
        for code in [
            "jitted",
            "callback",
            "caller",
            "types.CompileResultWAP(jitted.overloads[types.float64,])",
        ] {
            assert_raises_to_its_caller(py, scope, code)?;
        }
        Ok(())
    });
}

#[test]
fn numbas_exception_is_an_error_when_the_code_comes_from_its_cache() {
    with(&["numba"], |py, scope| {
        let folder = tempfile::tempdir()?;
        let file = folder.path().join("cached_inverse.py");
        std::fs::write(&file, format!("from ctypes import *{INVERSE}"))?;
        scope.set("module", py.load_file("cached_inverse", &file)?)?;
        scope.run("first, second = (njit('f8(f8)', cache=True)(module.inverse) for _ in 'ab')")?;
        scope.run("assert second.stats.cache_hits")?;
        assert_raises_to_its_caller(py, scope, "second")
    });
}

#[test]
fn a_cffi_or_scipy_callbacks_exception_is_an_error() {
    with(&["scipy", "cffi"], |py, scope| {
        scope.run(INVERSE)?;
        for code in [
            "ffi.callback('double(double)', inverse, error=-7)",
            "scipy.LowLevelCallable(Unary(inverse))",
            "scipy.LowLevelCallable(ffi.callback('double(double, void *)', lambda x, _: inverse(x)))",
        ] {
            assert_raises_to_its_caller(py, scope, code)?;
        }
        let handled: Callable<Unary> = scope
            .eval("ffi.callback('double(double)', inverse, onerror=lambda *_: 9.0)")?
            .extract()?;
        assert_eq!(handled.call((0.0,))?, 9.0);
        Ok(())
    });
}

#[test]
fn an_integer_that_may_not_fit_needs_a_call_that_can_fail() {
    with(&["numba"], |_, scope| {
        scope.run("same = njit(lambda x: x)")?;
        scope.refuses::<fn(i64) -> i8>("same", "use a `Callable`");
        scope.refuses::<fn(u64) -> i64>("same", "its result is u64");
        assert_eq!(
            scope.bind::<fn(u32) -> i64>("same")?.call((u32::MAX,)),
            0xffff_ffff
        );
        Ok(())
    });
}

/// Numbers of every size, and those around each power of two.
fn integer(random: &mut fastrand::Rng) -> i64 {
    let power = 1_i64 << random.choice([0, 7, 8, 15, 16, 31, 32, 63]).unwrap();
    match random.u8(..3) {
        0 => random.i64(..) >> random.u8(..64),
        1 => power.wrapping_add(random.i64(-1..=1)),
        _ => power.wrapping_neg().wrapping_add(random.i64(-1..=1)),
    }
}

fn float(random: &mut fastrand::Rng) -> f64 {
    match random.u8(..3) {
        0 => f64::from_bits(random.u64(..)),
        1 => f64::from(f32::from_bits(random.u32(..))),
        _ => random
            .choice([f64::INFINITY, f64::NAN, -0.0, 3.5e38])
            .unwrap(),
    }
}

/// `code` returns its argument, so it must give what the direct conversion does, or fail with it.
fn check<'py, A, R>(
    scope: &Scope<'py>,
    code: &str,
    generate: fn(&mut fastrand::Rng) -> A,
) -> Result<()>
where
    fn(A) -> R: PointerFree<Args = (A,), Output = R>,
    A: Copy + Debug + IntoPython<'py>,
    R: Debug + FromPython<'py>,
{
    let same: Callable<fn(A) -> R> = scope.eval(code)?.extract()?;
    assert!(same.as_native().is_some(), "{code}");
    let shown = |outcome: Result<R>| match outcome {
        Ok(value) => format!("{value:?}"),
        Err(error) => error.to_string().split(':').take(1).collect(),
    };
    let mut random = fastrand::Rng::with_seed(27);
    for _ in 0..200 {
        let value = generate(&mut random);
        let direct = value.into_python(scope.py)?.extract();
        assert_eq!(
            shown(same.call((value,))),
            shown(direct),
            "{code} of {value:?}"
        );
    }
    Ok(())
}

#[test]
fn generated_results_of_callbacks_agree_with_the_direct_conversions() {
    with(&[], |_, scope| {
        macro_rules! check {
            ($($ty:ident $name:literal)*) => {$(
                check::<i64, $ty>(scope, concat!("CFUNCTYPE(", $name, ", c_int64)(lambda x: x)"), integer)?;
            )*};
        }
        check!(i8 "c_int8" i16 "c_int16" i32 "c_int32" i64 "c_int64" f64 "c_double");
        check!(u8 "c_uint8" u16 "c_uint16" u32 "c_uint32" u64 "c_uint64");
        check::<f64, f32>(scope, "CFUNCTYPE(c_float, c_double)(lambda x: x)", float)?;
        check::<f64, f64>(scope, "CFUNCTYPE(c_double, c_double)(lambda x: x)", float)?;
        if support::python().has("cffi") {
            scope.run("import cffi; callback = cffi.FFI().callback")?;
            check::<i64, u16>(scope, "callback('uint16_t(int64_t)', lambda x: x)", integer)?;
        }
        Ok(())
    });
}

#[test]
fn generated_results_of_njit_agree_with_the_direct_conversions() {
    with(&["numba"], |_, scope| {
        scope.run("same = njit(lambda x: x)")?;
        check::<i64, i8>(scope, "same", integer)?;
        check::<i64, u32>(scope, "same", integer)?;
        check::<i64, u64>(scope, "same", integer)?;
        check::<u64, i64>(scope, "same", |random| integer(random).cast_unsigned())?;
        check::<i64, f64>(scope, "same", integer)?;
        check::<f64, f32>(scope, "same", float)
    });
}

#[test]
fn generated_arguments_of_rust_functions_agree_with_the_direct_conversions() {
    extern "C" fn same<T>(value: T) -> T {
        value
    }
    with(&[], |_, scope| {
        let mut random = fastrand::Rng::with_seed(27);
        macro_rules! check {
            ($($ty:ident $generate:ident)*) => {$(
                scope.set("same", NativeFn::<fn($ty) -> $ty>::from_fn(same))?;
                for _ in 0..100 {
                    scope.set("x", $generate(&mut random))?;
                    let [native, direct] = ["same(x)", "x"]
                        .map(|code| format!("{:?}", scope.eval(code).and_then(|x| x.extract::<$ty>()).ok()));
                    assert_eq!(native, direct, "{} as {}", scope.repr("x")?, stringify!($ty));
                }
            )*};
        }
        check!(i8 integer i16 integer i32 integer i64 integer f32 float f64 float);
        check!(u8 integer u16 integer u32 integer u64 integer);
        for code in ["same()", "same(1, 2)", "same(1.5)"] {
            let error = scope.run(code).expect_err(code).to_string();
            assert!(error.starts_with("TypeError"), "{code}: {error}");
        }
        Ok(())
    });
}
