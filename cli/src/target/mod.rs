//! The interpreter to check against. A process can load only one, so a child loads each.

mod cython;

use std::collections::HashSet;
use std::ffi::{CString, OsStr};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fmt};

use python_capi::__private::Exports;
use python_capi::{Library, Object, Python};
use python_capi_manifest::{Availability, Only, Table};
use serde::{Deserialize, Serialize};
use wait_timeout::ChildExt;

use crate::Result;
pub use cython::Module;

const TIME_LIMIT: Duration = Duration::from_secs(30);
/// Importing a package as large as pandas can take far longer than starting.
const TIME_LIMIT_WITH_IMPORTS: Duration = Duration::from_secs(120);
const QUESTION: &str = "question.json";
const ANSWER: &str = "target.json";

/// What the child is to look for.
#[derive(Deserialize, Serialize)]
pub struct Question {
    pub symbols: Vec<String>,
    pub wants_numpy: bool,
    /// The `cython` key of each table to import.
    pub cython: Vec<Vec<String>>,
}

/// What a check needs to know of an interpreter.
#[derive(Deserialize, Serialize)]
pub struct Target {
    version: String,
    pub minor: u8,
    pub free_threaded: bool,
    debug: bool,
    /// Where its headers may be, best first.
    include: Vec<PathBuf>,
    /// The folder of numpy's headers, if that was asked for and numpy is installed.
    pub numpy_headers: Option<PathBuf>,
    /// Those of the manifest's symbols that its library has.
    exports: HashSet<String>,
    /// What came of importing each of the question's Cython tables.
    modules: Vec<(Vec<String>, Result<Module>)>,
    /// `sys.path`, where Cython's declarations are installed.
    pub search_path: Vec<PathBuf>,
}

impl Target {
    /// Has a child find `python` as a program would, and answer the question.
    pub fn ask(python: Option<&OsStr>, question: &Question) -> Result<Self> {
        let name = python.map_or("Python".into(), OsStr::to_string_lossy);
        if name.is_empty() {
            return Err("`--python` is empty; name an executable or a version".to_owned());
        }
        Self::ask_child(python, question)
            .map_err(|error| format!("cannot check against {name}: {error}"))
    }

