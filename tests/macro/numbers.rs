//! Fields of C structs, constants, variadics and fixed arguments.

use python_capi::ffi::Py_complex;
use python_capi::{CApi, ErrorKind, python_capi};

use crate::{attached, references, refusal};

#[python_capi(manifest = "tests/macro/numbers.toml", unsafe(vouch))]
struct Api;

#[test]
fn a_field_gives_a_number_a_string_or_an_object() {
    attached(|py| {
        assert_eq!(Api::ob_fval(py, &py.eval("2.5")?)?, 2.5);
        let base = py.eval("type('Base', (), {})")?;
        let class = py
            .eval("lambda base: type('Größe', (base,), {})")?
            .call((&base,))?;
        assert_eq!(Api::tp_name(py, &class)?, "Größe");
        let before = references(&base);
        assert_eq!(Api::tp_base(py, &class)?.as_ptr(), base.as_ptr());
        assert_eq!(references(&base), before);

        let object = py.eval("object")?;
        assert_eq!(
            refusal(Api::tp_base(py, &object)),
            "ValueError: `tp_base` is NULL"
        );
        assert!(Api::base_if_any(py, &object)?.is_none());
        assert_eq!(
            refusal(Api::ob_fval(py, &class)),
            "TypeError: ob_fval: `object` must be float, got type"
        );
        Ok(())
    });
}

/// Without the GIL an object's header is longer, so the number would give a part of the header.
#[test]
fn one_offset_into_an_object_is_only_for_builds_with_the_gil() {
    #[python_capi(manifest = "tests/macro/one_offset.toml", unsafe(vouch))]
    struct OneOffset;

    attached(|py| {
        let value = OneOffset::ob_fval(py, &py.eval("2.5")?).map_err(|error| error.kind());
        match py.library().is_free_threaded() {
            true => assert_eq!(value, Err(ErrorKind::Unsupported)),
            false => assert_eq!(value, Ok(2.5)),
        }
        Ok(())
    });
}

#[test]
fn a_field_is_written_through_its_slot() {
    attached(|py| {
        let mut number = Py_complex {
            real: 1.0,
            imag: 2.0,
        };
        assert_eq!(Api::symbols().imag().offset()?, 8);
        // SAFETY: this is a `Py_complex` that only this thread has.
        unsafe {
            Api::symbols().imag().write(&raw mut number, 3.0)?;
            assert_eq!(Api::imag(py, (&raw const number).cast())?, 3.0);
        }
        assert_eq!((number.real, number.imag), (1.0, 3.0));
        Ok(())
    });
}

#[test]
fn a_build_or_a_target_that_is_not_listed_is_an_error() {
    attached(|py| {
        for (error, start) in [
            (
                Api::for_other_versions(py, &py.eval("2.5")?).unwrap_err(),
                "`for_other_versions` has no `offset` for ",
            ),
            (
                Api::symbols().for_other_targets().offset().unwrap_err(),
                "`for_other_targets` has no `offset` for ",
            ),
            (
                Api::of_other_versions(py).unwrap_err(),
                "`of_other_versions` has no `value` for ",
            ),
        ] {
            assert_eq!(error.kind(), ErrorKind::Unsupported);
            assert!(error.to_string().starts_with(start), "{error}");
        }
        Api::bind_all()
    });
}

#[test]
fn a_constant_is_a_constant_unless_it_varies() {
    const ALL: (i32, u64, i32, f64, i32) = (
        Api::CO_COROUTINE,
        Api::most,
        Api::least,
        Api::Py_MATH_PI,
        Api::Py_GE,
    );
    assert_eq!(
        ALL,
        (0x80, u64::MAX, i32::MIN, std::f64::consts::PI, CApi::Py_GE)
    );
    attached(|py| {
        let flag = py.eval("__import__('__future__').division.compiler_flag")?;
        assert_eq!(Api::CO_FUTURE_DIVISION(py)?, flag.extract::<i32>()?);
        Ok(())
    });
}

#[test]
fn what_follows_the_dots_is_passed_variadically() {
    attached(|py| {
        let list = py.eval("[1]")?;
        let text = Api::describe(py, -1, 1 << 40, c"é", &list)?;
        assert_eq!(text.to_string(), "-1 \"1099511627776\" \\ é [1]");

        let before = references(&list);
        let built = Api::build(py, 1.5, b"a\0b", list.clone())?.to_string();
        assert_eq!(built, r"(1.5, 0.5, b'a\x00b', [1], -1)");
        assert_eq!(references(&list), before);

        let arguments = Api::call_with_two_objects(py, &py.eval("lambda *arguments: arguments")?)?;
        assert_eq!(arguments.to_string(), "(None, <class 'KeyError'>)");
        Ok(())
    });
}
