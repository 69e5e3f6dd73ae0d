//! Entries that some Python lacks: what `check --strict` and `add --python` make of them.

mod once {
    use crate::{Project, expect, support};

    /// From 3.12, and beyond any fallback.
    const WATCH: &str = "[functions.PyDict_Watch]\n";
    const ABSENT: &str = "[functions.absent]\nsignature = 'fn()'\nunsafe = 'None.'\n";

    #[test]
    fn what_cannot_work_is_named_and_fails_a_strict_check() {
        let project = Project::new(format!(
            "{WATCH}[functions.holds]\nsymbol = 'PyObject_IsTrue'\nsignature = 'fn(o: *mut PyObject) -> c_int'\n\
             args.o.value = {{ data = 'PyExc_BaseExceptionGroup' }}\nsafe = true\n\
             [constants.CO_GENERATOR]\ntype = 'c_int'\nvalue = {{ '3.7' = 32, '3.9' = 32 }}\n"
        ));
        let Some(output) = project.run_on("check --strict", &["3.8"]) else {
            return;
        };
        let phrases = [
            "error: `PyDict_Watch` cannot work on Python 3.8.",
            ": it is for 3.12 and later\n --> symbols.toml:1:12",
            "or set `python` to the oldest version",
            "`PyExc_BaseExceptionGroup`, which it passes, is for 3.11 and later",
            "error: `CO_GENERATOR` cannot work on Python 3.8.",
            "help: add `optional = true` and handle the error, or list this build too",
            "0 wrong, 2 for other builds; 3 cannot work here\n",
        ];
        expect(&output, 1, &phrases);
        let output = project.run_on("check", &["3.8"]).unwrap();
        expect(&output, 0, &["warning: `PyDict_Watch` cannot work"]);
    }

    #[test]
    fn a_manifest_can_allow_for_it() {
        let allowed = format!(
            "{WATCH}optional = true\n{ABSENT}fallback = 'crate::absent'\n\
             [functions.new]\nsignature = 'fn()'\nsince = '3.9'\n[functions.old]\nsignature = 'fn()'\nuntil = '3.8'\n\
             [functions.PyDict_Unwatch]\nfallback = 'crate::unwatch'\n"
        );
        for (manifest, phrases) in [
            (
                allowed,
                &[
                    "warning: Python 3.8.",
                    "does not export `absent`",
                    "0 wrong, 5 for other builds\n",
                ][..],
            ),
            (
                format!("python = '3.12'\n{WATCH}{ABSENT}"),
                &["0 wrong, 2 for other builds\n"],
            ),
        ] {
            let Some(output) = Project::new(manifest).run_on("check --strict", &["3.8"]) else {
                return;
            };
            expect(&output, 0, phrases);
        }
    }

    #[test]
    fn add_takes_the_catalogs_entry_for_each_python() {
        let project = Project::new("");
        let Some(output) = project.run_on("add _PyLong_AsByteArray", &["3.8"]) else {
            return;
        };
        expect(&output, 0, &["as _PyLong_AsByteArray_3_7, for Python 3.8"]);
        assert_eq!(project.text(), "[functions._PyLong_AsByteArray_3_7]\n");
        expect(
            &project.run_on("add _PyLong_AsByteArray", &["3.8"]).unwrap(),
            0,
            &["already there"],
        );
        let refusal = "it is for 3.12 and later, so it cannot work on Python 3.8";
        expect(
            &project.run_on("add PyDict_Watch", &["3.8"]).unwrap(),
            1,
            &[refusal],
        );

        let (project, pythons) = (Project::new(""), ["3.8", "3.13"]);
        let Some(output) = project.run_on("add _PyLong_AsByteArray PyList_New", &pythons) else {
            return;
        };
        expect(&output, 0, &["_PyLong_AsByteArray: optional, since"]);
        assert_eq!(
            project.text(),
            "[functions._PyLong_AsByteArray_3_7]\noptional = true\n\n\
             [functions._PyLong_AsByteArray]\noptional = true\n\n[functions.PyList_New]\n"
        );
        expect(&project.run_on("check --strict", &pythons).unwrap(), 0, &[]);
    }

    #[test]
    fn add_keeps_to_the_manifests_python() {
        let project = Project::new("python = '3.9'\r\n");
        let output = project.run_on("add PyDict_Watch PyList_New", &[]).unwrap();
        expect(&output, 0, &["PyDict_Watch: optional, since"]);
        assert_eq!(
            project.text().replace("\r\n", "\n"),
            format!("python = '3.9'\n\n{WATCH}optional = true\n\n[functions.PyList_New]\n")
        );
    }

    #[test]
    fn show_says_who_gets_a_fallback() {
        let project = Project::new(format!("{WATCH}fallback = 'crate::watch'"));
        let output = support::run(project.command("show").arg("PyDict_Watch"));
        expect(
            &output,
            0,
            &["Fallback   `crate::watch`, on Python 3.7 to 3.11\n"],
        );
    }
}
