use std::ffi::c_void;
use std::time::Duration;

use python_capi::Python;
use python_capi::native::{Callable, NativeFn};

use crate::{Unary, call_beside_the_gil, call_on_threads, support, with};

#[test]
fn compiled_functions_outlive_their_sources_and_need_no_gil() {
    with(&["numba"], |py, scope| {
        scope.run(
            "
lazy = njit(lambda x: x + 1)
eager = njit(['int64(int64)', 'float64(float64)'])(lambda x: x + 1)
callback = cfunc('float64(float64)')(lambda x: x + 1)
protocol = types.CompileResultWAP(eager.overloads[types.float64,])
",
        )?;
        let names = ["lazy", "eager", "callback", "protocol"];
        let functions = names.map(|name| scope.bind::<Unary>(name).unwrap());
        scope.run("lazy.recompile(); del lazy, eager, callback, protocol; gc.collect()")?;
        for function in functions {
            assert_eq!(call_beside_the_gil(py, &function, 1.5), 2.5);
        }
        Ok(())
    });
}

#[test]
fn compiling_on_demand_leaves_pythons_results_alone() {
    with(&["numba"], |_, scope| {
        scope.run("half = njit(lambda x, by=2: x / by); one = njit(lambda x: 1)")?;
        assert_eq!(scope.bind::<fn(i64) -> f32>("half")?.call((3,)), 1.5);
        assert_eq!(scope.bind::<Unary>("one")?.call((3.0,)), 1.0);
        scope.refuses::<fn(i64) -> i64>(
            "half",
            "expected a native fn(i64) -> i64, got fn(i64) -> f64",
        );
        scope.run("assert half(1) == 0.5 and type(one(3.0)) is int")
    });
}

#[test]
fn what_does_not_fit_is_refused() {
    with(&["numba"], |_, scope| {
        for (code, expected) in [
            (
                "cfunc('float64(int32)')(lambda x: x)",
                "expected a native fn(f64) -> f64, got fn(i32) -> f64",
            ),
            (
                "njit(['i8(i8)', 'f4(f4)'])(lambda x: x)",
                "compiled for [fn(i64) -> i64; fn(f32) -> f32]",
            ),
            (
                "njit('f8(f8[:])')(lambda x: 0.0)",
                "not `array(float64, 1d, A)`",
            ),
            (
                "njit(lambda x: x if x else None)",
                "not `OptionalType(float64)",
            ),
            ("numba.jit(forceobj=True)(lambda x: x)", "not `pyobject`"),
            (
                "njit(lambda x: x.nothing)",
                "TypeError: numba cannot compile",
            ),
            ("njit(lambda x, y: x)", "TypeError: numba cannot compile"),
            (
                "njit(no_cfunc_wrapper=True)(lambda x: x)",
                "ValueError: the function's address is 0",
            ),
        ] {
            scope.refuses::<Unary>(code, expected);
        }
        Ok(())
    });
}

#[test]
fn narrow_numbers_and_pointers_agree_with_c() {
    with(&["numba"], |_, scope| {
        let odd =
            scope.bind::<fn(i64, bool) -> bool>("njit(lambda n, flip: bool(n & 1) != flip)")?;
        let narrow = scope.bind::<fn(i64) -> i8>("cfunc('int8(int64)')(lambda n: n)")?;
        for n in [-2, 2, 3, 254, 255, 0x1ff0] {
            assert_eq!(u8::from(odd.call((n, true))), u8::from(n % 2 == 0));
            assert_eq!(i64::from(narrow.call((n,))), i64::from(n as i8));
        }
        scope.run("@njit\ndef store(out, x, unused): out[0] = x")?;
        let store = scope.bind::<fn(*mut f32, u16, *mut c_void)>("store")?;
        let mut out = 0.0;
        // SAFETY: it writes one `f32`.
        unsafe { store.call_unchecked((&raw mut out, 65535, std::ptr::null_mut())) };
        assert_eq!(out, 65535.0);
        Ok(())
    });
}

