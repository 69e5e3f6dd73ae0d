//! The Python that an environment is made from.

mod once {
    use crate::setup::*;
    use crate::support::python_named;
    use crate::user::{User, prepared};

    const PRINT_MINOR: (&str, &str) = ("run", "import sys; print('minor', sys.version_info[1])");

    #[test]
    fn it_meets_the_program_every_script_and_the_user() {
        let (Some(user), Some(old), Some(new)) =
            (User::plain(), python_named("3.9"), python_named("3.12"))
        else {
            return;
        };
        write(
            &user.at("new.py"),
            "# /// script\n# requires-python = '>=3.10'\n# ///\n",
        );
        let steps = [("python", "<3.13"), ("script", "new.py"), PRINT_MINOR];
        let mut command = user.program(&steps);
        command.env("VIRTUAL_ENV", prefix_of(&old.executable));
        command.env("PATH", new.executable.parent().unwrap());
        assert_contains(&prepared(command.env_remove(CHOICE)).output, &["minor 12"]);

        // The environment that is ready does not hide the user's choice.
        let message = error(command.env(CHOICE, &old.executable));
        assert_contains(
            &message,
            &[
                "NotFound",
                CHOICE,
                "it is Python 3.9",
                "CPython 3.10 to 3.12",
            ],
        );
        let steps = [("python", text(&old.executable)), PRINT_MINOR];
        assert_contains(&prepared(&mut user.program(&steps)).output, &["minor 9"]);
    }

    /// These need links and shell scripts.
    #[cfg(unix)]
    mod unix {
        use std::fs::{self, File};
        use std::time::SystemTime;

        use super::*;
        use crate::support::python;
        use crate::user::Installer;

        #[test]
        fn one_that_cannot_be_loaded_is_passed_over_and_a_shim_is_run_only_once() {
            let (Some(user), Some(real)) = (User::plain(), python_named("3.12")) else {
                return;
            };
            // Its executable runs, and could make a venv.
            let (unloadable, library) = installation(&real, &user.at("foreign"), real.minor);
            let mut header = fs::read(&real.library).unwrap();
            header.truncate(4096);
            mark_as_x86(&mut header);
            write(&library, header);
            link(&user.at("first/python3"), &unloadable);
            shim(&user.at("second"), Some(&python().base));
            let mut command = user.program(&[PRINT_MINOR]);
            command.env_remove(CHOICE);
            command.env("PATH", path_of([user.at("first"), user.at("second")]));
            let expected = format!("minor {}", python().minor);
            assert_contains(&prepared(&mut command).output, &[&expected]);
            assert!(user.at("second/used").exists() && !prepared(&mut command).ran_a_process);
        }

        #[test]
        fn an_update_keeps_the_environment_and_a_removal_has_it_made_again() {
            let (Some(user), Some(real)) = (User::plain(), python_named("3.12")) else {
                return;
            };
            let (executable, library) = installation(&real, &user.at("own"), real.minor);
            fs::copy(&real.library, &library).unwrap();
            let mut command = user.program(&[PRINT_MINOR]);
            link(&user.at("bin/python3"), &executable);
            let first = prepared(command.env_remove(CHOICE));

            let library = File::open(library).unwrap();
            library.set_modified(SystemTime::UNIX_EPOCH).unwrap();
            let updated = prepared(&mut command);
            assert!(updated.ran_a_process && updated.executable == first.executable);
            assert!(!prepared(&mut command).ran_a_process);

            fs::remove_dir_all(user.at("own")).unwrap();
            link(&user.at("bin/python"), &real.base);
            assert!(prepared(&mut command).was_made);
            assert!(!prepared(&mut command).ran_a_process);
        }

        #[test]
        fn uv_is_asked_for_one_if_none_will_do() {
            let (Some(user), Some(real)) = (User::with(Installer::Uv), python_named("3.12")) else {
                return;
            };
            let mut command = user.program(&[("python", ">=3.12,<3.13"), PRINT_MINOR]);
            command.env_remove(CHOICE);
            command.env("UV_PYTHON_INSTALL_DIR", user.at("fetched"));
            let expected = [
                "NotFound",
                "CPython 3.12",
                "uv could not fetch one",
                "No interpreter found",
            ];
            assert_contains(&error(&mut command), &expected);

            // This one stands in for the download.
            let uv = fs::read_link(user.at("bin/uv")).unwrap();
            fs::remove_file(user.at("bin/uv")).unwrap();
            fs::create_dir_all(user.at("fetched")).unwrap();
            let body = format!(
                "case \"$*\" in\n\
                 *'--managed-python --python cpython>=3.7,>=3.12.0,<3.13.0 '*)\n\
                 exec /bin/ln -s '{}' \"$UV_PYTHON_INSTALL_DIR/cpython-3.12\";;\n\
                 *) exec '{}' \"$@\";;\nesac",
                base_prefix(&real).display(),
                uv.display()
            );
            script(&user.at("bin/uv"), &body);
            assert_contains(&prepared(&mut command).output, &["minor 12"]);
        }
    }
}
