//! The environment that the user is working in.

use std::path::{Path, PathBuf};
use std::{env, iter};

use crate::library::files::variable;
use crate::library::installation;
use crate::library::origin::Origin;

/// The `.venv` in or above the working folder.
pub(super) fn nearest_venv() -> Vec<PathBuf> {
    Vec::from_iter(in_or_above(".venv").find(|venv| venv.is_dir()))
}

/// `name` in the working folder, and then in each folder above.
pub(super) fn in_or_above(name: &str) -> impl Iterator<Item = PathBuf> {
    let working = env::current_dir().ok();
    let folders = iter::successors(working, |folder| folder.parent().map(Path::to_owned));
    folders.map(move |folder| folder.join(name))
}

/// Whether `folder` is an environment whose packages the user counts on, which another Python would lack.
pub(super) fn is_active(origin: Origin, folder: &Path) -> bool {
    let exists = || folder.try_exists().unwrap_or(true);
    match origin {
        Origin::VirtualEnv | Origin::LocalVenv => exists(),
        Origin::CondaPrefix => exists() && !is_conda_base(folder) && !has_only_other_tools(folder),
        _ => false,
    }
}

/// conda activates its base in every shell, without being asked.
fn is_conda_base(folder: &Path) -> bool {
    match variable("CONDA_DEFAULT_ENV") {
        Some(name) => name == "base",
        None => folder.join("condabin").is_dir(),
    }
}

/// A conda environment need not have a Python. The shell's `python` is then the one on `PATH` too.
fn has_only_other_tools(folder: &Path) -> bool {
    folder.join("conda-meta").is_dir() && installation::executable_in(folder).is_err()
}
