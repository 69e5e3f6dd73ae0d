use std::ffi::{c_int, c_void};

use crate::{Unary, call_beside_the_gil, call_on_threads, with};

#[test]
fn cythons_exports_run_without_the_gil() {
    with(&["scipy"], |py, scope| {
        scope.run("special = scipy.special.cython_special")?;
        let expected: f64 = scope.eval("scipy.special.j0(1.5)")?.extract()?;
        for code in [
            "special.__pyx_capi__['j0']",
            "scipy.LowLevelCallable.from_cython(special, 'j0')",
        ] {
            assert_eq!(call_beside_the_gil(py, &scope.bind(code)?, 1.5), expected);
        }
        let in_full = scope.bind::<fn(f64, c_int) -> f64>("special.__pyx_capi__['j0']")?;
        assert_eq!(in_full.call((1.5, 0)), expected);
        scope.refuses::<Unary>(
            "special.__pyx_capi__['beta']",
            "got fn(f64, f64, i32) -> f64",
        );
        let error = scope
            .bind::<Unary>("special.__pyx_capi__['j0']")?
            .to_ctypes(py)
            .unwrap_err();
        assert!(error.to_string().contains("not a bare address"), "{error}");
        Ok(())
    });
}

#[test]
fn blas_typedefs_are_understood() {
    type Dot = fn(*const c_int, *const f64, *const c_int, *const f64, *const c_int) -> f64;
    with(&["scipy"], |_, scope| {
        let dot = scope.bind::<Dot>("scipy.linalg.cython_blas.__pyx_capi__['ddot']")?;
        let (x, y) = ([1.0, 2.0, 3.0], [4.0, 5.0, 6.0]);
        // SAFETY: it reads three items of each array, one apart.
        let result = unsafe { dot.call_unchecked((&3, x.as_ptr(), &1, y.as_ptr(), &1)) };
        assert_eq!(result, 32.0);
        scope.refuses::<Dot>("scipy.linalg.cython_blas.__pyx_capi__['sdot']", "*mut f32");
        Ok(())
    });
}

#[test]
#[cfg_attr(windows, ignore = "complex numbers are refused by value there")]
fn complex_numbers_agree_with_cython() {
    use python_capi::native::Complex;
    with(&["scipy"], |_, scope| {
        let wofz = scope
            .bind::<fn(Complex) -> Complex>("scipy.special.cython_special.__pyx_capi__['wofz']")?;
        let expected: Complex = scope.eval("scipy.special.wofz(1 + 2j)")?.extract()?;
        assert_eq!(wofz.call((Complex { re: 1.0, im: 2.0 },)), expected);
        Ok(())
    });
}

#[test]
fn a_low_level_callable_brings_its_user_data() {
    with(&["scipy", "cffi"], |py, scope| {
        scope.run("
def from_ctypes():
    scale = lambda x, data: x * c_double.from_address(data).value
    data = cast(pointer(c_double(10)), c_void_p)
    return scipy.LowLevelCallable(CFUNCTYPE(c_double, c_double, c_void_p)(scale), data)
def from_cffi():
    scale = lambda x, data: x * ffi.cast('double *', data)[0]
    return scipy.LowLevelCallable(ffi.callback('double(double, void *)', scale), ffi.new('double *', 10))
")?;
        for code in [
            "from_ctypes()",
            "from_cffi()",
            "scipy.LowLevelCallable(from_ctypes())",
        ] {
            let scale = scope.bind::<Unary>(code)?;
            scope.run("gc.collect()")?;
            assert_eq!(call_on_threads(py, &scale, 2.0), [20.0; 4], "{code}");
        }
        let in_full = scope.bind::<fn(f64, *const c_void) -> f64>("from_ctypes()")?;
        // SAFETY: it reads one `f64`.
        let result = unsafe { in_full.call_unchecked((2.0, std::ptr::from_ref(&3.0_f64).cast())) };
        assert_eq!(result, 6.0);
        let root =
            scope.bind("scipy.LowLevelCallable(declared(libm['sqrt'], c_double, c_double))")?;
        assert_eq!(call_beside_the_gil(py, &root, 4.0), 2.0);
        Ok(())
    });
}

#[test]
fn a_low_level_callable_keeps_the_callback_of_a_ctypes_field() {
    with(&["scipy"], |_, scope| {
        scope.run(
            "
Unary = CFUNCTYPE(c_double, c_double)
class Table(Structure): _fields_ = [('f', Unary)]
body = lambda x: x + 1
table, alive = Table(Unary(body)), weakref.ref(body)
",
        )?;
        let function = scope.bind::<Unary>("scipy.LowLevelCallable(table.f)")?;
        scope.run("del body; table.f = Unary(abs); gc.collect(); assert alive()")?;
        assert_eq!(function.call((1.0,)), 2.0);
        Ok(())
    });
}
