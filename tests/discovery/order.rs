//! Which Python is chosen.

mod once {
    use std::env::consts::EXE_SUFFIX;

    use python_capi::{ErrorKind, Finder, Origin, Python};

    use crate::setup::*;
    use crate::support::{self, python, python_named};

    #[test]
    fn each_source_comes_before_the_next() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| folder.path().join(name);
        let names = ["chosen", "active", "conda", "on-path"];
        let [chosen, active, conda, _] = names.map(|name| venv(python(), &at(name)));
        let (mut command, bin) = (host(PRINT_EXECUTABLE), at("on-path").join(BIN));
        command
            .env(CHOICE, at("chosen"))
            .env("VIRTUAL_ENV", at("active"))
            .env("CONDA_PREFIX", at("conda"));
        command.env("PATH", &bin);
        for (expected, variable) in [
            (chosen, CHOICE),
            (active, "VIRTUAL_ENV"),
            (conda, "CONDA_PREFIX"),
        ] {
            assert_eq!(printed(&mut command), text(&expected));
            command.env(variable, "");
        }
        let numbered = format!("python{}", version_of(python()));
        let mut names = ["python3", "python", &numbered];
        if cfg!(windows) {
            names.swap(0, 1);
        }
        let files = names.map(|name| bin.join(format!("{name}{EXE_SUFFIX}")));
        let target = if cfg!(windows) {
            &python().executable
        } else {
            &python().base
        };
        std::fs::remove_dir_all(&bin).unwrap();
        link(&bin.join(format!("python3.1{EXE_SUFFIX}")), target);
        files.iter().for_each(|file| link(file, target));
        for file in files {
            assert_eq!(printed(&mut command), text(&file));
            std::fs::remove_file(file).unwrap();
        }
    }

    #[test]
    fn a_failing_choice_is_an_error_and_another_source_is_logged() {
        let bin = python().executable.parent().unwrap();
        let missing = support::root().join("no such");
        let message = error(host("").env(CHOICE, &missing).env("PATH", bin));
        assert_contains(
            &message,
            &[
                "NotFound",
                CHOICE,
                &format!("\"{}\" does not exist", missing.display()),
            ],
        );
        let output = outcome(
            host(PRINT_EXECUTABLE)
                .env("VIRTUAL_ENV", &missing)
                .env("PATH", bin),
            0,
        );
        assert_eq!(output.stdout, text(&bin.join(COMMAND)));
        assert_contains(
            &output.stderr,
            &[&format!("skipped {} (VIRTUAL_ENV)", missing.display())],
        );
    }

    #[test]
    fn a_version_picks_among_all() {
        let all = support::pythons();
        let path = path_of(all.iter().map(|python| python.executable.parent().unwrap()));
        let code = "import sys; print(sys.version_info[1], 'free-threading' in sys.version)";
        for python in all.iter().filter(|python| python.name.starts_with('3')) {
            let expected = format!(
                "{} {}",
                python.minor,
                if python.free_threaded {
                    "True"
                } else {
                    "False"
                }
            );
            assert_eq!(
                printed(host(code).env(CHOICE, &python.name).env("PATH", &path)),
                expected
            );
        }
        assert_contains(
            &error(host("").env(CHOICE, "3.99").env("PATH", &path)),
            &["Python 3.99 is needed"],
        );
    }

    #[test]
    fn a_version_reaches_version_managers_and_tells_micro_versions_apart() {
        let Some(python) = python_named("3.12") else {
            return;
        };
        let home = tempfile::tempdir().unwrap();
        let (variable, root) = if cfg!(windows) {
            (
                "UV_PYTHON_INSTALL_DIR",
                base_prefix(&python).parent().unwrap(),
            )
        } else {
            link(
                &home.path().join(".pyenv/versions/3.12"),
                base_prefix(&python),
            );
            ("HOME", home.path())
        };
        let mut command = host("import sys; print('%d.%d.%d' % sys.version_info[:3])");
        command.env_remove("PYENV_ROOT");
        let version = printed(command.env(variable, root).env(CHOICE, " 3.12\r"));
        assert_eq!(printed(command.env(CHOICE, &version)), version);
        let message = error(command.env(CHOICE, "3.12.200"));
        assert_contains(&message, &[&version, "3.12.200 is needed"]);
    }

    #[test]
    fn the_working_folder_is_searched_only_on_request() {
        let folder = tempfile::tempdir().unwrap();
        venv(python(), &folder.path().join(".venv"));
        let below = folder.path().join("src");
        shim(&below, Some(&python().base));
        let path = path_of([".", "", &format!("../.venv/{BIN}")]);
        let child = bare().env("PATH", path).current_dir(&below).run(|| {
            let found = Finder::new().candidates();
            assert!(
                found.iter().all(|it| it.origin() == Origin::Registry),
                "{found:?}"
            );
            assert!(Finder::new().python(COMMAND).find().is_err());
            assert_eq!(
                Finder::new().local_venv(true).find().unwrap().origin(),
                Origin::LocalVenv
            );
        });
        child.map(support::Output::success);
        assert!(!below.join("used").exists());
    }

    #[test]
    fn limits_choose_and_listing_commits_to_nothing() {
        let names = match support::EMULATOR {
            None => ["3.8", "3.14", "3.14t"],
            Some(_) => ["3.9", "3.12", "3.14t"],
        };
        let [Some(old), Some(new), Some(threaded)] = names.map(python_named) else {
            return;
        };
        let path =
            path_of([&old, &new, &threaded].map(|python| python.executable.parent().unwrap()));
        let child = bare().env("PATH", path).run(|| {
            let tags = Vec::from_iter(
                Finder::new()
                    .candidates()
                    .iter()
                    .map(|it| it.tag().unwrap()),
            );
            assert_eq!(
                tags,
                names.map(|name| format!("cp{}", name.replace('.', "")))
            );
            let chosen = |finder: Finder| finder.candidates().iter().position(|it| it.is_chosen());
            assert_eq!(chosen(Finder::new().min_version(3, 10)), Some(1));
            assert_eq!(
                chosen(Finder::new().min_version(3, 10).max_version(3, 11)),
                None
            );
            let finder = Finder::new().max_version(3, 14).free_threaded(true);
            Python::builder().finder(finder).start().unwrap();
            assert_eq!(
                mapped_libraries(),
                [threaded.library.canonicalize().unwrap()]
            );
            assert_eq!(Finder::new().candidates()[0].tag().unwrap(), "cp314t");
        });
        child.map(support::Output::success);
    }

    #[test]
    fn the_program_comes_first_and_a_second_python_is_refused() {
        let child = support::fresh().env(CHOICE, "/no/such").run(|| {
            let library = Finder::new().python(&python().executable).find().unwrap();
            assert_eq!(library.origin(), Origin::Program);
            assert!(
                Finder::new()
                    .python(prefix_of(&python().executable))
                    .find()
                    .is_ok()
            );
            let other = support::pythons()
                .into_iter()
                .find(|it| it.minor != python().minor);
            let mut others = vec![
                Finder::new().python("3.99"),
                Finder::new().min_version(3, 99),
            ];
            others.extend(other.map(|other| Finder::new().python(other.executable)));
            let folder = tempfile::tempdir().unwrap();
            others.push(Finder::new().python(venv(python(), folder.path())));
            for finder in others {
                assert_eq!(finder.find().unwrap_err().kind(), ErrorKind::AlreadyLoaded);
            }
        });
        child.map(support::Output::success);
    }
}
