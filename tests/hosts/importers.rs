//! An extension in a host that it cannot join. A usable Python is always at hand, and must stay unused.

mod once {
    use std::path::Path;
    use std::process::Command;

    use crate::support::{self, python};

    /// Runs `importer.c`, built with `flags`, which opens `libraries` before the extension.
    fn import(flags: &[&str], libraries: &[&Path]) -> support::Output {
        let folder = tempfile::tempdir().unwrap();
        let (program, mut cc) = (folder.path().join("importer"), support::cc());
        cc.arg(support::root().join("tests/hosts/importer.c"));
        cc.args(["-Wall", "-Werror", "-rdynamic", "-ldl", "-o"]);
        support::run(cc.arg(&program).args(flags)).success();
        let mut importer = Command::new(program);
        importer.env("PYTHON_CAPI_PYTHON", &python().executable);
        importer.args(libraries);
        support::run(importer.arg(support::example_library("toolbox"))).success()
    }

    const REFUSAL: &str = "this extension needs CPython 3.7 or later";

    #[test]
    fn pypy_gets_an_import_error() {
        let output = import(&["-DPYPY"], &[]);
        let lines = Vec::from_iter(output.stdout.lines());
        assert_eq!(lines.last(), Some(&"NULL, no libpython"), "{output}");
        let expected = format!("ImportError: {REFUSAL}");
        assert!(lines[0].starts_with(&expected), "{output}");
        assert_eq!(output.stderr, "");
    }

    #[test]
    fn a_library_that_is_loaded_but_not_running_is_not_the_host() {
        if python().skips_for_want_of_a_library() {
            return;
        }
        let output = import(&["-DPYPY"], &[&python().library]);
        assert!(output.stdout.starts_with("ImportError: "), "{output}");
        let output = import(&[], &[&python().library]);
        assert_eq!(output.stdout, "NULL, with libpython\n");
    }

    #[test]
    fn a_host_with_no_known_way_to_raise_gets_a_message() {
        let output = import(&[], &[]);
        assert_eq!(output.stdout, "NULL, no libpython\n");
        assert!(output.stderr.contains(REFUSAL), "{output}");
    }

    #[test]
    fn a_cpython_that_is_too_old_gets_an_import_error() {
        let Some(old) = support::unusable("3.6") else {
            return;
        };
        let folder = tempfile::tempdir().unwrap();
        support::install_extension(folder.path(), "toolbox");
        let code = "try: import toolbox\nexcept ImportError as error: print(error)";
        let mut command = Command::new(old);
        command.env("PYTHON_CAPI_PYTHON", &python().executable);
        let output = support::run(command.args(["-c", code]).current_dir(folder.path())).success();
        assert!(output.stdout.starts_with(REFUSAL), "{output}");
        assert!(output.stdout.contains("Python 3.6"), "{output}");
    }
}
