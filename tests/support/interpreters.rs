//! The interpreters and tools that `scripts/test` installed under `target/pythons`.

use std::io::Write;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use serde_json::Value;

use super::{EMULATOR, cc, root, run, skip};

/// A Python that the tests can load.
#[derive(Clone, Debug)]
pub struct Interpreter {
    /// `3.7` to `3.15`, `3.13t`, `3.14t`, `debian` or `debug`.
    pub name: String,
    /// The 12 of 3.12.
    pub minor: u8,
    pub free_threaded: bool,
    pub debug: bool,
    /// The venv's `bin/python`, or `Scripts\python.exe`.
    pub executable: PathBuf,
    /// The executable that the venv was made from, with links resolved.
    pub base: PathBuf,
    /// Its libpython, or `base` if it is static.
    pub library: PathBuf,
    /// It has no shared library, so only a program with `allow_static_python!()` can load it.
    pub is_static: bool,
    packages: Vec<String>,
}

impl Interpreter {
    /// Whether `package` is meant to be in this venv.
    pub fn has(&self, package: &str) -> bool {
        let known = [
            "numpy",
            "pandas",
            "numba",
            "scipy",
            "cffi",
            "pyarrow",
            "polars",
            "duckdb",
            "attrs",
            "pydantic",
            "uvloop",
            "freezegun",
        ];
        assert!(known.contains(&package), "no venv ever has {package}");
        self.packages.iter().any(|name| name == package)
    }

    /// Whether it has no shared library. If so this reports a skip: just return.
    pub fn skips_for_want_of_a_library(&self) -> bool {
        if self.is_static {
            skip("it needs a shared library");
        }
        self.is_static
    }

    /// A command that runs the executable.
    pub fn command(&self) -> Command {
        Command::new(&self.executable)
    }

    /// A C compiler that sees this interpreter's headers.
    pub fn compiler(&self) -> Command {
        let ask = "import sysconfig; print(sysconfig.get_path('include'), end='')";
        let include = run(self.command().args(["-Xutf8", "-c", ask]))
            .success()
            .stdout;
        let mut command = cc();
        command.args(["-I", &include]);
        if cfg!(windows) {
            // pyconfig.h serves both flavours there, and knows the width only under MSVC.
            command.arg("-DMS_WIN64=");
            command.args(self.free_threaded.then_some("-DPy_GIL_DISABLED=1"));
        }
        command
    }

    fn parse(json: &str) -> Self {
        let record: Value = serde_json::from_str(json).unwrap();
        let text = |key: &str| match record[key].as_str() {
            Some(text) => text.to_owned(),
            None => panic!("this Python has no {key}: {json}"),
        };
        let is_static = record["library"].is_null();
        Self {
            name: text("name"),
            minor: serde_json::from_value(record["minor"].clone()).unwrap(),
            free_threaded: record["free_threaded"] == true,
            debug: record["debug"] == true,
            executable: text("executable").into(),
            base: text("base").into(),
            library: text(if is_static { "base" } else { "library" }).into(),
            is_static,
            packages: serde_json::from_value(record["packages"].clone()).unwrap(),
        }
    }
}

/// The interpreter under test: the executable or venv in `PYTHON_CAPI_PYTHON`, else `python3`.
///
/// A child of [`super::fresh`] gets its parent's answer, whatever its environment.
pub fn python() -> &'static Interpreter {
    static CURRENT: LazyLock<Interpreter> = LazyLock::new(|| {
        let mut executable = chosen().unwrap_or_else(|| DEFAULT.into());
        if executable.is_dir() {
            executable.push(IN_A_VENV);
        }
        let record = executable
            .ancestors()
            .nth(2)
            .map(|venv| venv.join("interpreter.json"));
        let json = record
            .and_then(|file| fs::read_to_string(file).ok())
            .unwrap_or_else(|| {
                let script = root().join("scripts/testing/describe.py");
                run(Command::new(&executable).arg("-I").arg(script))
                    .success()
                    .stdout
            });
        Interpreter::parse(&json)
    });
    &CURRENT
}

const DEFAULT: &str = if cfg!(windows) { "python" } else { "python3" };
const IN_A_VENV: &str = if cfg!(windows) {
    r"Scripts\python.exe"
} else {
    "bin/python"
};

pub(super) const UNDER_TEST: &str = "PYTHON_CAPI_TEST_PYTHON";

pub(super) fn chosen() -> Option<PathBuf> {
    let chosen = env::var_os(UNDER_TEST).or_else(|| env::var_os("PYTHON_CAPI_PYTHON"));
    chosen.map(PathBuf::from)
}

/// Where the venvs are. Of two with one name, the first counts.
const FOLDERS: [&str; 2] = ["static", "venvs"];

/// Every installed interpreter, oldest first; just [`python`] if none is installed.
pub fn pythons() -> Vec<Interpreter> {
    let venvs = FOLDERS.map(|folder| fs::read_dir(home().join(folder)));
    let venvs = venvs.into_iter().flatten().flatten();
    let mut all: Vec<_> = venvs
        .filter_map(|venv| fs::read_to_string(venv.unwrap().path().join("interpreter.json")).ok())
        .map(|json| Interpreter::parse(&json))
        .collect();
    all.sort_by_key(|python| (python.minor, python.name.clone()));
    all.dedup_by_key(|python| python.name.clone());
    if all.is_empty() {
        vec![python().clone()]
    } else {
        all
    }
}

/// The interpreter with this [`Interpreter::name`].
pub fn python_named(name: &str) -> Option<Interpreter> {
    let [first, last] = FOLDERS.map(|folder| format!("{folder}/{name}/interpreter.json"));
    let is_first = home().join(&first).exists();
    let record = installed(if is_first { &first } else { &last }, name)?;
    Some(Interpreter::parse(&fs::read_to_string(record).unwrap()))
}

/// The executable of a Python that cannot be loaded: `2.7`, `3.6`, or `no-library` (conda's 3.15),
/// which only a binary without `allow_static_python!()` refuses.
pub fn unusable(name: &str) -> Option<PathBuf> {
    installed(&format!("unusable/{name}"), name).map(|link| fs::read_link(link).unwrap())
}

/// The program `uv` or `virtualenv`.
pub fn tool(name: &str) -> Option<PathBuf> {
    installed(&format!("tools/bin/{name}"), name)
}

fn home() -> PathBuf {
    root().join(match EMULATOR {
        None if cfg!(target_env = "musl") => "target/platforms/musl",
        None => "target/pythons",
        Some("wine") => r"target\platforms\windows",
        Some(_) => "target/platforms/arm",
    })
}

fn installed(path: &str, name: &str) -> Option<PathBuf> {
    let path = home().join(path);
    if path.exists() {
        return Some(path);
    }
    if EMULATOR.is_some() || cfg!(target_env = "musl") {
        skip(&format!("it needs {name}, which this run does not install"));
        return None;
    }
    let in_ci = env::var_os("CI").is_some_and(|value| value == "true");
    assert!(!in_ci, "{name} is missing: run `scripts/test --install`");
    // Not `eprintln!`, which the harness would swallow.
    let note = format!("left out: the tests that need {name}\n");
    std::io::stderr().write_all(note.as_bytes()).unwrap();
    skip(&format!("it needs {name}"));
    None
}
