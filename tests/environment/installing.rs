//! What is installed, where, and what is said when that fails.

use crate::setup::*;
use crate::support::{self, python};
use crate::user::{FAILED, Installer, User, ended_with, prepared};

const PRINT_VERSION: &str = "import alpha; print('alpha', alpha.VERSION)";

/// The only test that runs on each interpreter. Only the machine's own platform has uv.
#[test]
fn it_is_made_once_and_then_found_without_a_process() {
    let (user, requirement) = match support::EMULATOR {
        None if cfg!(target_env = "gnu") => (User::with(Installer::Uv), Some(("require", "alpha"))),
        _ => (User::plain(), None),
    };
    let Some(user) = user else { return };
    let code = format!(
        "import importlib.util, sys
assert sys.prefix != sys.base_prefix and not importlib.util.find_spec('numpy')
assert sys.version_info[1] == {}
{}",
        python().minor,
        requirement.map_or("", |_| "import alpha")
    );
    let steps = Vec::from_iter(requirement.into_iter().chain([("run", &*code)]));
    let first = prepared(&mut user.program(&steps));
    assert!(first.was_made && first.executable.starts_with(user.at(".cache")));
    assert_eq!(first.ran_a_process, cfg!(unix));
    let second = prepared(&mut user.program(&steps));
    assert!(
        !second.was_made && !second.ran_a_process,
        "{}",
        second.output
    );
    assert_eq!(first.executable, second.executable);
}

mod once {
    use std::fs;

    use super::*;

    /// The user has an active venv, `alpha` on `PYTHONPATH`, and settings that name other folders.
    fn installs_into_its_own_environment_alone(
        user: &User,
        base: &support::Interpreter,
        said: &str,
    ) {
        let (active, elsewhere) = (user.at("active"), user.at("elsewhere"));
        let executable = venv(base, &active);
        fs::create_dir_all(site_packages(base, &active)).unwrap();
        let names = ["target", "prefix", "root"];
        let settings = names
            .map(|name| format!("{name} = ../../../../elsewhere\n"))
            .concat();
        write(
            &user.at("pip.conf"),
            format!("[install]\nuser = yes\n{settings}"),
        );
        let metadata = "Metadata-Version: 2.1\nName: alpha\nVersion: 1\n";
        write(&user.at("path/alpha-1.dist-info/METADATA"), metadata);
        write(
            &user.at("venv.py"),
            "raise SystemExit('the working folder was used')",
        );
        let header = "\u{feff}# /// script\r\n# dependencies = ['beta']\r\n# ///\r\n";
        write(&user.at("with.py"), header);
        write(&user.at("without.py"), "import beta\n");
        let mut command = user.program(&[
            ("require", " alpha >= 1 ; python_version >= '3' "),
            ("require", "absent; python_version < '3'"),
            ("script", "with.py"),
            ("script", "without.py"),
            ("run", &format!("import beta; {PRINT_VERSION}")),
        ]);
        command.env_remove(CHOICE).env("VIRTUAL_ENV", &active);
        command
            .env("PIP_PYTHON", &executable)
            .env("UV_PYTHON", &executable);
        command
            .env("PYTHONPATH", user.at("path"))
            .env("UV_SYSTEM_PYTHON", "1");
        assert_contains(&prepared(&mut command).output, &["alpha 1", said]);
        assert_eq!(
            fs::read_dir(site_packages(base, &active)).unwrap().count(),
            0
        );
        assert!(!elsewhere.exists() && !user.at(".local/lib").exists());

        fs::remove_dir_all(user.at("wheels")).unwrap();
        assert!(!prepared(&mut command).ran_a_process);
    }

    #[test]
    fn uv_installs_into_its_own_environment_alone() {
        if let Some(user) = User::with(Installer::Uv) {
            installs_into_its_own_environment_alone(&user, python(), "progress:  + beta==1");
        }
    }

    #[test]
    fn so_does_pip() {
        if let Some(user) = User::with(Installer::Pip) {
            installs_into_its_own_environment_alone(&user, python(), "progress: Successfully");
        }
    }

