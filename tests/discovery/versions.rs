//! Choosing by version: ranges, `.python-version`, and the folders of pyenv and uv.

mod once {
    use std::path::Path;

    use python_capi::{Finder, Library};

    use crate::setup::*;
    use crate::support::{self, Interpreter, python, python_named};

    const PRINT_MINOR: &str = "import sys; print(sys.version_info[1])";

    fn path_with(pythons: &[&Interpreter]) -> std::ffi::OsString {
        path_of(pythons.iter().map(|it| it.executable.parent().unwrap()))
    }

    #[test]
    #[cfg(unix)] // An installation is put there with a link.
    fn pyenvs_and_uvs_folders_come_last_with_the_newest_first() {
        let [Some(old), Some(new)] = ["3.9", "3.12"].map(python_named) else {
            return;
        };
        let home = tempfile::tempdir().unwrap();
        for (name, python) in [
            (".pyenv/versions/anaconda3-2023.09", &old),
            (".local/share/uv/python/cpython-3.12.1-linux-gnu", &new),
        ] {
            link(&home.path().join(name), base_prefix(python));
        }
        let mut command = host(PRINT_MINOR);
        for variable in MANAGERS {
            command.env_remove(variable);
        }
        assert_eq!(printed(command.env("HOME", home.path())), "12");
        assert_eq!(printed(command.env(CHOICE, "<3.10")), "9");
        command.env_remove(CHOICE).env("PATH", path_with(&[&old]));
        assert_eq!(printed(&mut command), "9");
    }

    #[test]
    fn a_limit_reaches_uvs_folder() {
        let [Some(old), Some(new)] = ["3.9", "3.12"].map(python_named) else {
            return;
        };
        let child = bare().env("PATH", path_with(&[&old]));
        let folder = base_prefix(&new).parent().unwrap();
        let child = child.env("UV_PYTHON_INSTALL_DIR", folder).run(|| {
            let finder = Finder::new().min_version(3, 12).max_version(3, 12);
            let library = finder.find().unwrap();
            assert_eq!(library.version(), (3, 12));
            assert_eq!(library.origin().to_string(), "installed");
        });
        child.map(support::Output::success);
    }

    #[test]
    fn a_choice_may_be_a_range() {
        let [Some(old), Some(new), Some(threaded)] = ["3.9", "3.12", "3.14t"].map(python_named)
        else {
            return;
        };
        let mut command = host(PRINT_MINOR);
        command.env("PATH", path_with(&[&old, &new, &threaded]));
        for (choice, minor) in [
            ("3", "9"),
            (">=3.10,<3.14", "12"),
            (" >= 3.10 , != 3.12.* ", "14"),
            ("~=3.10", "12"),
            (">3.9.200", "12"),
            ("3t", "14"),
        ] {
            assert_eq!(printed(command.env(CHOICE, choice)), minor, "{choice}");
        }
        for (choice, expected) in [
            (">=3.10,<3.12", "CPython 3.10 to 3.11"),
            (">=3.12.200,<3.13", "Python >=3.12.200,<3.13 is needed"),
            ("4", "Python 4 is needed"),
            (">=3.x", "such as >=3.10,<3.14"),
            ("=>3.10", "such as >=3.10,<3.14"),
            ("^3.10", "such as >=3.10,<3.14"),
        ] {
            assert_contains(&error(command.env(CHOICE, choice)), &[choice, expected]);
        }
    }

    #[test]
    fn a_range_means_what_it_does_to_pip() {
        const JUDGE: &str = "
import ensurepip, pathlib, sys
sys.path.insert(0, str(next(pathlib.Path(ensurepip.__file__).parent.glob('_bundled/pip-*.whl'))))
from pip._vendor.packaging.specifiers import SpecifierSet
for text in sys.argv[2:]:
    print(SpecifierSet(text).contains(sys.argv[1]))";
        let Some(python) = python_named("3.12") else {
            return;
        };
        let child = bare().env(CHOICE, &python.executable).run(|| {
            let version = Library::find().unwrap().version();
            let mut ranges = Vec::new();
            for operand in [
                "3",
                "4",
                "3.11",
                "3.12",
                "3.13",
                "3.12.99",
                &version.to_string(),
            ] {
                let operators = ["==", "!=", "<", "<=", ">", ">="];
                ranges.extend(operators.map(|it| format!("{it}{operand}")));
                ranges.extend(operators.map(|it| format!(">=3.7, {it} {operand}rc1")));
                ranges.extend(["==", "!="].map(|it| format!("{it}{operand}.*")));
                ranges.extend(operand.contains('.').then(|| format!("~={operand}")));
            }
            let mut judge = python.command();
            let verdicts = printed(
                judge
                    .args(["-c", JUDGE, &version.to_string()])
                    .args(&ranges),
            );
            assert_eq!(verdicts.lines().count(), ranges.len());
            for (range, verdict) in ranges.iter().zip(verdicts.lines()) {
                let fits = Finder::new().python(range).find().is_ok();
                assert_eq!(fits, verdict == "True", "{version} and {range}");
            }
        });
        child.map(support::Output::success);
    }

    /// The tag and the origin of what is chosen in `folder`, or else the error.
    fn chosen_in(folder: &Path) -> String {
        std::env::set_current_dir(folder).unwrap();
        let finder = Finder::new().local_venv(true);
        match finder.candidates().iter().find(|it| it.is_chosen()) {
            Some(chosen) => format!("{} {}", chosen.tag().unwrap(), chosen.origin()),
            None => finder.find().unwrap_err().to_string(),
        }
    }

    #[test]
    fn a_version_file_chooses_unless_an_environment_is_active() {
        let [Some(old), Some(new)] = ["3.9", "3.12"].map(python_named) else {
            return;
        };
        let child = bare().env("PATH", path_with(&[&old, &new])).run(|| {
            let folder = tempfile::tempdir().unwrap();
            let (file, below) = (
                folder.path().join(".python-version"),
                folder.path().join("src"),
            );
            std::fs::create_dir(&below).unwrap();
            for (content, expected) in [
                ("\u{feff}# ours\r\n3.12\r\n3.9\r\n", "cp312 .python-version"),
                (text(&new.executable), "cp312 .python-version"),
                ("system\n", "cp39 PATH"),
                ("3.99\n", "Python 3.99 is needed"),
                ("pypy@3.10\n", "\"pypy@3.10\" in "),
            ] {
                write(&file, content);
                assert_contains(&chosen_in(&below), &[expected]);
            }
            let by_default = Finder::new().candidates();
            assert!(by_default[0].is_chosen());
            let by_program = Finder::new().local_venv(true).python("3.9").candidates();
            assert!(by_program[0].is_chosen());

            write(&file, "3.12");
            venv(&old, &folder.path().join(".venv"));
            assert_eq!(chosen_in(&below), "cp39 .venv");
            std::env::set_current_dir(support::root()).unwrap();
        });
        child.map(support::Output::success);
    }

    #[test]
    fn a_version_file_may_name_an_environment_of_pyenv() {
        let folder = tempfile::tempdir().unwrap();
        let executable = venv(python(), &folder.path().join("versions").join("etl"));
        write(&folder.path().join(".python-version"), "etl\n");
        let child = bare().env("PYENV_ROOT", folder.path());
        let child = child.current_dir(folder.path()).run(|| {
            let library = Finder::new().local_venv(true).find().unwrap();
            println!("{}", library.executable().unwrap().display());
        });
        if let Some(output) = child {
            assert_contains(&output.success().stdout, &[text(&executable)]);
        }
    }
}
