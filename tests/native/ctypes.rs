use std::ffi::{c_char, c_int, c_long, c_void};

use python_capi::native::{Callable, NativeFn};
use python_capi::{Error, ErrorKind, Python};

use crate::{Unary, call_beside_the_gil, call_on_threads, support, with};

#[test]
fn a_c_function_runs_without_the_gil() {
    with(&[], |py, scope| {
        let root = scope.bind::<Unary>("declared(libm['sqrt'], c_double, c_double)")?;
        assert_eq!(call_beside_the_gil(py, &root, 9.0), 3.0);
        Ok(())
    });
}

#[test]
fn a_callback_lives_exactly_as_long_as_the_value() {
    with(&[], |py, scope| {
        scope.run("Unary = CFUNCTYPE(c_double, c_double); f = Unary(lambda x: x + 1); alive = weakref.ref(f)")?;
        let function = scope.bind::<Unary>("f")?;
        // Had it been freed, one of these would take its place.
        scope.run("del f; gc.collect(); others = [Unary(lambda x: -1) for _ in range(50)]")?;
        assert!(function.attaches());
        assert_eq!(call_on_threads(py, &function, 1.0), [2.0; 4]);
        drop(function);
        scope.run("assert alive() is None")
    });
}

#[test]
fn binds_on_a_thread_that_is_not_attached() {
    with(&[], |py, scope| {
        let handle = scope
            .eval("declared(libm['sqrt'], c_double, c_double)")?
            .unbind();
        let work = move || NativeFn::<Unary>::from_handle(&handle).map(|root| root.call((4.0,)));
        assert_eq!(py.detach(|| std::thread::spawn(work).join().unwrap())?, 2.0);
        Ok(())
    });
}

#[test]
fn every_number_type_goes_there_and_back() {
    with(&[], |_, scope| {
        macro_rules! check {
            ($($ty:ident $name:literal)*) => {$(
                let same = scope.bind::<fn($ty) -> $ty>(&format!("CFUNCTYPE({0}, {0})(lambda x: x)", $name))?;
                assert_eq!([same.call(($ty::MIN,)), same.call(($ty::MAX,))], [$ty::MIN, $ty::MAX]);
            )*};
        }
        check!(i8 "c_int8" i16 "c_int16" i32 "c_int32" i64 "c_int64" isize "c_ssize_t" f32 "c_float");
        check!(u8 "c_uint8" u16 "c_uint16" u32 "c_uint32" u64 "c_uint64" usize "c_size_t" f64 "c_double");
        let not = scope.bind::<fn(bool) -> bool>("CFUNCTYPE(c_bool, c_bool)(lambda x: not x)")?;
        assert_eq!([not.call((true,)), not.call((false,))], [false, true]);
        scope.run("calls = []")?;
        scope
            .bind::<fn()>("CFUNCTYPE(None)(lambda: calls.append(1))")?
            .call(());
        scope.run("assert calls == [1]")
    });
}

#[test]
fn pointers_are_checked_and_void_stands_for_any() {
    with(&[], |_, scope| {
        let frexp = "declared(libm['frexp'], c_double, c_double, POINTER(c_int))";
        let split = scope.bind::<fn(f64, *mut c_int) -> f64>(frexp)?;
        let mut exponent = 0;
        // SAFETY: `frexp` writes one `int`.
        let fraction = unsafe { split.call_unchecked((12.0, &raw mut exponent)) };
        assert_eq!((fraction, exponent), (0.75, 4));
        scope.bind::<fn(f64, *mut c_void) -> f64>(frexp)?;
        scope.bind::<fn(*const c_char, *mut *mut u8)>(
            "CFUNCTYPE(None, c_char_p, c_void_p)(print)",
        )?;
        scope.refuses::<fn(f64, *mut i64) -> f64>(frexp, "got fn(f64, *mut i32) -> f64");
        scope.refuses::<fn(f64, *mut *mut c_int) -> f64>(frexp, "expected a native");
        scope.refuses::<fn(f64, usize) -> f64>(frexp, "expected a native");
        Ok(())
    });
}

