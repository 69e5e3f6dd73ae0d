//! What `check` catches and what it lets through, on every interpreter.
//!
//! The symbols are ones that the catalog lacks, or stand in a copy of it: otherwise the manifest's
//! own checks would speak first.

use crate::{Project, expect, support};

const OBJECT: &str = "*mut PyObject";

/// A name, its key and value, and a part of the error; empty if there is to be none.
#[rustfmt::skip]
const CASES: &[(&str, &str, &str)] = &[
    ("PyLong_FromLong", "fn(c_short) -> O", "parameter 1 is `c_short` here, but `long` in C"),
    ("PyLong_FromSize_t", "fn(isize) -> O", "parameter 1 is `isize` here, but `size_t` in C"),
    ("PyLong_FromDouble", "fn(f32) -> O", "parameter 1 is `f32` here, but `double` in C"),
    ("PyFloat_FromDouble", "fn(i64) -> O", "parameter 1 is `i64` here, but `double` in C"),
    ("PyLong_FromVoidPtr", "fn(usize) -> O", "but `void *` in C"),
    ("PyList_New", "fn(*mut c_void) -> O", "but `Py_ssize_t` in C"),
    ("PyList_Size", "fn(O) -> c_int", "the return type is `c_int` here, but `Py_ssize_t` in C"),
    ("PyList_Sort", "fn(O)", "the return type is `()` here, but `int` in C"),
    ("PyErr_Clear", "fn() -> c_int", "the return type is `c_int` here, but `void` in C"),
    ("PyList_Append", "fn(O) -> c_int", "it has 1 parameter here, but 2 parameters in C"),
    ("PyDict_New", "fn(O) -> O", "it has 1 parameter here, but 0 parameters in C"),
    ("PyTuple_Pack", "fn(isize) -> O", "it has 1 parameter here, but 1 parameter and `...` in C"),
    ("PyUnicode_AsUTF8AndSize", "fn(O, *mut c_int) -> *const c_char", "`*mut c_int` here, but `Py_ssize_t *`"),
    ("PyErr_Fetch", "fn(*mut O, O, *mut O)", "parameter 2 is `*mut PyObject` here, but `PyObject **`"),
    ("PyDict_Clear", "fn(*mut O)", "parameter 1 is `*mut *mut PyObject` here, but `PyObject *`"),
    ("PyThreadState_Clear", "fn(O)", "but `PyThreadState *` in C"),
    ("PyFrame_GetLineNumber", "fn(*mut PyCodeObject) -> c_int", "but `PyFrameObject *` in C"),
    ("Py_AtExit", "fn(unsafe extern \"C\" fn(c_int)) -> c_int", "but `void(*)(void)` in C"),
    ("PyCapsule_SetDestructor", "fn(O, unsafe extern \"C\" fn(c_int)) -> c_int", "but `PyCapsule_Destructor` in C"),
    ("PyEval_SetTrace", "fn(PyCFunction, O)", "but `Py_tracefunc` in C"),
    ("Py_AddPendingCall", "fn(*mut unsafe extern \"C\" fn(*mut c_void) -> c_int, *mut c_void) -> c_int", "parameter 1 is `*mut unsafe"),
    ("PyComplex_FromCComplex", "fn(f64) -> O", "but `Py_complex` in C"),
    ("PyExc_KeyError", "fn() -> O", "it is a variable"),
    ("PyDict_Copy", "O", "it is a function"),
    ("PyExc_ValueError", "PyObject", "the type is `PyObject` here, but `PyObject *` in C"),
    ("PyList_Type", "*mut PyTypeObject", "but `PyTypeObject` in C"),
    ("Py_hexdigits", "[c_char; 0]", "but `const char *` in C"),
    ("_Py_ctype_table", "*const c_uint", "but `const unsigned int[256]` in C"),
    ("_Py_ctype_toupper", "[u8; 128]", "but `const unsigned char[256]` in C"),
    ("_Py_ctype_tolower", "[u8; 256]", ""),
    ("PyLong_FromSsize_t", "fn(c_long) -> O", if cfg!(windows) { "`c_long` here, but `Py_ssize_t`" } else { "" }),
    ("PyLong_FromLongLong", "fn(i64) -> O", ""),
    ("PyGILState_Release", "fn(c_int)", ""),
    ("PyType_Ready", "fn(O) -> c_int", ""),
    ("PyList_Reverse", "fn(*mut c_void) -> c_int", ""),
    ("PyThreadState_Delete", "fn(*mut crate::State)", ""),
    ("PyMem_Free", "fn(*mut *mut O)", ""),
    ("PyBytes_FromString", "fn(*const u8) -> O", ""),
    ("PyCapsule_New", "fn(*mut c_void, *const c_char, Option<unsafe extern \"C\" fn(O)>) -> O", ""),
];

