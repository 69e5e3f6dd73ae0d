//! `python-capi show`.

mod once {
    use python_capi_manifest::{Class, TYPE_NAMES};

    use crate::{Project, expect, support};

    fn show(manifest: &str, name: &str) -> support::Output {
        support::run(Project::new(manifest).command("show").arg(name))
    }

    #[test]
    fn prints_the_entry_its_versions_and_its_wrapper() {
        let phrases = [
            "3.13 and later",
            "fn PyDict_GetItemRef(py: Python, dict: &Object, key: &Object) -> Result<Option<Object>>",
            "[functions.PyDict_GetItemRef]\nsignature = ",
        ];
        expect(&show("", "PyDict_GetItemRef"), 0, &phrases);
        expect(
            &show("", "PyList_New"),
            0,
            &["unsafe fn PyList_New(", "Safety     Set every item"],
        );
        expect(
            &show("", "Py_BuildValue"),
            0,
            &["none; use `symbols().Py_BuildValue()`"],
        );
        expect(
            &show("", "PyExc_KeyError"),
            0,
            &["fn PyExc_KeyError(py: Python) -> Result<Object>"],
        );
    }

    #[test]
    fn a_c_name_shows_every_entry_that_binds_it() {
        expect(
            &show("", "PyCode_New"),
            0,
            &[
                "[functions.PyCode_New]",
                "[functions.PyCode_New_3_7]",
                "3.7 to 3.10",
            ],
        );
    }

    #[test]
    fn the_users_entry_comes_first_and_its_text_stays_text() {
        let manifest =
            "[functions.PyErr_Clear]\nsignature = 'fn()'\nsince = '3.9'\ndoc = \"Mine\\u001b[2J.\"";
        let output = show(manifest, "PyErr_Clear");
        expect(&output, 0, &["3.9 and later", "Mine"]);
        assert!(!output.stdout.contains(['\u{1b}', '=']), "{output}");
    }

    #[test]
    fn a_macro_of_c_leads_to_its_function() {
        let output = show("", "PyList_Check");
        expect(&output, 1, &["call `CApi::PyList_Check`"]);
        assert!(!output.stderr.contains("PyAST_Check"), "{output}");
    }

    #[test]
    fn the_contract_and_a_deprecation_are_shown() {
        let manifest = "[functions.f]\nsignature = 'fn(a: c_int)'\nargs.a.range = [0, 5]\nsafe = true\ndeprecated = 'Use g.'";
        expect(
            &show(manifest, "f"),
            0,
            &[
                "Deprecated Use g.",
                "Contract   Checks that `a` is from 0 to 5.",
            ],
        );
    }

    #[test]
    fn tables_fields_and_constants_are_shown() {
        let manifest = include_str!("../../../examples/manifest_tour/symbols.toml");
        for (name, phrases) in [
            (
                "numpy",
                [
                    "ABI        0x1000009 or 0x2000000, from entry 0",
                    "Entries    PyArray_Arange",
                ],
            ),
            (
                "datetime",
                ["Capsule    datetime.datetime_CAPI", "PyDate_FromDate"],
            ),
            (
                "PyArray_Arange",
                ["entry 186 of the table `numpy`", "Passes 12 as `dtype`."],
            ),
            (
                "co_argcount",
                [
                    "16 on 3.7-3.10, 56 on 3.11",
                    "fn co_argcount(py: Python, object: &Object) -> Result<c_int>",
                ],
            ),
            (
                "CO_GENERATOR",
                ["Value      32", "const CO_GENERATOR: c_int"],
            ),
            (
                "text_of_count",
                [
                    "..., count: c_int)",
                    "fn text_of_count(py: Python, count: c_int)",
                ],
            ),
        ] {
            expect(&show(manifest, name), 0, &phrases);
        }
    }

    #[test]
    fn a_part_of_a_name_lists_entries_types_and_macros() {
        let manifest = "[functions.my_dict_watch]\nsignature = 'fn()'\ndoc = \"Mine\\u001b[2J.\"";
        let output = show(manifest, "dict_WATCH");
        let phrases = [
            "PyDict_Watch  ",
            "PyDict_WatchCallback  Hears of a change",
            "my_dict_watch         Mine",
        ];
        expect(&output, 0, &phrases);
        assert_eq!(output.stdout.lines().count(), 3, "{output}");
        assert!(!output.stdout.contains('\u{1b}'), "{output}");
        expect(
            &show("", "list_check"),
            0,
            &["PyList_CheckExact  A macro in C"],
        );
    }

    #[test]
    fn a_type_is_shown_as_rust_defines_it() {
        for (name, phrases) in [
            (
                "Py_tracefunc",
                [
                    "Option<unsafe extern \"C\" fn(argument: *mut PyObject, frame: ",
                    "PyEval_SetProfile, ",
                ],
            ),
            (
                "Py_complex",
                [
                    "About      A complex number.",
                    "    pub imag: c_double,\n}\n",
                ],
            ),
            ("PyConfig", ["python_capi::ffi::PyConfig", "opaque"]),
            (
                "Py_hash_t",
                ["-1 means failure", "pub type Py_hash_t = isize;"],
            ),
        ] {
            expect(&show("", name), 0, &phrases);
        }
    }

    #[test]
    fn every_callback_and_struct_is_known() {
        let all = show("", "").success().stdout;
        let is_of_rust = |class: &Class| {
            matches!(
                class,
                Class::Alias(_) | Class::Integer(_) | Class::Float(_) | Class::Bool | Class::Void
            )
        };
        for (name, _) in TYPE_NAMES.iter().filter(|(_, class)| !is_of_rust(class)) {
            let is_its = |line: &str| line.starts_with(&format!("{name} ")) && line.ends_with('.');
            assert!(all.lines().any(is_its), "{name}");
        }
    }

    #[test]
    fn no_draft_of_a_macro_is_promised() {
        let phrase = "a macro with arguments or an inline function can have no entry";
        expect(&show("", "PyCFunction_GET_CLASS_AND_SELF"), 1, &[phrase]);
    }

    #[test]
    fn an_unknown_name_gets_the_nearest() {
        expect(
            &show("", "pylist_apend"),
            1,
            &["did you mean `PyList_Append`?"],
        );
        expect(
            &show("[functions", "PyList_New"),
            1,
            &["invalid TOML", "symbols.toml:1"],
        );
    }
}