#[test]
fn a_wrong_or_unknown_signature_is_refused() {
    with(&[], |_, scope| {
        scope.run("class Pair(Structure): _fields_ = [('a', c_double)]")?;
        for (types, found) in [
            ("c_double, c_float", "fn(f32) -> f64"),
            ("c_int, c_double", "fn(f64) -> i32"),
            ("None, c_double", "fn(f64)"),
            ("c_double", "fn() -> f64"),
            ("c_double, c_double, c_double", "fn(f64, f64) -> f64"),
            (
                "c_double, py_object",
                "fn(ctypes.py_object) -> f64; only numbers and pointers",
            ),
            (
                "c_double, Pair",
                "fn(Pair) -> f64; only numbers and pointers can be passed, not `Pair`",
            ),
            ("float, c_double", "fn(f64) -> float; only numbers"),
        ] {
            let expected = format!("TypeError: expected a native fn(f64) -> f64, got {found}");
            scope.refuses::<Unary>(&format!("declared(libm['sqrt'], {types})"), &expected);
        }
        scope.refuses::<fn(u32)>("CFUNCTYPE(None, c_int32)(print)", "got fn(i32)");
        scope.refuses::<Unary>(
            "declared(libm['sqrt'], c_double, c_double * 1)",
            "only numbers",
        );
        scope.refuses::<Unary>("libm['sqrt']", "unknown: set its `argtypes` and `restype`");
        scope.refuses::<Unary>(
            "CFUNCTYPE(c_double, c_double)()",
            "ValueError: the function's address is 0",
        );
        scope.refuses::<Unary>(
            "math.sqrt",
            "from numba, ctypes, cffi, Cython or SciPy, got builtin_function",
        );
        // SAFETY: this is the type of `sqrt`.
        let root =
            unsafe { NativeFn::<Unary>::from_object_unchecked(&scope.eval("libm['sqrt']")?) }?;
        assert_eq!(root.call((4.0,)), 2.0);
        Ok(())
    });
}

#[test]
fn a_function_of_the_python_api_is_called_attached() {
    with(&[], |py, scope| {
        let state = scope.bind::<fn() -> usize>("api('PyThreadState_Get', c_size_t)")?;
        assert_ne!(py.detach(|| state.call(())), 0);
        Ok(())
    });
}

#[test]
fn an_exception_is_reported_and_never_left_pending() {
    let child = support::fresh().run(|| {
        with(&[], |py, scope| {
            assert_eq!(
                scope
                    .bind::<fn() -> c_long>("api('PyErr_BadArgument', c_long)")?
                    .call(()),
                0
            );
            scope
                .bind::<Unary>("CFUNCTYPE(c_double, c_double)(lambda x: 1 / x)")?
                .call((0.0,));
            assert!(Error::take(py).is_none());
            Ok(())
        });
    });
    let Some(child) = child else { return };
    let stderr = child.success().stderr;
    assert!(
        stderr.contains("TypeError: bad argument") && stderr.contains("ZeroDivisionError"),
        "{stderr}"
    );
}

#[test]
fn nothing_is_imported_or_leaked() {
    support::in_fresh_process(|| {
        Python::attach(|py| {
            py.eval("len")?.extract::<NativeFn<Unary>>().unwrap_err();
            py.run("import sys; assert not {'ctypes', 'numba', 'scipy', '_cffi_backend'} & set(sys.modules)")
        })
        .unwrap();
        if !support::python().debug {
            return;
        }
        with(&[], |py, scope| {
            let callback = scope.eval("CFUNCTYPE(c_double, c_double)(abs)")?;
            let after = |rounds| {
                for _ in 0..rounds {
                    callback.extract::<NativeFn<Unary>>()?.call((1.0,));
                    callback.extract::<NativeFn<fn()>>().unwrap_err();
                    scope
                        .eval("abs")?
                        .extract::<Callable<Unary>>()?
                        .call((1.0,))?;
                    NativeFn::<Unary>::from_fn(crate::square).to_ctypes(py)?;
                }
                scope
                    .eval("(gc.collect(), sys.gettotalrefcount())[1]")?
                    .extract::<i64>()
            };
            let (before, after) = (after(20)?, after(300)?);
            assert!(
                (after - before).abs() < 50,
                "{before} references became {after}"
            );
            Ok(())
        });
    });
}

#[test]
fn a_callback_is_not_entered_after_finalisation() {
    support::in_fresh_process(|| {
        let callback: NativeFn<Unary> = Python::attach(|py| {
            py.run("from ctypes import CFUNCTYPE, c_double")?;
            py.eval("CFUNCTYPE(c_double, c_double)(abs)")?.extract()
        })
        .unwrap();
        assert_eq!(callback.call((-1.0,)), 1.0);
        // SAFETY: no thread is attached, and the callback is only reached through an attach.
        unsafe { Python::finalize() }.unwrap();
        assert_eq!(callback.call((-1.0,)), 0.0);
        let error = Callable::from(callback).call((-1.0,)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Finalized);
    });
}

