//! The manifest, the compiler and the headers, as users have or lack them.

mod once {
    use std::fs;

    use crate::{Project, expect, support};

    const MANIFEST: &str = "[functions.PyLong_FromLong]\n\n[functions._PyLong_Format]\nsignature = 'fn(*mut PyObject) -> *mut PyObject'\n";

    #[test]
    fn a_file_from_a_windows_editor_gives_the_same_report() {
        let clean = Project::new(MANIFEST).check();
        expect(&clean, 1, &["symbols.toml:3:12", "1 proven"]);
        let saved = Project::new(format!("\u{feff}{}", MANIFEST.replace('\n', "\r\n"))).check();
        assert_eq!(saved.stdout, clean.stdout);
    }

    #[test]
    fn the_manifest_may_be_named_by_path_or_folder() {
        let (elsewhere, project) = (Project::new(""), Project::new("[data.PyExc_ValueError]"));
        for path in [project.path(), &project.path().join("symbols.toml")] {
            expect(
                &support::run(elsewhere.checker().arg(path)),
                0,
                &["1 proven"],
            );
        }
    }

    #[test]
    fn an_unusable_manifest_is_explained() {
        let output = support::run(Project::new("").checker().arg("absent.toml"));
        expect(&output, 2, &["cannot read absent.toml", "--catalog"]);
        expect(
            &Project::new(b"\xff\xfe[\0").check(),
            2,
            &["save the file as UTF-8"],
        );
        expect(
            &Project::new("\n[functions.PyLong_FromLnog]").check(),
            1,
            &["symbols.toml:2:12", "`PyLong_FromLong`?"],
        );
    }

    #[test]
    fn an_unusable_python_is_named() {
        let output = support::run(
            Project::new("")
                .command("check")
                .args(["--python", "/no/such/python"]),
        );
        expect(&output, 2, &["cannot check against /no/such/python"]);
    }

    #[test]
    fn without_the_option_the_programs_python_is_used() {
        let project = Project::new("[functions.PyLong_FromLong]");
        let python = support::python();
        let output = support::run(
            project
                .command("check")
                .env("PYTHON_CAPI_PYTHON", &python.executable),
        );
        expect(
            &output,
            0,
            &[&format!("Python 3.{}.", python.minor), "1 proven"],
        );
    }

    #[cfg(windows)]
    #[test]
    fn cc_may_have_backslashes_and_need_not_be_called_cc() {
        let project = Project::new("[functions.PyLong_FromLong]");
        let Some("wine") = support::EMULATOR else {
            return support::skip("it copies the compiler, and a real one is more than one file");
        };
        let gcc = project.path().join("gcc.exe");
        fs::copy(r"C:\windows\system32\cc.exe", &gcc).unwrap();
        for (name, value) in [
            ("CC", gcc.display().to_string()),
            ("CC", format!("\"{}\" -O1", gcc.display())),
            ("CC", r"C:\windows\system32\cc.exe -O1".to_owned()),
        ] {
            expect(
                &support::run(project.checker().env(name, value)),
                0,
                &["1 proven"],
            );
        }
        fs::write(&gcc, "").unwrap();
        let output = support::run(project.checker().env("PATH", project.path()));
        expect(&output, 2, &["cannot run the C compiler `gcc`"]);
    }

    #[cfg(unix)]
    #[test]
    fn cc_is_a_path_or_a_command_with_arguments() {
        use std::os::unix::fs::PermissionsExt;
        let project = Project::new("[functions.PyLong_FromLong]");
        let wrapper = project.path().join("my cc");
        fs::write(
            &wrapper,
            format!(
                "#!/bin/sh\necho \"$1\" >> calls\nexec {} \"$@\"\n",
                support::cc().get_program().display()
            ),
        )
        .unwrap();
        fs::set_permissions(&wrapper, fs::Permissions::from_mode(0o755)).unwrap();
        for cc in [
            wrapper.as_os_str(),
            "sh './my cc' -flto -Werror".as_ref(),
            "".as_ref(),
        ] {
            expect(
                &support::run(project.checker().env("CC", cc)),
                0,
                &["1 proven"],
            );
        }
        let calls = fs::read_to_string(project.path().join("calls")).unwrap();
        assert!(
            calls.starts_with("-I\n") && calls.contains("-flto\n"),
            "{calls}"
        );
    }

    #[test]
    fn a_missing_or_useless_compiler_never_passes() {
        let project = Project::new("[functions.PyLong_FromLong]");
        let (libc, silent) = match cfg!(windows) {
            true => ("MinGW-w64's", "cmd /c rem"),
            false => ("apt install libc6-dev", "true"),
        };
        for (cc, phrases) in [
            ("no-such-cc", &["`no-such-cc`: ", "\ninstall GCC "][..]),
            ("cc -nostdinc", &[libc]),
            (
                silent,
                &["` cannot compile the headers", "it compiles no C at all"],
            ),
            ("'cc", &["check its quotes"]),
        ] {
            expect(&support::run(project.checker().env("CC", cc)), 2, phrases);
        }
    }

    /// Checks with a Python whose `sysconfig` says that its headers are in `folder`.
    fn check_with_headers_in(folder: &std::path::Path) -> support::Output {
        let project = Project::new("[functions.PyLong_FromLong]");
        let code = "import os, sysconfig\nprint('noise')\n\
                    sysconfig.get_path = sysconfig.get_config_var = lambda name: os.environ['HEADERS']\n";
        fs::write(project.path().join("sitecustomize.py"), code).unwrap();
        support::run(
            project
                .checker()
                .env("PYTHONPATH", project.path())
                .env("HEADERS", folder),
        )
    }

    #[test]
    fn missing_or_foreign_headers_are_explained() {
        let folder = tempfile::tempdir().unwrap();
        let package = match cfg!(target_os = "linux") {
            true => format!("apt install libpython3.{}-d", support::python().minor),
            false => "use a full install".to_owned(),
        };
        expect(
            &check_with_headers_in(folder.path()),
            2,
            &["has no headers", &package],
        );
        fs::write(
            folder.path().join("Python.h"),
            "#define PY_MINOR_VERSION 6\n",
        )
        .unwrap();
        expect(
            &check_with_headers_in(folder.path()),
            2,
            &["these headers are not those of Python 3."],
        );
    }
}
