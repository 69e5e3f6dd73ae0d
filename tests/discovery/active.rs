//! An environment that the user has activated is the one that runs, or else an error.

mod once {
    use std::fs;
    use std::path::Path;
    use std::process::Command;

    use python_capi::{ErrorKind, Finder, Library};

    use crate::setup::*;
    use crate::support::{self, python, python_named};

    fn usable_bin() -> &'static Path {
        python().executable.parent().unwrap()
    }

    /// A host with `folder` active, and a usable Python on `PATH`.
    fn activated(variable: &str, folder: &Path) -> Command {
        let mut command = host(PRINT_EXECUTABLE);
        command.env(variable, folder).env("PATH", usable_bin());
        command
    }

    #[track_caller]
    fn assert_goes_on_to_path(command: &mut Command) {
        assert_eq!(printed(command), text(&usable_bin().join(COMMAND)));
    }

    /// Makes an environment whose base Python has been removed.
    fn without_base(folder: &Path) {
        let gone = folder.join("gone");
        let executable = venv(python(), folder);
        let record = format!("home = {}\n", gone.display());
        write(&folder.join("pyvenv.cfg"), record);
        if cfg!(unix) {
            fs::remove_file(&executable).unwrap();
            link(&executable, &gone.join("python"));
        }
    }

    #[test]
    fn a_broken_one_is_named_with_its_reason() {
        let (broken, empty) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        without_base(broken.path());
        for variable in ["VIRTUAL_ENV", "CONDA_PREFIX"] {
            for (folder, reason) in [(&broken, "leads to no file"), (&empty, "holds no")] {
                let mut command = activated(variable, folder.path());
                let named = [text(folder.path()), variable, reason];
                let message = error(command.env("CONDA_DEFAULT_ENV", "etl"));
                assert_contains(&message, &named);
                assert_contains(&message, &["NotFound", "remedy: ", "deactivate"]);
                assert_contains(&error(command.env(CHOICE, version_of(python()))), &named);
                let chosen = printed(command.env(CHOICE, &python().executable));
                assert_eq!(chosen, text(&python().executable));
            }
        }
    }

    #[test]
    fn so_is_one_outside_the_programs_limits_unless_another_version_is_chosen() {
        let [Some(old), Some(new)] = ["3.9", "3.12"].map(python_named) else {
            return;
        };
        let venv = prefix_of(&old.executable);
        let child = bare().env("VIRTUAL_ENV", venv);
        let child = child.env("PATH", new.executable.parent().unwrap()).run(|| {
            let finder = Finder::new().min_version(3, 10);
            assert!(finder.candidates().iter().all(|it| !it.is_chosen()));
            let message = finder.find().unwrap_err().to_string();
            assert_contains(&message, &[text(venv), "3.10 or later is needed"]);

            let finder = finder.python("3.12");
            assert!(finder.candidates()[1].is_chosen());
            assert_eq!(finder.find().unwrap().version(), (3, 12));
        });
        child.map(support::Output::success);
    }

    #[test]
    fn so_is_a_local_venv_that_the_program_asked_for() {
        let folder = tempfile::tempdir().unwrap();
        without_base(&folder.path().join(".venv"));
        let child = bare().env("PATH", usable_bin());
        let child = child.current_dir(folder.path()).run(|| {
            let finder = Finder::new().local_venv(true);
            assert!(finder.candidates().iter().all(|it| !it.is_chosen()));
            let message = finder.find().unwrap_err().to_string();
            assert_contains(&message, &[".venv", "leads to no file"]);
            Library::find().unwrap();
        });
        child.map(support::Output::success);
    }

    #[test]
    fn so_is_one_that_was_not_made_from_the_library_in_the_process() {
        let [Some(loaded), Some(active)] = ["3.9", "3.12"].map(python_named) else {
            return;
        };
        let venv = prefix_of(&active.executable);
        let child = bare().env("VIRTUAL_ENV", venv).run(|| {
            let _kept = open_privately(&loaded);
            assert!(Finder::new().candidates().iter().all(|it| !it.is_chosen()));
            let error = Library::find().unwrap_err();
            assert_eq!(error.kind(), ErrorKind::AlreadyLoaded);
            assert_contains(&error.to_string(), &[text(venv), "VIRTUAL_ENV"]);
            Finder::new().python(&loaded.executable).find().unwrap();
        });
        child.map(support::Output::success);
    }

    #[test]
    fn a_folder_that_is_gone_is_skipped() {
        for variable in ["VIRTUAL_ENV", "CONDA_PREFIX"] {
            assert_goes_on_to_path(&mut activated(variable, &support::root().join("no such")));
        }
    }

    #[test]
    fn condas_base_is_skipped() {
        let folder = tempfile::tempdir().unwrap();
        without_base(folder.path());
        let conda = || activated("CONDA_PREFIX", folder.path());
        assert_goes_on_to_path(conda().env("CONDA_DEFAULT_ENV", "base"));
        fs::create_dir(folder.path().join("condabin")).unwrap();
        assert_goes_on_to_path(&mut conda());
        // Any environment may have conda installed in it.
        error(conda().env("CONDA_DEFAULT_ENV", "tools"));
        error(activated("VIRTUAL_ENV", folder.path()).env("CONDA_DEFAULT_ENV", "base"));
    }

    #[test]
    fn a_conda_environment_of_other_tools_is_skipped() {
        let folder = tempfile::tempdir().unwrap();
        write(&folder.path().join("conda-meta/history"), "");
        let mut command = activated("CONDA_PREFIX", folder.path());
        assert_goes_on_to_path(command.env("CONDA_DEFAULT_ENV", "rust"));
        without_base(folder.path());
        assert_contains(&error(&mut command), &["leads to no file"]);
    }
}