#[test]
#[cfg_attr(windows, ignore = "complex numbers are refused by value there")]
fn complex_numbers_agree_with_c_up_to_the_last_register() {
    use python_capi::native::Complex;
    with(&["numba"], |_, scope| {
        let mix = scope.bind::<fn(f64, Complex, i32, Complex, f64, Complex) -> Complex>(
            "njit(lambda a, b, n, c, d, e: a * b + n * c + d * e)",
        )?;
        let [b, c, e] = [1.0, 10.0, 100.0].map(|re| Complex { re, im: -2.0 * re });
        assert_eq!(
            mix.call((1.0, b, 2, c, 3.0, e)),
            Complex {
                re: 321.0,
                im: -642.0
            }
        );
        Ok(())
    });
}

#[test]
fn an_exception_gives_zero_on_any_thread() {
    with(&["numba"], |py, scope| {
        for code in ["njit(lambda x: 1 / x)", "cfunc('f8(f8)')(lambda x: 1 / x)"] {
            let inverse: NativeFn<Unary> = scope.bind(code)?;
            assert_eq!(call_on_threads(py, &inverse, 0.0), [0.0; 4]);
            assert_eq!(inverse.call((0.0,)), 0.0);
            assert!(python_capi::Error::take(py).is_none());
        }
        Ok(())
    });
}

#[test]
fn a_parallel_function_attaches() {
    with(&["numba"], |py, scope| {
        scope.run(
            "
@njit(parallel=True)
def total(x):
    sum = 0.0
    for _ in numba.prange(1000000):
        sum += x
    return sum
",
        )?;
        let total = scope.bind::<Unary>("total")?;
        assert!(total.attaches());
        assert_eq!(call_on_threads(py, &total, 1.0), [1e6; 4]);
        Ok(())
    });
}

/// numba's own thread pool aborts the process if two threads enter it at once.
#[test]
fn threads_take_turns_in_the_workqueue_layer() {
    if !support::python().has("numba") {
        return support::skip("it needs numba");
    }
    let fresh = support::fresh().env("NUMBA_THREADING_LAYER", "workqueue");
    let child = fresh.env("NUMBA_NUM_THREADS", "2").run(|| {
        with(&["numba"], |py, scope| {
            scope.run(
                "
def total(x):
    sum = 0.0
    for _ in numba.prange(1000000):
        sum += x
    return sum
parallel = njit('f8(f8)', parallel=True)(total)
callback = cfunc('f8(f8)', parallel=True)(total)
caller = njit(lambda x: parallel(x))
narrow = njit('f4(f4)')(lambda x: parallel(x))
protocol = types.CompileResultWAP(parallel.overloads[types.float64,])
",
            )?;
            for name in ["parallel", "callback", "caller", "narrow", "protocol"] {
                let total: Callable<Unary> = scope.eval(name)?.extract()?;
                assert_eq!(total.as_native().is_none(), name == "narrow");
                let work = || {
                    for _ in 0..10 {
                        assert_eq!(total.call((1.0,)).unwrap(), 1e6);
                        assert!(
                            total
                                .as_native()
                                .is_none_or(|total| total.call((1.0,)) == 1e6)
                        );
                    }
                };
                py.detach(|| {
                    std::thread::scope(|threads| _ = [(); 3].map(|()| threads.spawn(work)))
                });
            }
            assert!(!scope.bind::<Unary>("njit(lambda x: x)")?.attaches());
            Ok(())
        });
    });
    child.map(support::Output::success);
}

#[test]
fn a_thread_that_raises_or_prints_after_finalisation_stops_there() {
    if !support::python().has("numba") {
        return support::skip("it needs numba");
    }
    support::in_fresh_process(|| {
        let functions: Vec<NativeFn<Unary>> = Python::attach(|py| {
            py.run("from numba import njit")?;
            py.run("def loud(x):\n    if x == 0: print(x)\n    return x / 4")?;
            py.eval("njit(lambda x: 1 / x), njit(loud)")?.extract()
        })
        .unwrap();
        // SAFETY: no thread is attached, and no object is left.
        unsafe { Python::finalize() }.unwrap();
        for function in functions {
            let (results, received) = std::sync::mpsc::channel();
            std::thread::spawn(move || [2.0, 0.0].map(|x| results.send(function.call((x,)))));
            assert_eq!(received.recv(), Ok(0.5));
            // A crash would end the process meanwhile.
            assert!(received.recv_timeout(Duration::from_millis(300)).is_err());
        }
    });
}
