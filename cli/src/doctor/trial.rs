//! Starts Python in another process, where it may print, crash or hang without spoiling the report.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::Duration;
use std::{env, fs, io};

use python_capi::{Finder, Python};
use serde::{Deserialize, Serialize};
use wait_timeout::ChildExt;

python_capi::allow_static_python!();

const TIME_LIMIT: Duration = Duration::from_secs(60);

/// Each module, and the system library that it is built on.
const MODULES: [(&str, &str); 3] = [
    ("ssl", "OpenSSL"),
    ("sqlite3", "SQLite"),
    ("ctypes", "libffi"),
];

/// What decides which copy of a system library is loaded.
const SEARCH: &str = if cfg!(windows) {
    "PATH and the DLLs beside the program"
} else if cfg!(target_os = "macos") {
    "DYLD_LIBRARY_PATH and DYLD_INSERT_LIBRARIES"
} else {
    "LD_LIBRARY_PATH and LD_PRELOAD"
};

#[derive(Default, Serialize, Deserialize)]
pub struct Trial {
    /// That of the library that was opened.
    pub executable: Option<String>,
    pub checks: Vec<Check>,
}

#[derive(Serialize, Deserialize)]
pub struct Check {
    pub name: String,
    pub ok: bool,
    pub problem: Option<String>,
    pub remedy: Option<String>,
}

pub fn supervise(python: Option<&OsStr>, local_venv: bool) -> Trial {
    let (mut trial, ending) = spawn(python, local_venv)
        .unwrap_or_else(|error| (Trial::default(), format!("cannot run the trial: {error}")));
    if trial.checks.is_empty() {
        trial.begin("find");
    }
    for check in trial
        .checks
        .iter_mut()
        .filter(|check| !check.ok && check.problem.is_none())
    {
        check.problem = Some(ending.clone());
        check.remedy = Some("try the same with Python's executable; check its sitecustomize and .pth files, or reinstall it".to_owned());
    }
    trial
}

/// Gives what the process recorded, and how it ended.
fn spawn(python: Option<&OsStr>, local_venv: bool) -> io::Result<(Trial, String)> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("trial.json");
    let mut command = Command::new(env::current_exe()?);
    command
        .args(["doctor", "--trial"])
        .arg(&file)
        .args(local_venv.then_some("--local-venv"));
    let mut child = command
        .arg("--")
        .args(python)
        .stdin(Stdio::null())
        .stdout(io::stderr())
        .spawn()?;
    let ending = match child.wait_timeout(TIME_LIMIT)? {
        Some(status) => format!("the process ended ({status})"),
        None => {
            child.kill()?;
            child.wait()?;
            format!("it did not finish within {TIME_LIMIT:?}")
        }
    };
    let recorded = fs::read(file)
        .ok()
        .and_then(|json| serde_json::from_slice(&json).ok());
    Ok((recorded.unwrap_or_default(), ending))
}

pub fn perform(finder: &Finder, file: &Path) -> ExitCode {
    let mut trial = Trial::default();
    let remedy = "choose another Python with PYTHON_CAPI_PYTHON";
    let library = trial.attempt(file, "find", remedy, || finder.find());
    trial.executable = library
        .as_ref()
        .and_then(|it| Some(it.executable()?.display().to_string()));
    let is_static = library.as_ref().is_some_and(|it| {
        let executable = it.executable().and_then(|file| file.canonicalize().ok());
        executable.as_deref() == Some(it.path())
    });
    if is_static {
        eprintln!(
            "note: this Python has no shared library, so only a program with allow_static_python!() can use it"
        );
    }
    let remedy = "mend what the message names, or choose another Python with PYTHON_CAPI_PYTHON";
    if library
        .and_then(|_| trial.attempt(file, "start", remedy, || Python::attach(|_| Ok(()))))
        .is_some()
    {
        for (module, needs) in MODULES {
            let remedy = format!(
                "install {needs}, or rebuild Python with its headers; if Python's executable can import \
                 {module}, another copy of {needs} is loaded first, so check {SEARCH}"
            );
            let import = || Python::attach(|py| py.import(module).map(drop));
            trial.attempt(file, &format!("import {module}"), &remedy, import);
        }
    }
    ExitCode::SUCCESS
}

impl Trial {
    fn begin(&mut self, name: &str) {
        self.checks.push(Check {
            name: name.to_owned(),
            ok: false,
            problem: None,
            remedy: None,
        });
    }

    /// Records the check before it runs too, so that a crash is laid at its door.
    fn attempt<T>(
        &mut self,
        file: &Path,
        name: &str,
        remedy: &str,
        step: impl FnOnce() -> python_capi::Result<T>,
    ) -> Option<T> {
        self.begin(name);
        self.save(file);
        let result = step();
        let check = self.checks.last_mut()?;
        check.ok = result.is_ok();
        if let Err(error) = &result {
            let message = error.to_string();
            let (problem, remedy) = message
                .split_once("\nremedy: ")
                .unwrap_or((&message, remedy));
            (check.problem, check.remedy) = (Some(problem.to_owned()), Some(remedy.to_owned()));
        }
        self.save(file);
        result.ok()
    }

    fn save(&self, file: &Path) {
        if let Err(error) = fs::write(file, crate::list::json(self)) {
            eprintln!("cannot write {}: {error}", file.display());
        }
    }
}
