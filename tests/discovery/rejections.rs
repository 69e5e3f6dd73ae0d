//! Pythons that cannot be used, and what is said of them.

mod once {
    use std::fs;

    use python_capi::{Finder, Library};

    use crate::setup::*;
    use crate::support::{self, python, python_named};

    #[test]
    #[cfg(unix)] // These are shell scripts and links.
    fn each_is_skipped_with_its_reason() {
        let (Some(two), Some(old)) = (support::unusable("2.7"), support::unusable("3.6")) else {
            return;
        };
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| folder.path().join(name).join("python3");
        link(&at("two"), &two);
        link(&at("old"), &old);
        link(&at("gone"), "/no/such/python".as_ref());
        script(&at("two-shim"), &format!("exec '{}' \"$@\"", two.display()));
        script(
            &at("broken"),
            "echo 'pyenv: python3: command not found' >&2; exit 127",
        );
        script(&at("endless"), "exec /usr/bin/yes");
        script(
            &at("pypy-shim"),
            r"printf '\0python-capi\0pypy\0%s\0\0/x\0/\0\0\0end\0' 3.10.1",
        );
        script(&folder.path().join("pypy3.10"), "exit 1");
        link(&at("pypy"), &folder.path().join("pypy3.10"));
        let cases = [
            ("two", "it is Python 2.7, which is too old"),
            ("old", "it is Python 3.6, which is too old"),
            ("gone", "leads to no file"),
            ("two-shim", "it is Python 2, which is too old"),
            ("broken", "127): pyenv: python3: command not found"),
            ("endless", "did not answer"),
            ("pypy-shim", "it is PyPy"),
            ("pypy", "it is PyPy"),
        ];
        let mut folders = Vec::from_iter(cases.map(|(name, _)| folder.path().join(name)));
        let message = error(host("").env("PATH", path_of(&folders)));
        for (name, reason) in cases {
            let line = message.lines().find(|line| line.contains(text(&at(name))));
            assert_contains(
                line.unwrap_or_else(|| panic!("no {name} in {message}")),
                &[reason],
            );
        }
        folders.push(python().executable.with_file_name(""));
        let chosen = printed(host(PRINT_EXECUTABLE).env("PATH", path_of(&folders)));
        assert_eq!(chosen, text(&python().executable.with_file_name("python3")));
    }

    #[test]
    fn one_that_hangs_is_skipped() {
        let folder = tempfile::tempdir().unwrap();
        shim(folder.path(), None);
        let path = path_of([folder.path(), python().executable.parent().unwrap()]);
        let output = outcome(host("print('ran')").env("PATH", path).env(TIMEOUT, "1"), 0);
        assert_eq!(output.stdout, "ran");
        assert_contains(&output.stderr, &["did not answer within 1s"]);
    }

    #[test]
    fn a_time_limit_that_is_no_number_is_named() {
        let folder = tempfile::tempdir().unwrap();
        shim(folder.path(), Some(&python().base));
        for value in ["soon", "0", "-1", "99999999999999999999"] {
            let message = error(
                host("")
                    .env(CHOICE, folder.path().join(COMMAND))
                    .env(TIMEOUT, value),
            );
            assert_contains(&message, &[&format!("{TIMEOUT} is \"{value}\"")]);
        }
    }

    #[test]
    fn the_remedy_names_the_programs_limits() {
        let child = bare().run(|| {
            let finder = || Finder::new().min_version(3, 90);
            for (finder, needed) in [
                (finder(), "CPython 3.90 or later"),
                (finder().python("/no/such"), "CPython 3.90 or later"),
                (finder().max_version(3, 92), "CPython 3.90 to 3.92"),
                (finder().max_version(3, 90), "CPython 3.90"),
                (
                    finder().free_threaded(true),
                    "free-threaded CPython 3.90 or later",
                ),
                (
                    finder().max_version(3, 92).python(&python().base),
                    "CPython 3.90 to 3.92",
                ),
            ] {
                let message = finder.find().unwrap_err().to_string();
                assert_contains(message.split_once("remedy: ").unwrap().1, &[needed]);
                for candidate in finder.candidates() {
                    assert_contains(candidate.remedy().unwrap(), &[needed]);
                }
            }
        });
        child.map(support::Output::success);
    }

    #[test]
    fn with_none_the_program_still_starts() {
        if cfg!(windows) && support::EMULATOR.is_none() {
            return support::skip("the registry may have a Python");
        }
        assert_contains(
            &error(&mut host("")),
            &["no usable Python", "PATH has no python3", CHOICE],
        );
    }

    #[test]
    fn files_that_are_no_python() {
        let folder = tempfile::tempdir().unwrap();
        let library = fs::read(&python().library).unwrap();
        let mut foreign = library[..4096].to_vec();
        mark_as_x86(&mut foreign);
        let mut cases = vec![
            ("libpython3.so", &library[..100_000], "cannot be loaded"),
            ("libempty.so", &[], "cannot be loaded"),
            ("libpython3.a", b"!<arch>", "static library"),
            ("notes.txt", b"hello", "cannot be run"),
        ];
        if !cfg!(target_arch = "x86") {
            cases.push((
                "foreign.dll",
                &foreign,
                "is built for x86, and this program for ",
            ));
        }
        for (name, content, reason) in cases {
            write(&folder.path().join(name), content);
            assert_contains(
                &error(host("").env(CHOICE, folder.path().join(name))),
                &[name, reason],
            );
        }
        assert_contains(
            &error(host("").env(CHOICE, folder.path())),
            &[&format!("holds no {BIN}")],
        );
    }

    #[test]
    fn a_library_of_another_version_is_closed() {
        let Some(real) = python_named("3.12") else {
            return;
        };
        let child = bare().run(|| {
            let folder = tempfile::tempdir().unwrap();
            let (executable, library) = installation(&real, folder.path(), 11);
            link(&library, &real.library);
            let message = Finder::new()
                .python(executable)
                .find()
                .unwrap_err()
                .to_string();
            assert_contains(
                &message,
                &["executable is Python 3.11", "another build: 3.12"],
            );
            assert!(mapped_libraries().is_empty());
        });
        child.map(support::Output::success);
    }

    /// On Linux, closing one of these would crash the thread as it ends. Windows does close it.
    #[test]
    fn a_rejected_new_library_harms_nothing() {
        let [Some(new), Some(old)] = ["3.14t", "3.12"].map(python_named) else {
            return;
        };
        let child = support::fresh().env(CHOICE, &old.executable).run(|| {
            let finder = Finder::new().python(&new.library).max_version(3, 12);
            assert!(
                std::thread::spawn(move || finder.find())
                    .join()
                    .unwrap()
                    .is_err()
            );
            assert_eq!(Library::find().unwrap().version(), (3, 12));
            python_capi::Python::attach(|py| py.run("import ssl")).unwrap();
        });
        child.map(support::Output::success);
    }
}
