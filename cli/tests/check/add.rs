//! `python-capi add`, for exported functions and variables.

use std::fs;

use python_capi::__private::CATALOG;
use python_capi_manifest::Catalog;

use crate::{Project, expect, support};

impl Project {
    pub fn text(&self) -> String {
        fs::read_to_string(self.path().join("symbols.toml")).unwrap()
    }

    /// Runs a command with the interpreters of these names, if they are installed.
    pub fn run_on(&self, line: &str, pythons: &[&str]) -> Option<support::Output> {
        let mut words = line.split(' ');
        let mut command = self.command(words.next().unwrap());
        command.args(words);
        for name in pythons {
            command
                .arg("--python")
                .arg(support::python_named(name)?.executable);
        }
        Some(support::run(&mut command))
    }

    /// Runs `add` with the interpreter under test.
    pub fn add(&self, arguments: &str) -> support::Output {
        let mut command = self.command("add");
        command
            .args(arguments.split(' '))
            .arg("--python")
            .arg(&support::python().executable);
        support::run(&mut command)
    }
}

#[test]
#[cfg_attr(windows, ignore = "the catalog's extent is measured on Linux")]
fn the_catalog_lacks_nothing_that_is_exported_and_declared() {
    let project = Project::new("");
    expect(&project.add("--missing"), 0, &[]);
    assert_eq!(project.text(), "");
}

mod once {
    use super::*;

    #[test]
    fn a_name_in_the_catalog_gets_an_empty_entry_and_needs_no_python() {
        let project = Project::new("");
        fs::remove_file(project.path().join("symbols.toml")).unwrap();
        let mut command = project.command("add");
        command
            .args(["PyList_New", "PyExc_KeyError", "PyList_New"])
            .env("PYTHON_CAPI_PYTHON", "/no/such/python");
        expect(
            &support::run(&mut command),
            0,
            &["PyList_New: added from the catalog"],
        );
        assert_eq!(
            project.text(),
            "#:schema ./symbols.schema.json\n\n[functions.PyList_New]\n\n[data.PyExc_KeyError]\n"
        );
    }

    #[test]
    fn any_other_is_drafted_from_the_headers() {
        let project = Project::new("");
        let output = project.add("_PyLong_Format _Py_ctype_tolower");
        expect(
            &output,
            0,
            &[
                "_PyLong_Format: drafted from Python 3.",
                "`safe` or `unsafe`",
            ],
        );
        assert_eq!(
            project.text(),
            "[functions._PyLong_Format]\nsignature = \"fn(obj: *mut PyObject, base: c_int) -> *mut PyObject\"\n\n\
             [data._Py_ctype_tolower]\ntype = \"[c_uchar; 0]\"\n"
        );
        expect(
            &support::run(project.checker().arg("--strict")),
            0,
            &["2 proven"],
        );
    }

    #[test]
    fn each_run_of_versions_gets_an_entry() {
        let (project, pythons) = (Project::new(""), ["3.14", "3.8", "3.13", "3.14t"]);
        let line = "add _PyLong_NumBits _PyDict_Contains _Py_DecRefShared _Py_FatalErrorFunc";
        let Some(output) = project.run_on(line, &pythons) else {
            return;
        };
        expect(
            &output,
            0,
            &["as _PyLong_NumBits_3_8, _PyLong_NumBits, since it has changed"],
        );
        let text = project.text();
        for part in [
            "-> size_t\"\nsymbol = \"_PyLong_NumBits\"\nuntil = \"3.14\"\n",
            "-> i64\"\nsince = \"3.14\"\n",
            "hash: Py_hash_t) -> c_int\"\nuntil = \"3.9\"\n",
            "-> !\"\nsince = \"3.13\"\n",
        ] {
            assert!(text.contains(part), "no {part:?} in {text}");
        }
        expect(&project.run_on("check --strict", &pythons).unwrap(), 0, &[]);
    }

    #[test]
    fn what_the_user_wrote_stays_byte_for_byte() {
        let before = "\u{feff}# Mine.\r\n[functions.gcd] # kept\r\nsymbol   = '_PyLong_GCD'\r\nsignature = 'fn()'\r\n# No line end";
        let project = Project::new(before);
        let output = project.add("_PyLong_GCD gcd PyList_New");
        expect(
            &output,
            0,
            &["_PyLong_GCD: already there", "gcd: already there"],
        );
        let after = format!("{before}\r\n\r\n[functions.PyList_New]\r\n");
        assert_eq!(project.text(), after);
        expect(&project.add("PyList_New"), 0, &["already there"]);
        assert_eq!(project.text(), after);
    }

    #[test]
    fn after_any_failure_the_file_is_untouched() {
        for (before, arguments, status, phrase) in [
            (
                "# Mine.\n",
                "PyList_New PyList_Apend",
                1,
                "did you mean `PyList_Append`?",
            ),
            (
                "# Mine.\n",
                "PyList_New PyTuple_GET_SIZE",
                1,
                "cannot add `PyTuple_GET_SIZE`",
            ),
            ("# Mine.\n", "PyList_New a]\n[b", 1, "is not a C name"),
            (
                "# Mine.\n",
                "PyList_New --python /no/such/python",
                2,
                "/no/such/python",
            ),
            ("[functions\n", "PyList_New", 1, "invalid TOML"),
            (
                "functions = {}\n",
                "PyList_New",
                1,
                "write each entry under",
            ),
        ] {
            let project = Project::new(before);
            expect(
                &project.add(arguments),
                status,
                &[phrase, "nothing was added"],
            );
            assert_eq!(project.text(), before);
        }
    }

    #[test]
    fn a_catalog_is_given_what_it_lacks() {
        let shortened =
            CATALOG.replace(Catalog::new(CATALOG).section("PyLong_IsZero").unwrap(), "");
        let project = Project::new(&shortened);
        let Some(output) = project.run_on("add --missing", &["3.13", "3.14"]) else {
            return;
        };
        expect(&output, 0, &[]);
        assert_eq!(
            project.text().strip_prefix(&shortened),
            Some(
                "\n[functions.PyLong_IsZero]\nsignature = \"fn(obj: *mut PyObject) -> c_int\"\nsince = \"3.14\"\n"
            )
        );
    }
}
