//! The commands that make a venv and fill it: uv's, or else those of `venv` and pip.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::cache::Entry;
use super::console::Console;
use super::failure;
use crate::error::{Error, ErrorKind, Result};
use crate::library::base::{BaseSearch, Loadable};
use crate::library::first_on_path;

pub(super) struct Installer<'a> {
    console: Console<'a>,
    uv: Option<PathBuf>,
}

impl<'a> Installer<'a> {
    pub fn choose(console: Console<'a>) -> Self {
        // A version manager's shim is on PATH even while it leads to no uv.
        let works = |uv: &PathBuf| console.ask(Command::new(uv).arg("--version")).is_ok();
        let uv = first_on_path("uv").filter(works);
        Self { console, uv }
    }

    /// The Python to make a venv from. If none that is installed will do, uv is asked for one.
    pub fn find_or_fetch(&self, search: &BaseSearch<'_>) -> Result<Loadable> {
        let find = || search.find().map_err(Error::from_load);
        let (not_found, uv) = match (find(), &self.uv) {
            (Err(error), Some(uv)) if search.chosen_executable().is_none() => (error, uv),
            (found, _) => return found,
        };
        // Unlike `uv python install`, this heeds the user's setting on downloads and adds nothing
        // to PATH. The Python lands in uv's folder, where the search finds it.
        let mut command = Command::new(uv);
        command.args(["venv", "--no-project", "--managed-python", "--python"]);
        command
            .arg(search.request())
            .arg(self.console.folder.join("unused"));
        self.console.run(&mut command).map_err(|cause| {
            let message = format!("{not_found}\nuv could not fetch one: {cause}");
            Error::with_kind(ErrorKind::NotFound, message)
        })?;
        find()
    }

    /// Makes the venv, with no packages.
    pub fn create(&self, base: &Loadable, entry: &Entry) -> Result<()> {
        let (version, executable) = (base.version, &base.executable);
        let line = format!(
            "Making an environment of Python {version} in {}",
            entry.venv().display()
        );
        self.console.progress.show(&line);
        let mut command = Command::new(self.uv.as_ref().unwrap_or(executable));
        match self.uv {
            Some(_) => command
                .args(["venv", "--quiet", "--no-project", "--python"])
                .arg(executable),
            None => command.args(["-I", "-m", "venv", "--without-pip"]),
        };
        let made = self.console.run(command.arg(entry.venv()));
        made.map_err(|cause| explain("cannot make a venv", &cause, base))
    }

    pub fn install(
        &self,
        python: &Loadable,
        entry: &Entry,
        requirements: &BTreeSet<String>,
    ) -> Result<()> {
        let command = match &self.uv {
            Some(uv) => self.uv_install(uv, entry),
            None => self.pip_install(entry),
        };
        let installed =
            command.and_then(|mut it| self.console.run(it.arg("--").args(requirements)));
        installed.map_err(|cause| {
            let list = Vec::from_iter(requirements.iter().map(String::as_str)).join(", ");
            explain(&format!("cannot install {list}"), &cause, python)
        })
    }

    fn uv_install(&self, uv: &Path, entry: &Entry) -> Result<Command, String> {
        let install = || {
            let mut command = Command::new(uv);
            command
                .args(["pip", "install", "--python"])
                .arg(entry.executable());
            command
        };
        // No option undoes these two settings, which would send the packages to a folder of the user's.
        let settings = self.console.ask(install().args(["--show-settings", "any"]));
        let settings = settings.unwrap_or_default();
        let is_set = |name: &&str| settings.contains(&format!(" {name}: Some("));
        match ["target", "prefix"].into_iter().find(is_set) {
            Some(name) => Err(format!(
                "uv would put the packages outside the environment\n\
                 remedy: remove `{name}` from the table `pip` of your uv.toml"
            )),
            None => Ok(install()),
        }
    }

    fn pip_install(&self, entry: &Entry) -> Result<Command, String> {
        let executable = entry.executable();
        self.console
            .ask(Command::new(&executable).args(["-I", "-m", "ensurepip"]))?;
        let mut command = Command::new(&executable);
        command.args([
            "-m",
            "pip",
            "install",
            "--disable-pip-version-check",
            "--no-warn-script-location",
        ]);
        // These undo each of the user's settings that would send the packages elsewhere. Only for
        // `--target` does an empty value mean none: pip takes an empty prefix for the root.
        command
            .args(["--no-user", "--target=", "--prefix"])
            .arg(entry.venv());
        command
            .arg("--root")
            .arg(executable.ancestors().last().unwrap_or(&executable));
        command.env("PIP_PYTHON", &executable);
        Ok(command)
    }
}

/// Debian and Ubuntu leave `ensurepip` to a package that `python3` does not bring with it.
fn explain(what: &str, cause: &str, python: &Loadable) -> Error {
    let mut message = format!("{what}: {cause}");
    let lacks = |module| cause.contains(&format!("No module named {module}"));
    if lacks("ensurepip") || lacks("venv") {
        let (major, minor) = (python.version.major(), python.version.minor());
        message += &format!(
            "\nremedy: install python{major}.{minor}-venv (on Debian and Ubuntu: apt install \
             python3-venv), or install uv, which needs no root"
        );
    }
    failure(message)
}