    #[test]
    #[cfg(unix)] // The shim is a shell script.
    fn so_does_the_oldest_pip_where_uv_is_a_shim_that_leads_nowhere() {
        let (Some(user), Some(old)) = (User::with(Installer::Pip), support::python_named("3.7"))
        else {
            return;
        };
        script(
            &user.at("bin/uv"),
            "echo 'pyenv: uv: command not found' >&2; exit 127",
        );
        installs_into_its_own_environment_alone(&user, &old, "progress: Successfully");
    }

    #[test]
    fn a_target_in_uvs_settings_is_refused() {
        let Some(user) = User::with(Installer::Uv) else {
            return;
        };
        for name in ["target", "prefix"] {
            let elsewhere = user.at("elsewhere");
            let settings = format!("no-index = true\npip.{name} = '{}'\n", elsewhere.display());
            write(&user.at("uv.toml"), settings);
            let message = error(&mut user.program(&[("require", "alpha")]));
            assert_contains(&message, &[&format!("remedy: remove `{name}`")]);
            assert!(!elsewhere.exists());
        }
    }

    /// Split at its space, this would be two requirements that can be met.
    fn a_failure_has_the_installers_message(installer: Installer, expected: &str) {
        let Some(user) = User::with(installer) else {
            return;
        };
        let output = ended_with(FAILED, &mut user.program(&[("require", "alpha beta")]));
        let (_, message) = output.split_once("Environment: ").unwrap();
        assert_contains(message, &["cannot install alpha beta", expected]);
        // Windows may not have let go of a program that has just ended.
        assert!(user.environments() == 0 || cfg!(windows));
    }

    #[test]
    fn a_failure_has_uvs_message() {
        a_failure_has_the_installers_message(Installer::Uv, "Failed to parse");
    }

    #[test]
    fn a_failure_has_pips_message() {
        a_failure_has_the_installers_message(Installer::Pip, "Invalid requirement");
    }

    #[test]
    fn what_is_no_requirement_is_refused_before_anything_is_made() {
        let Some(user) = User::plain() else { return };
        write(
            &user.at("option.py"),
            "\n# /// script\n# dependencies = ['-e .']\n# ///",
        );
        write(&user.at("wide.py"), b"\xff\xfe#\0");
        for (step, expected) in [
            (("require", " --no-deps"), "\"--no-deps\" is an option"),
            (("require", ""), "is not one requirement"),
            (("require", "alpha\n--no-deps"), "is not one requirement"),
            (
                ("script", "option.py"),
                "option.py, line 3: the requirement \"-e .\"",
            ),
            (("script", "wide.py"), "not text in UTF-8"),
            (("script", "absent.py"), "cannot read absent.py"),
        ] {
            assert_contains(
                &error(&mut user.program(&[step])),
                &["Environment: ", expected],
            );
        }
        assert!(!user.at(".cache").exists());
    }

    #[test]
    #[cfg(unix)] // The installation is made of links.
    fn debian_without_its_venv_package_gets_that_remedy() {
        let (Some(user), Some(debian)) = (User::plain(), support::python_named("debian")) else {
            return;
        };
        let (executable, library) = installation(&debian, &user.at("usr"), debian.minor);
        if debian.library != debian.base {
            link(&library, &debian.library);
        }
        let standard = user.at(&format!("usr/lib/python3.{}", debian.minor));
        let whole = fs::read_link(&standard).unwrap();
        fs::remove_file(&standard).unwrap();
        for entry in fs::read_dir(whole).unwrap().map(Result::unwrap) {
            if entry.file_name() != "ensurepip" {
                link(&standard.join(entry.file_name()), &entry.path());
            }
        }
        let message = error(
            user.program(&[("require", "alpha")])
                .env(CHOICE, &executable),
        );
        let remedy = format!("remedy: install python3.{}-venv", debian.minor);
        assert_contains(&message, &["No module named ensurepip", &remedy]);
        // With nothing to install, pip is not needed.
        prepared(user.program(&[("run", "")]).env(CHOICE, &executable));
    }
}