    fn ask_child(
        python: Option<&OsStr>,
        question: &Question,
    ) -> std::result::Result<Self, Box<dyn std::error::Error>> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join(QUESTION), serde_json::to_vec(question)?)?;
        let errors = folder.path().join("errors");
        let mut child = Command::new(env::current_exe()?)
            .args(["check", "--answer-in"])
            .arg(folder.path())
            .envs(python.map(|python| ("PYTHON_CAPI_PYTHON", python)))
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(File::create(&errors)?)
            .spawn()?;
        let (limit, suspects) = match question.cython.is_empty() {
            true => (TIME_LIMIT, ""),
            false => (
                TIME_LIMIT_WITH_IMPORTS,
                ", and at the modules that `cython` names",
            ),
        };
        let Some(status) = child.wait_timeout(limit)? else {
            child.kill()?;
            child.wait()?;
            return Err(format!("it did not start within {limit:?}; look at its `sitecustomize` and `.pth` files{suspects}").into());
        };
        match fs::read(folder.path().join(ANSWER)) {
            Ok(json) => Ok(serde_json::from_slice(&json)?),
            Err(_) => Err(match String::from_utf8_lossy(&fs::read(errors)?).trim() {
                "" => format!("it ended with {status}; try `python-capi doctor`").into(),
                said => said.trim_start_matches("error: ").into(),
            }),
        }
    }

    fn of_this_process(question: Question) -> python_capi::Result<Self> {
        let library = Library::find()?;
        let is_exported = |symbol: &String| {
            CString::new(symbol.as_str()).is_ok_and(|symbol| library.address(&symbol).is_some())
        };
        let exports = question.symbols.into_iter().filter(is_exported);
        Ok(Self {
            version: library.version().to_string(),
            minor: library.version().minor(),
            free_threaded: library.is_free_threaded(),
            debug: library.is_debug(),
            exports: exports.collect(),
            modules: Python::attach(|py| {
                let import = |names: &Vec<String>| (names.clone(), Module::import(py, names));
                Ok(question.cython.iter().map(import).collect())
            })?,
            search_path: Python::attach(|py| {
                let folders: Vec<Object<'_>> = py.import("sys")?.getattr("path")?.extract()?;
                // JSON can carry only UTF-8.
                let texts = folders
                    .iter()
                    .filter_map(|folder| folder.extract::<String>().ok());
                Ok(texts.map(PathBuf::from).collect())
            })?,
            numpy_headers: question
                .wants_numpy
                .then(|| {
                    Python::attach(|py| {
                        py.import("numpy")?
                            .call_method("get_include", ())?
                            .extract()
                    })
                    .ok()
                })
                .flatten(),
            include: Python::attach(|py| {
                let sysconfig = py.import("sysconfig")?;
                // The first follows an install that has moved. Debian once pointed it at /usr/local.
                let installed = sysconfig.call_method("get_path", ("include",))?;
                let built = sysconfig.call_method("get_config_var", ("INCLUDEPY",))?;
                let folders: [Option<PathBuf>; 2] = [installed.extract()?, built.extract()?];
                Ok(folders.into_iter().flatten().collect())
            })?,
        })
    }

    /// The folder of `Python.h`.
    pub fn headers(&self) -> Result<&Path> {
        let mut folders = self.include.iter().map(PathBuf::as_path);
        let found = folders.find(|folder| folder.join("Python.h").is_file());
        found.ok_or_else(|| {
            let folder = self.include.first().cloned().unwrap_or_default();
            let install = match env::consts::OS {
                "windows" | "macos" => {
                    "use a full install, such as python.org's or conda's".to_owned()
                }
                _ => format!(
                    "install them: `apt install libpython3.{minor}-{}` on Debian and Ubuntu, \
                     `dnf install python3.{minor}-devel` on Fedora",
                    if self.debug { "dbg" } else { "dev" },
                    minor = self.minor,
                ),
            };
            let file = folder.join("Python.h");
            format!(
                "{self} has no headers: there is no {}\n{install}",
                file.display()
            )
        })
    }

    /// Its name in a table of builds: `3.14` or `3.14t`.
    pub fn build_name(&self) -> String {
        format!(
            "3.{}{}",
            self.minor,
            if self.free_threaded { "t" } else { "" }
        )
    }

    pub fn exports(&self, symbol: &str) -> bool {
        self.exports.contains(symbol)
    }

    /// The module of a Cython table that was in the question.
    pub fn module(&self, table: &Table) -> Result<&Module> {
        let found = self
            .modules
            .iter()
            .find(|(names, _)| *names == table.cython);
        let (_, module) =
            found.ok_or_else(|| format!("the table `{}` was not imported", table.name))?;
        module
            .as_ref()
            .map_err(|reason| format!("on {self}, {reason}"))
    }

    /// Whether an entry claims to be in this build.
    pub fn is_within(&self, availability: &Availability) -> bool {
        availability.has_version(self.minor) && availability.only.iter().all(|&only| self.is(only))
    }

    pub fn is(&self, kind: Only) -> bool {
        match kind {
            Only::FreeThreaded => self.free_threaded,
            Only::Debug => self.debug,
            Only::Unix => cfg!(unix),
            Only::Windows => cfg!(windows),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let flavour = match (self.free_threaded, self.debug) {
            (false, false) => "",
            (true, false) => " (free-threaded)",
            (false, true) => " (debug)",
            (true, true) => " (free-threaded, debug)",
        };
        write!(f, "Python {}{flavour}", self.version)
    }
}

/// The child's side of [`Target::ask`]. It answers in a file, since Python may print as it starts.
pub fn answer(folder: &Path) -> Result<()> {
    let json = fs::read(folder.join(QUESTION)).map_err(|error| error.to_string())?;
    let question = serde_json::from_slice(&json).map_err(|error| error.to_string())?;
    let target = Target::of_this_process(question).map_err(|error| error.to_string())?;
    let json = serde_json::to_vec(&target).map_err(|error| error.to_string())?;
    fs::write(folder.join(ANSWER), json).map_err(|error| error.to_string())
}
