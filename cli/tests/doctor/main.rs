//! `python-capi list` and `python-capi doctor`.

#[path = "../../../tests/support/mod.rs"]
mod support;

use std::process::Command;

use serde_json::Value;

fn cli(arguments: &[&str]) -> Command {
    let mut command = Command::new(support::built_path(env!("CARGO_BIN_EXE_python-capi")));
    command.args(arguments).env_clear();
    for name in ["SYSTEMROOT", "TEMP"] {
        command.envs(std::env::var_os(name).map(|value| (name, value)));
    }
    // The home folder is known without any variable, and may hold Pythons.
    for name in ["PYENV_ROOT", "UV_PYTHON_INSTALL_DIR"] {
        command.env(name, support::root().join("no such"));
    }
    command
}

fn json(command: &mut Command, code: i32) -> Value {
    let output = support::run(command);
    assert_eq!(output.status.code(), Some(code), "{output}");
    serde_json::from_str(&output.stdout).unwrap_or_else(|error| panic!("{error}: {output}"))
}

#[test]
fn doctor_starts_the_named_python() {
    let python = support::python();
    let report = json(cli(&["doctor", "--json"]).arg(&python.executable), 0);
    let chosen = &report["candidates"][0];
    assert_eq!(chosen["chosen"], true);
    assert_eq!(chosen["executable"].as_str(), python.executable.to_str());
    let flavour = if python.free_threaded { "t" } else { "" };
    assert_eq!(chosen["tag"], format!("cp3{}{flavour}", python.minor));
    let checks = report["checks"].as_array().unwrap();
    let passed = Vec::from_iter(
        checks
            .iter()
            .filter(|it| it["ok"] == true)
            .map(|it| &it["name"]),
    );
    assert_eq!(
        passed,
        [
            "find",
            "start",
            "import ssl",
            "import sqlite3",
            "import ctypes"
        ]
    );
}

mod once {
    use std::fs;

    use super::*;

    #[test]
    fn both_say_why_one_is_passed_over() {
        let removed = support::root().join("removed");
        let cli = |arguments: &[&str]| {
            let mut command = cli(arguments);
            command.env("VIRTUAL_ENV", &removed);
            command
        };
        let path = support::python().executable.parent().unwrap();
        let rows = json(cli(&["list", "--json"]).env("PATH", path), 0);
        assert_eq!(
            rows[0]["problem"],
            format!("\"{}\" does not exist", removed.display())
        );
        assert_eq!(
            (&rows[1]["chosen"], &rows[1]["origin"]),
            (&true.into(), &"PATH".into())
        );

        let table = support::run(cli(&["list"]).env("PATH", path))
            .success()
            .stdout;
        let starred = table.lines().find(|line| line.starts_with('*')).unwrap();
        for column in ["version", "tag", "origin", "executable", "library"] {
            assert!(
                starred.contains(rows[1][column].as_str().unwrap()),
                "{table}"
            );
        }
        let prose = support::run(cli(&["doctor"]).env("PATH", path))
            .success()
            .stdout;
        for part in [
            "rejected",
            "does not exist",
            "remedy: ",
            "because it is the first usable one on PATH",
        ] {
            assert!(prose.contains(part), "{prose}");
        }
    }

    #[test]
    fn both_stop_at_an_active_environment_that_is_unusable() {
        let folder = tempfile::tempdir().unwrap();
        let path = support::python().executable.parent().unwrap();
        for variable in ["VIRTUAL_ENV", "CONDA_PREFIX"] {
            let [rows, report] = ["list", "doctor"].map(|name| {
                let mut command = cli(&[name, "--json"]);
                json(command.env(variable, folder.path()).env("PATH", path), 1)
            });
            assert_eq!(rows, report["candidates"]);
            let rows = rows.as_array().unwrap();
            assert!(rows.len() > 1 && rows.iter().all(|row| row["chosen"] == false));
            let failure = &report["checks"][0];
            assert_eq!(failure["remedy"], rows[0]["remedy"]);
            for part in ["origin", "path", "problem"] {
                let part = rows[0][part].as_str().unwrap();
                assert!(failure["problem"].as_str().unwrap().contains(part));
            }
        }
    }

    #[test]
    fn doctor_names_a_venv_that_is_not_used() {
        let folder = tempfile::tempdir().unwrap();
        let (venv, below) = (folder.path().join(".venv"), folder.path().join("src"));
        for made in [&venv, &below] {
            fs::create_dir(made).unwrap();
        }
        let doctor = |arguments: &[&str]| {
            let mut command = cli(arguments);
            let path = support::python().executable.parent().unwrap();
            command.env("PATH", path).current_dir(&below);
            command
        };
        let report = json(&mut doctor(&["doctor", "--json"]), 0);
        let named = std::path::Path::new(report["unused_venv"].as_str().unwrap());
        assert_eq!(named.canonicalize().unwrap(), venv.canonicalize().unwrap());
        let prose = support::run(&mut doctor(&["doctor"])).success().stdout;
        for part in [".venv is not used", "activate it", "local_venv(true)"] {
            assert!(prose.contains(part), "{prose}");
        }
        // Once it is a candidate, its own row says what became of it.
        for report in [
            json(&mut doctor(&["doctor", "--json", "--local-venv"]), 1),
            json(doctor(&["doctor", "--json"]).env("VIRTUAL_ENV", &venv), 1),
        ] {
            assert_eq!(report["unused_venv"], Value::Null);
        }
    }

    #[test]
    fn both_fail_when_nothing_works() {
        if cfg!(windows) && support::EMULATOR.is_none() {
            return support::skip("the registry may have a Python");
        }
        assert_eq!(json(&mut cli(&["list", "--json"]), 1), Value::Array(vec![]));
        let report = json(&mut cli(&["doctor", "--json"]), 1);
        assert!(
            report["checks"][0]["remedy"]
                .as_str()
                .unwrap()
                .contains("PYTHON_CAPI_PYTHON")
        );
    }

    #[test]
    fn a_choice_that_fails_does_not_fall_through() {
        let path = support::python().executable.parent().unwrap();
        let report = json(
            cli(&["doctor", "--json", "/no/such/python"]).env("PATH", path),
            1,
        );
        let rows = report["candidates"].as_array().unwrap();
        assert!(
            rows.len() > 1 && rows.iter().all(|row| row["chosen"] == false),
            "{report}"
        );
    }

    #[test]
    fn doctor_survives_noise_broken_modules_and_crashes() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("sitecustomize.py"), "print('noise')").unwrap();
        fs::write(
            folder.path().join("ssl.py"),
            "raise ImportError('no libssl')",
        )
        .unwrap();
        fs::write(folder.path().join("sqlite3.py"), "import os; os._exit(9)").unwrap();
        let mut command = cli(&["doctor", "--json"]);
        let report = json(
            command
                .arg(&support::python().executable)
                .env("PYTHONPATH", folder.path()),
            1,
        );
        let text = |index: usize, key: &str| report["checks"][index][key].as_str().unwrap();
        assert_eq!(text(2, "problem"), "ImportError: no libssl");
        assert!(text(2, "remedy").contains("OpenSSL"));
        assert_eq!(text(3, "name"), "import sqlite3");
        assert!(text(3, "problem").contains(": 9)"));
    }
}