#[test]
fn each_wrong_part_is_reported_at_its_line_and_no_right_one_is() {
    // A private entry makes this a catalog, so that only the headers judge the others.
    let mut manifest =
        "constants.CO_GENERATOR = { type = 'c_int', value = 0x20, private = true }\n".to_owned();
    for (name, declared, _) in CASES {
        let (table, key) = if declared.starts_with("fn") {
            ("functions", "signature")
        } else {
            ("data", "type")
        };
        let words = declared.split_inclusive(|c: char| !c.is_alphanumeric());
        let spelt = words.map(|word| match word.strip_prefix('O') {
            Some(rest) if !rest.starts_with(char::is_alphabetic) => format!("{OBJECT}{rest}"),
            _ => word.to_owned(),
        });
        manifest += &format!("[{table}.{name}]\n{key} = '{}'\n", String::from_iter(spelt));
    }
    let output = Project::new(manifest).check();
    let right = CASES.iter().filter(|(.., error)| error.is_empty()).count();
    expect(
        &output,
        1,
        &[&format!(
            "{} proven, 0 unproven, {} wrong",
            right + 1,
            CASES.len() - right
        )],
    );
    for (index, (name, _, error)) in CASES
        .iter()
        .enumerate()
        .filter(|(_, case)| !case.2.is_empty())
    {
        let mut reports = output.stdout.split("error: ");
        let report = reports.find(|report| report.starts_with(&format!("`{name}`")));
        let report = report.unwrap_or_else(|| panic!("{name} passed: {output}"));
        assert!(report.contains(error), "no {error:?} in {report}");
        assert!(
            report.contains(&format!("symbols.toml:{}:", 2 + 2 * index)),
            "{report}"
        );
    }
}

/// From 3.13 these are declared under `internal/`.
#[test]
fn private_symbols_are_proven_or_refuted() {
    let output = Project::new(
        "[functions._PyDict_SizeOf]\nsignature = 'fn(dict: *mut PyObject) -> Py_ssize_t'\n\n\
         [functions._PyLong_Format]\nsignature = 'fn(number: *mut PyObject, base: isize) -> *mut PyObject'\n",
    )
    .check();
    let phrases = [
        "parameter 2 is `isize` here, but `int` in C",
        "--> symbols.toml:4:12",
        "manifest: fn(number: *mut PyObject, base: isize) -> *mut PyObject",
        "headers:  PyObject *_PyLong_Format(PyObject *obj, int base)",
        match (support::python().minor, support::EMULATOR) {
            // The compiler there is Linux's, and names the folder in its own way.
            (13.., Some("wine")) => "internal/pycore_long.h:",
            (13.., _) => "(internal/pycore_long.h:",
            _ => "longobject.h:",
        },
        "1 proven, 0 unproven, 1 wrong",
    ];
    expect(&output, 1, &phrases);
}

#[test]
fn a_function_with_a_size_t_twin_is_proven() {
    let project = Project::new("[functions.Py_BuildValue]\n[functions.PyArg_ParseTuple]\n");
    expect(
        &support::run(project.checker().arg("--strict")),
        0,
        &["2 proven"],
    );
}