#[test]
fn a_callback_outlives_the_field_that_it_was_read_from() {
    // `gc.collect()` does nothing while another test's thread is collecting.
    support::in_fresh_process(bind_fields_then_assign_them);
}

fn bind_fields_then_assign_them() {
    with(&[], |_, scope| {
        scope.run(
            "
Unary = CFUNCTYPE(c_double, c_double)
class Inner(Structure): _fields_ = [('f', Unary)]
class Outer(Structure): _fields_ = [('inner', Inner), ('row', Unary * 2), ('far', POINTER(Inner))]
",
        )?;
        for (place, source) in [
            ("outer.inner.f", "outer.inner.f"),
            ("outer.row[1]", "outer.row[1]"),
            ("inner.f", "outer.far[0].f"),
            ("inner.f", "cast(pointer(inner), POINTER(Unary))[0]"),
            ("inner.f", "Unary.from_buffer(inner)"),
        ] {
            scope.run(&format!(
                "
inner = Inner(); outer = Outer(far=pointer(inner))
body = lambda x: x + 1
{place} = Unary(body); alive = weakref.ref(body); del body"
            ))?;
            let function = scope.bind::<Unary>(source)?;
            scope.run(&format!("{place} = Unary(abs); gc.collect()"))?;
            scope.run(&format!("assert alive(), '{source}'"))?;
            assert!(function.attaches(), "{source}");
            assert_eq!(function.call((1.0,)), 2.0, "{source}");
            drop(function);
            scope.run("del inner, outer; gc.collect(); assert alive() is None")?;
        }
        Ok(())
    });
}

#[test]
fn what_ctypes_does_around_a_call_is_honoured_or_refused() {
    with(&[], |_, scope| {
        scope.run(
            "
def checked(function):
    function.errcheck = lambda result, *_: result + 100
    return function
class Doubled(c_int):
    from_param = classmethod(lambda cls, x: c_int(2 * x))
class Negated(c_int):
    _check_retval_ = staticmethod(lambda result: -result.value)
class Shifted(CFUNCTYPE(c_int, c_int)):
    _flags_, _restype_, _argtypes_ = ctypes._FUNCFLAG_CDECL, c_int, (c_int,)
    def __call__(self, x): return super().__call__(x) << 4
Swapped = c_int.__ctype_be__ if sys.byteorder == 'little' else c_int.__ctype_le__
",
        )?;
        for (code, cause) in [
            ("checked(declared(libm['abs'], c_int, c_int))", "`errcheck`"),
            ("declared(libm['abs'], c_int, Doubled)", "`from_param`"),
            ("declared(libm['abs'], Negated, c_int)", "`_check_retval_`"),
            ("Shifted(('abs', libm))", "`__call__`"),
            ("declared(libm['abs'], Swapped, c_int)", "byte order"),
            ("declared(libm['abs'], c_int, Swapped)", "byte order"),
        ] {
            let expected: c_int = scope.eval(&format!("{code}(3)"))?.extract()?;
            let callable: Callable<fn(c_int) -> c_int> = scope.eval(code)?.extract()?;
            assert_eq!(callable.call((3,))?, expected, "{code}");
            scope.refuses::<fn(c_int) -> c_int>(code, cause);
        }
        scope.refuses::<fn(f64, *mut c_int) -> f64>(
            "declared(libm['frexp'], c_double, c_double, POINTER(Swapped))",
            "byte order",
        );
        // Python would crash in this call.
        let null = scope.eval("checked(CFUNCTYPE(c_double, c_double)())")?;
        let error = null.extract::<Callable<Unary>>().unwrap_err();
        assert!(error.to_string().contains("address is 0"), "{error}");

        // A subclass that changes nothing is its base, and Rust supplies pointers by itself.
        scope.run("class Plain(c_int): pass\nclass Address(c_void_p): from_param = id")?;
        scope.bind::<fn(f64, *mut c_int) -> f64>(
            "declared(libm['frexp'], c_double, c_double, Address)",
        )?;
        let plain = scope.bind::<fn(c_int) -> c_int>("declared(libm['abs'], c_int, Plain)")?;
        assert_eq!(plain.call((-3,)), 3);
        Ok(())
    });
}
