//! Generated code means the same whatever is in scope, and strict lints find nothing in it.
//! `tests/ui/pass` has the crate-wide cases.

use crate::attached;

#[allow(dead_code, non_camel_case_types, unused_macros)]
mod shadowed {
    struct Result;
    struct Option;
    struct String;
    struct Object;
    struct Python;
    struct Sized;
    struct Ok;
    struct Err;
    struct Some;
    struct None;
    struct bool;
    struct u8;
    struct i128;
    struct isize;
    struct usize;
    struct c_int;
    mod core {}
    mod std {}
    mod ffi {}
    mod python_capi {}
    macro_rules! assert {
        () => {};
    }
    macro_rules! include_bytes {
        () => {};
    }

    fn zero<A, B>(_: A, _: &B) -> ::python_capi::Result<i32> {
        ::core::result::Result::Ok(0)
    }

    #[::python_capi::python_capi(manifest = "tests/macro/hygiene.toml", unsafe(vouch))]
    pub struct Whole;

    #[::python_capi::python_capi]
    pub struct Fields {
        pub Py_IsInitialized: unsafe extern "C" fn() -> ::std::ffi::c_int,
    }
}

#[test]
fn shadowed_names_do_not_matter() {
    attached(|py| {
        let text = shadowed::Whole::PyUnicode_FromStringAndSize(py, b"abc")?;
        assert_eq!(shadowed::Whole::utf8(py, &text)?, "abc");
        assert!(shadowed::Fields::Py_IsInitialized()?);
        shadowed::Fields::bind_all()
    });
}

#[deny(
    warnings,
    missing_docs,
    unused,
    unreachable_pub,
    unused_qualifications,
    unused_results
)]
#[deny(clippy::all, clippy::pedantic, clippy::nursery)]
#[forbid(unsafe_code)]
mod strict {
    #[python_capi::python_capi(manifest = "tests/macro/forms.toml", unsafe(vouch))]
    struct Whole;

    #[python_capi::python_capi]
    struct Fields {
        Py_IsInitialized: unsafe extern "C" fn() -> std::ffi::c_int,
        PyList_Type: Option<*mut python_capi::ffi::PyTypeObject>,
    }
}

#[test]
fn a_table_can_be_local_and_come_from_another_macro() {
    macro_rules! table {
        ($name:ident, $runtime:path, $($field:ident: $type:ty),*) => {
            #[python_capi::python_capi(crate = $runtime)]
            struct $name { $($field: $type),* }
        };
    }
    use python_capi as renamed;
    table!(Local, renamed, Py_IsInitialized: unsafe extern "C" fn() -> i32);
    attached(|_| {
        assert!(Local::Py_IsInitialized()?);
        Local::bind_all()
    });
}
