//! Catches what would make the start fail, while that can still be mended and survived.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use super::settings::Settings;
use super::wrapper;
use crate::library::files::{paths_in, variable};
use crate::library::{Library, query};

/// The variables whose values can stop Python from starting.
const RISKY: &[&str] = &[
    "PYTHONHOME",
    "PYTHONPATH",
    "PYTHONPLATLIBDIR",
    "PYTHONIOENCODING",
    "PYTHONHASHSEED",
    "PYTHONMALLOC",
    "PYTHONUTF8",
    "PYTHONTRACEMALLOC",
    "PYTHONINTMAXSTRDIGITS",
];

pub(super) fn check(library: &Library, settings: &Settings) -> Result<(), String> {
    if settings.isolated {
        return Ok(());
    }
    wrapper::check(library, settings)?;
    if let Some(home) = wrapper::value(library, settings, "PYTHONHOME")
        && !has_standard_library(library, home)
    {
        return Err(format!(
            "PYTHONHOME is \"{}\" in {}, and does not hold its standard library; mend that wrapper",
            home.display(),
            library.wrapper().path.display()
        ));
    }
    if let Some(home) = variable("PYTHONHOME")
        && !has_standard_library(library, &home)
    {
        return Err(format!(
            "PYTHONHOME is \"{}\", which does not hold its standard library; unset PYTHONHOME, and \
             name a virtual environment in VIRTUAL_ENV or PYTHON_CAPI_PYTHON instead",
            home.display()
        ));
    }
    if library.version() == (3, 7) && RISKY.iter().any(|name| variable(name).is_some()) {
        return try_executable(library)
            .map_err(|cause| format!("{cause}; {}", advice(library, settings)));
    }
    Ok(())
}

/// What to tell the user to check after a start that failed.
pub(super) fn advice(library: &Library, settings: &Settings) -> String {
    let names = RISKY.iter().filter(|_| !settings.isolated);
    let set: String = names
        .filter_map(|name| Some(format!("{name}=\"{}\", ", variable(name)?.display())))
        .collect();
    let executable = library.executable().unwrap_or(library.path()).display();
    match set.is_empty() {
        true => format!("check that {executable} runs, and its sitecustomize and .pth files"),
        false => format!("check {set}and that {executable} runs"),
    }
}

/// Whether the standard library is under `home`, or else on `PYTHONPATH`.
fn has_standard_library(library: &Library, home: &OsStr) -> bool {
    let t = if library.is_free_threaded() { "t" } else { "" };
    let minor = library.version().minor();
    let is_it = |place: &Path| place.is_file() || place.join("encodings").exists();
    let home = std::env::split_paths(home).next().unwrap_or_default();
    let chosen = variable("PYTHONPLATLIBDIR");
    let names = ["lib", "lib64", ""].map(OsStr::new);
    for name in names.iter().chain(&chosen.as_deref()) {
        let folder = home.join(name);
        if folder
            .join(format!("python3.{minor}{t}/encodings"))
            .exists()
            || folder.join(format!("python3{minor}{t}.zip")).exists()
        {
            return true;
        }
    }
    cfg!(windows) && is_it(&home.join("Lib"))
        || paths_in("PYTHONPATH").iter().any(|place| is_it(place))
}

/// 3.7 ends the process when it cannot start, so its executable is tried first.
fn try_executable(library: &Library) -> Result<(), String> {
    let Some(executable) = library.executable().filter(|file| file.is_file()) else {
        return Ok(());
    };
    let mut command = Command::new(executable);
    command.args(["-c", ""]).env_remove("PYTHONINSPECT");
    match query::run(command).map_err(|rejection| rejection.reason)? {
        (Some(status), output) if !status.success() => {
            let fatal = query::line_starting(&output, b"Fatal Python error");
            Err(fatal.unwrap_or_else(|| status.to_string()))
        }
        _ => Ok(()),
    }
}
