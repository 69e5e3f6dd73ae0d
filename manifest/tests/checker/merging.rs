//! What a user's entry takes from the catalog, and which differences from it are accepted.

use python_capi_manifest::{Entry, Origin, Source};

use crate::parse;

fn entry(text: &str) -> Entry {
    let [entry] = parse(text).unwrap().entries.try_into().unwrap();
    entry
}

const SET_ITEM: &str =
    "fn PyList_SetItem(py: Python, list: &Object, index: Py_ssize_t, item: Object) -> Result<()>";

#[test]
fn an_empty_entry_is_the_catalogs() {
    let entry = entry("[functions.PyList_SetItem]");
    assert_eq!(entry.wrapper_signature().unwrap(), SET_ITEM);
    assert_eq!(entry.unvouched(), None);
}

#[test]
fn a_signature_alone_may_differ_in_names_aliases_and_void_pointers() {
    for signature in [
        "fn(a: *mut PyObject, b: isize, c: *mut PyObject) -> i32",
        "fn(*mut c_void, Py_ssize_t, *const c_void) -> c_int",
        "unsafe extern \"C\" fn(_: *mut ffi::PyObject, _: isize, _: *mut PyObject,) -> std::ffi::c_int",
    ] {
        let entry = entry(&format!(
            "functions.PyList_SetItem.signature = '{signature}'"
        ));
        assert_eq!(entry.origin, Origin::Catalog);
        assert_eq!(entry.wrapper_signature().unwrap(), SET_ITEM);
    }
}

#[test]
fn optional_and_fallback_are_added_to_the_catalogs_entry() {
    let own = entry("[functions.PyList_SetItem]\noptional = true\nfallback = 'crate::set'");
    assert_eq!(own.wrapper_signature().unwrap(), SET_ITEM);
    assert_eq!((own.optional, own.unvouched()), (true, None));
    assert_eq!(own.fallback().unwrap().to_string(), "crate::set");

    let kept = entry("functions.PyLong_AsInt.optional = false");
    assert_eq!(kept.fallback().unwrap().in_runtime(), Some("long_as_int"));
    assert!(entry("constants.Py_LT.optional = true").optional);
}

#[test]
fn the_parameters_of_a_cython_declaration_are_counted_as_c_would() {
    for (declared, signature) in [
        ("void (void)", "fn()"),
        ("int (char const *, ...)", "fn(*const c_char, ...)"),
        (
            "void (int (*)(int, int), double [2])",
            "fn(*mut u8, *mut u8)",
        ),
        ("std::map<int,int> *(std::pair<int,int>  &)", "fn(*mut u8)"),
        ("int (*(double))(int, int)", "fn(f64)"),
        ("std::function<int (int, int)> *(int)", "fn(c_int)"),
    ] {
        entry(&format!(
            "tables.t.cython = 'm'
             functions.f = {{ table = 't', declared = '{declared}', signature = '{signature}' }}"
        ));
    }
    entry(
        "tables.t.cython = 'm'\ndata.d = { table = 't', declared = 'int (*)(int)', type = '*mut u8' }",
    );
}

#[test]
fn any_other_key_stops_the_merge() {
    let entry = entry(
        "[functions.PyDict_GetItemRef]
         signature = 'fn(*mut crate::Dict, *const u8, *mut c_void) -> c_uint'
         doc = 'Mine.'",
    );
    assert_eq!(entry.origin, Origin::User);
    assert_eq!(
        (entry.availability.since, entry.wrapper_signature()),
        (None, None)
    );
}

#[test]
fn other_versions_may_have_another_signature() {
    let old = "[functions.PyDict_GetItemRef]\nsignature = 'fn()'\nuntil = '3.13'";
    assert_eq!(entry(old).availability.until, Some(13));
    parse(&old.replace("3.13", "3.14")).unwrap_err();
}

#[test]
fn widths_that_depend_on_the_target_are_left_to_its_compiler() {
    let entry =
        entry("functions.f = { symbol = 'PyLong_FromLong', signature = 'fn(i64) -> *mut u8' }");
    let [check] = entry.size_checks.try_into().unwrap();
    assert_eq!(
        [check.found.to_string(), check.expected.to_string()],
        ["i64", "c_long"]
    );
}

#[test]
fn the_catalog_is_recognised_in_a_checkout_with_crlf() {
    let source = Source::new(
        "symbols.toml",
        &crate::catalog().text().replace('\n', "\r\n"),
    );
    let entries = parse(source.text()).unwrap().entries;
    assert!(entries.iter().all(|entry| entry.origin == Origin::Catalog));
}

#[test]
fn a_raw_identifier_names_a_parameter() {
    for key in ["type", "'r#type'"] {
        let text = format!(
            "[functions.f]\nsignature = 'fn(r#type: c_int)'\nargs.{key}.range = [0, 1]\nsafe = true"
        );
        let entry = &crate::parse(&text).unwrap().entries[0];
        assert_eq!(
            entry.wrapper_signature().unwrap(),
            "fn f(py: Python, type_: c_int) -> Result<()>"
        );
        assert_eq!(
            entry.wrapper().unwrap().sentences(),
            ["Checks that `type_` is from 0 to 1."]
        );
    }
}