mod once {
    use super::*;

    /// The function is in 3.10 and later.
    fn check_versions(keys: &str, python: &str) -> Option<support::Output> {
        let signature = "fn(*mut PyObject, *const c_char, *mut PyObject) -> c_int";
        let project = Project::new(format!(
            "[functions.PyModule_AddObjectRef]\nsignature = '{signature}'\n{keys}"
        ));
        let python = support::python_named(python)?.executable;
        Some(support::run(
            project.command("check").arg("--python").arg(python),
        ))
    }

    #[test]
    fn versions_are_held_to_the_exports() {
        let lacks = "does not export `PyModule_AddObjectRef`, but the entry says 3.9 and later";
        for (keys, python, status, phrase) in [
            ("since = '3.9'", "3.9", 1, lacks),
            ("since = '3.10'", "3.9", 0, "0 wrong, 1 for other builds"),
            ("since = '3.10'", "3.10", 0, "1 proven"),
            (
                "since = '3.11'",
                "3.10",
                1,
                "exports `PyModule_AddObjectRef`, but the entry says 3.11 and later",
            ),
            (
                "until = '3.12'",
                "3.12",
                1,
                "exports `PyModule_AddObjectRef`, but the entry says 3.7 to 3.11",
            ),
            (
                "since = '3.10'\nexcept = ['3.11']",
                "3.11",
                0,
                "warning: Python 3.11",
            ),
        ] {
            let Some(output) = check_versions(keys, python) else {
                return;
            };
            expect(&output, status, &[phrase]);
        }
    }

    #[test]
    fn one_failing_interpreter_fails_the_run_and_the_others_are_still_checked() {
        let (Some(old), Some(new)) = (support::python_named("3.8"), support::python_named("3.14t"))
        else {
            return;
        };
        let project = Project::new(
            "[functions.Py_NewRef]\nsignature = 'fn(*mut PyObject) -> *mut PyObject'\nsince = '3.8'",
        );
        let mut command = project.command("check");
        command
            .arg("--python")
            .arg(old.executable)
            .arg("--python")
            .arg(new.executable);
        expect(
            &support::run(&mut command),
            1,
            &["0 proven, 0 unproven, 1 wrong", "(free-threaded): 1 proven"],
        );
    }

    #[test]
    fn what_cannot_be_proven_is_named_and_fails_a_strict_check() {
        let Some(python) = support::python_named("3.12") else {
            return;
        };
        let project = Project::new(
            "[functions.Py_CompileStringFlags]\n\
             [functions._Py_c_neg]\nsignature = 'fn(crate::Complex) -> Py_complex'\ndoc = 'Negates.'\n\
             [functions.PyErr_Clear]\nsignature = 'fn() -> !'\ndoc = 'Clears.'\n",
        );
        let mut command = project.command("check");
        command.arg("--python").arg(python.executable);
        let phrases = [
            "unproven, as the headers do not declare it: Py_CompileStringFlags",
            "unproven, as C cannot see the Rust type `crate::Complex`: _Py_c_neg",
            "unproven, as the headers do not say that it never returns: PyErr_Clear",
            "0 proven, 3 unproven, 0 wrong",
        ];
        expect(&support::run(&mut command), 0, &phrases);
        expect(&support::run(command.arg("--strict")), 1, &phrases);
    }

    #[test]
    fn a_macro_or_a_word_of_c_is_only_a_name_that_is_not_exported() {
        let names = [
            "PyList_Check",
            "PyTuple_GET_SIZE",
            "int",
            "__LINE__",
            "_Pragma",
        ];
        let entries = names
            .map(|name| format!("[functions.{name}]\nsignature = 'fn()'\ndoc = '*/ #error \\'\n"));
        let output = Project::new(entries.concat()).check();
        expect(
            &output,
            1,
            &[
                "does not export `PyList_Check`",
                "0 proven, 0 unproven, 5 wrong",
            ],
        );
    }
}
