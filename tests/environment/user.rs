//! A user's machine, and a program that prepares an environment on it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs, process, thread};

use python_capi::{Environment, Python, Result};
use tempfile::TempDir;

use crate::setup::*;
use crate::support::{self, python};

#[derive(Clone, Copy, PartialEq)]
pub enum Installer {
    Uv,
    Pip,
}

/// A home folder, with settings that keep both installers to a folder of wheels.
pub struct User(TempDir);

impl User {
    /// One who has no uv, for the tests that install nothing.
    pub fn plain() -> Option<Self> {
        if support::EMULATOR == Some("wine") && python().minor >= 13 {
            support::skip("from 3.13 `venv` uses a function that Wine lacks");
            return None;
        }
        let folder = tempfile::Builder::new().prefix("my home é").tempdir();
        let user = Self(folder.unwrap());
        write(&user.at("uv.toml"), "no-index = true\n");
        write(&user.at("pip.conf"), "");
        Some(user)
    }

    /// One who has `installer`, and the wheels `alpha` 1 and 2, and `beta`, which needs `alpha<2`.
    pub fn with(installer: Installer) -> Option<Self> {
        if installer == Installer::Pip && support::EMULATOR == Some("qemu") {
            support::skip("pip takes minutes under qemu");
            return None;
        }
        let user = Self::plain()?;
        if installer == Installer::Uv {
            link(&user.at("bin/uv"), &support::tool("uv")?);
        }
        fs::create_dir(user.at("wheels")).unwrap();
        let script = support::root().join("tests/environment/make_wheels.py");
        support::run(python().command().arg(script).arg(user.at("wheels"))).success();
        Some(user)
    }

    pub fn at(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Runs `program` as this user, who has chosen the interpreter under test.
    pub fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(essential()).current_dir(&self.0);
        for (variable, name) in [
            ("HOME", ""),
            ("USERPROFILE", ""),
            ("TEMP", ""),
            ("LOCALAPPDATA", ".cache"),
            ("PATH", "bin"),
            ("UV_CONFIG_FILE", "uv.toml"),
            ("UV_FIND_LINKS", "wheels"),
            ("PIP_CONFIG_FILE", "pip.conf"),
        ] {
            command.env(variable, self.at(name));
        }
        // pip splits this one at spaces.
        let wheels = text(&self.at("wheels"))
            .replace('\\', "/")
            .replace(' ', "%20");
        let wheels = format!("file:///{}", wheels.trim_start_matches('/'));
        command
            .env("PIP_FIND_LINKS", wheels)
            .env("PIP_NO_INDEX", "1");
        command.envs([("UV_OFFLINE", "1"), ("UV_PYTHON_DOWNLOADS", "never")]);
        // In the C locale, 3.7 misreads the `é` in its own path.
        command.env("LANG", "C.UTF-8");
        command.env(CHOICE, &python().executable);
        command
    }

    /// A [`program`] that takes `steps`, each of which is a word and its argument.
    pub fn program(&self, steps: &[(&str, &str)]) -> Command {
        let mut command = self.command(&env::current_exe().unwrap());
        command.args(["--exact", "user::program", "--ignored", "--nocapture"]);
        command.env("STEPS", serde_json::to_string(steps).unwrap());
        command
    }

    /// How many environments the cache holds, finished or not.
    pub fn environments(&self) -> usize {
        let children = |folder: PathBuf| {
            let entries = fs::read_dir(folder).into_iter().flatten();
            entries.map(|it| it.unwrap().path())
        };
        let slots = children(self.at(".cache/python-capi/environments"));
        slots.flat_map(children).filter(|it| it.is_dir()).count()
    }
}

/// What a [`program`] that succeeded has printed.
pub struct Prepared {
    pub executable: PathBuf,
    pub was_made: bool,
    /// Always false outside Linux.
    pub ran_a_process: bool,
    pub output: String,
}

/// What a program printed that ended with `code`. On a busy machine pip needs more than the usual time limit.
#[track_caller]
pub fn ended_with(code: i32, command: &mut Command) -> String {
    let output = support::run_within(command, Duration::from_secs(280));
    assert_eq!(output.status.code(), Some(code), "{output}");
    output.stdout
}

#[track_caller]
pub fn prepared(command: &mut Command) -> Prepared {
    let output = ended_with(0, command);
    let (_, rest) = output.split_once("executable: ").unwrap();
    Prepared {
        executable: rest.lines().next().unwrap().into(),
        was_made: output.contains("progress: Making"),
        ran_a_process: output.contains("ran a process"),
        output,
    }
}

/// The status after an error, which is the one that `setup::error` expects.
pub const FAILED: i32 = 3;
/// The status with which the step `exit at` ends the program.
pub const INTERRUPTED: i32 = 9;

#[test]
#[ignore = "the program that `User::program` runs"]
fn program() {
    let Ok(steps) = env::var("STEPS") else {
        return;
    };
    let steps: Vec<(String, String)> = serde_json::from_str(&steps).unwrap();
    if let Err(error) = take(steps) {
        println!("{:?}: {error}", error.kind());
        process::exit(FAILED);
    }
    process::exit(0);
}

fn take(steps: Vec<(String, String)>) -> Result<()> {
    let show = |line: &str| println!("progress: {line}");
    let (mut environment, mut code) = (Environment::new().on_progress(show), None);
    for (word, argument) in steps {
        environment = match word.as_str() {
            "python" => environment.python(argument),
            "require" => environment.require(argument),
            "script" => environment.script(argument),
            "cache" => environment.cache_folder(argument),
            "exit at" => environment.on_progress(move |line| {
                if line.contains(&argument) {
                    process::exit(INTERRUPTED);
                }
            }),
            // Whoever makes it goes on only once another program waits.
            "meet at" => environment.on_progress(move |line| {
                show(line);
                if line.starts_with("Waiting") {
                    fs::write(&argument, "").unwrap();
                }
                while !Path::new(&argument).exists() {
                    thread::sleep(Duration::from_millis(5));
                }
            }),
            "run" => {
                code = Some(argument);
                environment
            }
            _ => panic!("no step {word}"),
        };
    }
    let executable = environment.prepare()?;
    println!("executable: {}", executable.display());
    #[cfg(unix)]
    {
        // SAFETY: zeroes are a valid `rusage`, and it is writable.
        let children = unsafe {
            let mut usage = std::mem::zeroed();
            libc::getrusage(libc::RUSAGE_CHILDREN, &raw mut usage);
            usage
        };
        if children.ru_minflt > 0 {
            println!("ran a process");
        }
    }
    let Some(code) = code else { return Ok(()) };
    Python::builder().python(executable).start()?;
    Python::attach(|py| py.run(&code))
}
