//! `check` and `add`, for tables in capsules.

use std::fs;

use crate::{Project, expect, support};

const NUMPY: &str = "[tables.numpy]
capsule = 'numpy.core._multiarray_umath._ARRAY_API'
header = 'numpy/arrayobject.h'
version = { index = 211 }
";

mod once {
    use super::*;

    #[test]
    fn the_numpy_example_is_proven_on_numpy_1_and_2() {
        let project = Project::new(include_str!("../../../examples/numpy_api/symbols.toml"));
        let Some(output) = project.run_on("check --strict", &["3.7", "3.14t"]) else {
            return;
        };
        expect(
            &output,
            0,
            &[
                "26 proven, 0 unproven, 0 wrong, 1 for other builds",
                "27 proven",
            ],
        );
    }

    #[test]
    fn the_tour_is_proven() {
        let project = Project::new(include_str!("../../../examples/manifest_tour/symbols.toml"));
        expect(
            &support::run(project.checker().arg("--strict")),
            0,
            &["6 proven"],
        );
    }

    #[test]
    fn an_entry_is_held_to_its_macro() {
        let project = Project::new(format!(
            "{NUMPY}abi = {{ index = 2, accepts = [1] }}
[functions]
PyArray_Size = {{ table = 'numpy', index = 58, signature = 'fn(*mut PyObject) -> isize' }}
PyArray_Arange = {{ table = 'numpy', index = 186, signature = 'fn(f64, f64, f32, c_int) -> *mut PyObject' }}
PyArray_Type = {{ table = 'numpy', index = 2, signature = 'fn()' }}
PyArray_Nothing = {{ table = 'numpy', index = 59, signature = 'fn()' }}
PyDataMem_GetHandler = {{ table = 'numpy', index = 305, signature = 'fn() -> *mut PyObject' }}
[data]
PyArrayDescr_Type = {{ table = 'numpy', index = 3, type = '*mut PyTypeObject' }}"
        ));
        let Some(output) = project.run_on("check", &["3.12"]) else {
            return;
        };
        let phrases = [
            "the index is 58 here, but 59 in C",
            "parameter 3 is `f32` here, but `double` in C",
            "it is a variable, and belongs under `[data]`",
            "has no macro `PyArray_Nothing`",
            "it needs `since_version = 0xf`",
            "the type is `*mut PyTypeObject` here, but `PyTypeObject` in C",
            "`abi` names entry 2 of `numpy`",
            "0 proven, 0 unproven, 7 wrong",
        ];
        expect(&output, 1, &phrases);
    }

    #[test]
    fn an_entry_is_held_to_its_struct() {
        let date = "signature = 'fn(c_int, c_int, c_int, *mut PyTypeObject) -> *mut PyObject'";
        let project = Project::new(format!(
            "tables.mine = {{ capsule = 'datetime.datetime_CAPI', header = 'datetime.h' }}
tables.blind.capsule = 'a.b'
[functions]
right = {{ table = 'mine', index = 6, {date} }}
PyDate_FromDate = {{ table = 'mine', index = 7, {date} }}
neighbour = {{ table = 'mine', index = 9, {date} }}
beyond = {{ table = 'datetime', index = 15, {date} }}
unseen = {{ table = 'blind', index = 0, {date} }}
[data]
TimeType = {{ table = 'mine', index = 1, type = 'PyTypeObject' }}"
        ));
        let phrases = [
            "the index is 7 here, but 6 in C",
            "it has 4 parameters here, but 5 parameters in C",
            "has no pointer at the index 15",
            "unproven, as its table has no `header`: unseen",
            "the index is 1 here, but 2 in C",
            "1 proven, 1 unproven, 4 wrong",
        ];
        expect(&project.check(), 1, &phrases);
    }

    #[test]
    fn another_librarys_header_is_found_through_include() {
        let project = Project::new("[tables.spam]\ncapsule = 'spam._C_API'\nheader = 'spam.h'\n");
        fs::create_dir(project.path().join("headers")).unwrap();
        let header = "#define Spam_System_NUM 3\n#define Spam_System_PROTO (const char *command)\nstatic void **Spam_API;\n\
                      #define Spam_System (*(int (*)Spam_System_PROTO) Spam_API[Spam_System_NUM])\n";
        fs::write(project.path().join("headers/spam.h"), header).unwrap();
        expect(
            &project.add("--table spam Spam_System"),
            2,
            &["cannot find spam.h; give its folder with `--include`"],
        );
        expect(
            &project.add("--table eggs Spam_System"),
            1,
            &["there is no table `eggs`"],
        );
        expect(
            &project.add("--table spam Spam_System --include headers"),
            0,
            &[],
        );
        let entry =
            "signature = \"fn(command: *const c_char) -> c_int\"\ntable = \"spam\"\nindex = 3\n";
        assert!(project.text().ends_with(entry), "{}", project.text());
        expect(&project.check(), 2, &["cannot find spam.h"]);
        expect(
            &support::run(project.checker().args(["--include", "headers"])),
            0,
            &["1 proven"],
        );
    }

