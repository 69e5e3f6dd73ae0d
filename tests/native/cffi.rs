use std::ffi::{c_char, c_int};

use crate::{Unary, call_beside_the_gil, call_on_threads, support, with};

#[test]
fn a_callback_outlives_its_source() {
    with(&["cffi"], |py, scope| {
        let function =
            scope.bind::<Unary>("ffi.callback('double(double)', lambda x: 1 / x, error=-7)")?;
        scope.run(
            "gc.collect(); others = [ffi.callback('double(double)', abs) for _ in range(50)]",
        )?;
        assert!(function.attaches());
        assert_eq!(call_on_threads(py, &function, 4.0), [0.25; 4]);
        assert_eq!(function.call((0.0,)), -7.0);
        Ok(())
    });
}

#[test]
fn signatures_are_checked() {
    with(&["cffi"], |_, scope| {
        scope.run(
            "
ffi.cdef('typedef double real; real sqrt(real); typedef struct { double x; } float64;')
root = ffi.dlopen(LIBM).sqrt
",
        )?;
        assert_eq!(scope.bind::<Unary>("root")?.call((9.0,)), 3.0);
        scope.bind::<fn(*const c_char, bool, usize) -> c_int>(
            "ffi.cast('int(*)(const char *, bool, size_t)', root)",
        )?;
        for (ty, expected) in [
            (
                "float(*)(double)",
                "expected a native fn(f64) -> f64, got fn(f64) -> f32",
            ),
            ("double(*)(double, ...)", "got fn(f64, ...) -> f64"),
            ("double(*)(float64)", "not `float64`"),
            ("double(*)(long double)", "not `long double`"),
            ("void *", "the signature of a cffi `void *` is unknown"),
        ] {
            scope.refuses::<Unary>(&format!("ffi.cast('{ty}', root)"), expected);
        }
        scope.refuses::<Unary>("ffi.cast('double(*)(double)', 0)", "address is 0");
        scope.refuses::<Unary>("ffi.new('double[2]')", "TypeError");
        Ok(())
    });
}

#[test]
#[cfg_attr(windows, ignore = "complex numbers are refused by value there")]
fn complex_numbers_agree_with_the_c_library() {
    use python_capi::native::Complex;
    with(&["cffi"], |_, scope| {
        scope.run("ffi.cdef('double _Complex conj(double _Complex);')")?;
        let conjugate = scope.bind::<fn(Complex) -> Complex>("ffi.dlopen(LIBM).conj")?;
        assert_eq!(
            conjugate.call((Complex { re: 1.0, im: 2.0 },)),
            Complex { re: 1.0, im: -2.0 }
        );
        Ok(())
    });
}

#[test]
fn a_library_stays_loaded_and_a_compiled_module_binds() {
    with(&["cffi"], |py, scope| {
        let folder = tempfile::tempdir()?;
        scope.set("folder", folder.path())?;
        scope.run(
            "
import importlib.util
source = 'double triple(double x) { return 3 * x; }'
with open(f'{folder}/plain.c', 'w') as file:
    file.write(source)
ffi.cdef('double triple(double);')
ffi.set_source('compiled', source)
ffi.emit_c_code(f'{folder}/compiled.c')
",
        )?;
        for name in ["plain", "compiled"] {
            let source = folder.path().join(name).with_extension("c");
            scope.set(name, support::build_library(&source))?;
        }
        scope.run("
opened = ffi.dlopen(plain).triple
compiled = importlib.util.module_from_spec(importlib.util.spec_from_file_location('compiled', compiled))
")?;
        let functions = [
            scope.bind::<Unary>("opened")?,
            scope.bind("compiled.lib.triple")?,
        ];
        // cffi closes a library when it collects the object that opened it.
        scope.run("del ffi, opened, compiled; gc.collect()")?;
        for triple in functions {
            assert_eq!(call_beside_the_gil(py, &triple, 2.0), 6.0);
        }
        Ok(())
    });
}

#[test]
fn every_integer_type_binds_by_its_size_and_sign() {
    with(&["cffi"], |_, scope| {
        scope.run("ffi.cdef('enum sign { MINUS = -1 }; typedef struct { int x; } int32;')")?;
        let same = |ty| format!("ffi.callback('{ty}({ty})', lambda x: x)");
        for ty in ["intmax_t", "int_fast64_t", "int_least64_t"] {
            assert_eq!(
                scope.bind::<fn(i64) -> i64>(&same(ty))?.call((i64::MIN,)),
                i64::MIN
            );
            scope.refuses::<fn(u64) -> u64>(&same(ty), "got fn(i64) -> i64");
        }
        scope.bind::<fn(u64) -> u64>(&same("uintmax_t"))?;
        scope.bind::<fn(u8) -> u8>(&same("uint_fast8_t"))?;
        scope.bind::<fn(i16) -> i16>(&same("int_least16_t"))?;
        scope.bind::<fn(c_int) -> c_int>(&same("enum sign"))?;
        scope.bind::<fn(*mut i64) -> *mut i64>(&same("intmax_t *"))?;
        scope.refuses::<fn(*mut i32) -> *mut i32>(&same("int32 *"), "got fn(*mut int32)");
        Ok(())
    });
}

#[test]
#[cfg_attr(
    not(all(unix, target_arch = "x86_64")),
    ignore = "it needs a second calling convention with a known number"
)]
fn another_calling_convention_is_refused() {
    with(&["cffi"], |_, scope| {
        // cffi ignores `__stdcall` except on 32-bit Windows. It is recorded as this one is.
        scope.run(
            "
import _cffi_backend
double, FFI_WIN64 = ffi.typeof('double'), 3
foreign = _cffi_backend.new_function_type((double,), double, False, FFI_WIN64)
",
        )?;
        scope.refuses::<Unary>("ffi.callback(foreign, abs)", "calling convention");
        Ok(())
    });
}