    #[test]
    fn numpys_ufuncs_are_drafted_from_two_headers() {
        let project = Project::new(
            "[tables.ufunc]\ncapsule = 'numpy.core._multiarray_umath._UFUNC_API'\n\
             header = ['numpy/arrayobject.h', 'numpy/ufuncobject.h']\n",
        );
        let line = "add --table ufunc PyUFunc_FromFuncAndData PyUFunc_AddPromoter";
        let Some(output) = project.run_on(line, &["3.7", "3.14"]) else {
            return;
        };
        expect(&output, 0, &[]);
        let text = project.text();
        for part in [
            "[functions.PyUFunc_FromFuncAndData]\nsignature = 'fn(arg1: *mut Option<",
            "table = \"ufunc\"\nindex = 1\n\n",
            "index = 44\nsince = \"3.13\"\n",
        ] {
            assert!(text.contains(part), "no {part:?} in {text}");
        }
        let output = project
            .run_on("add --table ufunc PyArray_Size", &["3.14"])
            .unwrap();
        expect(&output, 1, &["it is in another table's array"]);

        project.write(
            "symbols.toml",
            &text
                .replace("since = \"3.13\"", "")
                .replace("*mut Option", "Option"),
        );
        let output = project.run_on("check", &["3.14"]).unwrap();
        expect(
            &output,
            1,
            &[
                "it needs `since = \"3.13\"`",
                "but `PyUFuncGenericFunction *` in C",
                "0 proven, 0 unproven, 2 wrong",
            ],
        );
    }

    #[test]
    fn an_index_may_differ_by_build() {
        let project = Project::new("[tables.spam]\ncapsule = 'spam._C_API'\nheader = 'spam.h'\n");
        let header = "typedef struct {\n#if PY_MINOR_VERSION > 8\nvoid *added;\n#endif\nint (*fry)(void); } Spam;\n";
        project.write("spam.h", header);
        let pythons = ["3.8", "3.14t"];
        let Some(output) = project.run_on("add --include . --table spam fry", &pythons) else {
            return;
        };
        expect(&output, 0, &[]);
        let text = project.text();
        assert!(
            text.ends_with("index = { \"3.8\" = 0, \"3.14t\" = 1 }\n"),
            "{text}"
        );

        project.write("symbols.toml", &text.replace("= 1 }", "= 0 }"));
        let Some(output) = project.run_on("check --strict --include .", &["3.14t", "3.14"]) else {
            return;
        };
        expect(
            &output,
            1,
            &[
                "the index is 0 here, but 1 in C",
                "`fry` cannot work on Python 3.14.",
            ],
        );
    }

    #[test]
    fn a_struct_that_c_fills_in_is_unproven() {
        let project = Project::new("[tables.spam]\ncapsule = 'spam._C_API'\nheader = 'spam.h'\n");
        project.write("spam.h", "struct size { int x, y; };\ntypedef struct { void (*measure)(struct size *size); } Spam;\n");
        expect(
            &project.add("--include . --table spam measure"),
            0,
            &["with `out = \"value\"` returns it"],
        );
        let text = project.text().replace("c_void", "crate::Size")
            + "args.size.out = 'value'\nsafe = true\n";
        project.write("symbols.toml", &text);
        let output = support::run(project.checker().args(["--include", "."]));
        expect(
            &output,
            0,
            &["unproven, as C cannot see the Rust type `crate::Size`: measure"],
        );
    }

    #[test]
    fn add_drafts_from_numpy_1_and_2() {
        let project = Project::new(NUMPY);
        let line = "add --table numpy PyArray_Type PyArray_DescrFromType PyArray_Pack PyArray_ScalarFromObject NPY_DOUBLE";
        let Some(output) = project.run_on(line, &["3.8", "3.12"]) else {
            return;
        };
        expect(&output, 0, &[]);
        let text = project.text();
        for part in [
            "[data.PyArray_Type]\ntype = \"PyTypeObject\"\ntable = \"numpy\"\nindex = 2\n\n",
            "\"fn(arg1: c_int) -> *mut PyObject\"\ntable = \"numpy\"\nindex = 45\n\n",
            "index = 65\nsince_version = 0x12\n\n",
            "index = 65\nuntil_version = 0x11\n\n",
            "[constants.NPY_DOUBLE]\ntype = \"c_int\"\nvalue = 12\n",
        ] {
            assert!(text.contains(part), "no {part:?} in {text}");
        }
    }
}
