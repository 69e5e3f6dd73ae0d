//! Pythons on `PATH`.

use std::env::consts::EXE_SUFFIX;
use std::path::PathBuf;

use super::order::sort_newest_first;
use crate::library::files::{children, name_of, path_folders};
use crate::library::version::Build;

pub fn first(command: &str) -> Option<PathBuf> {
    named(&[command.strip_suffix(".exe").unwrap_or(command)])
        .into_iter()
        .next()
}

/// On Windows, installers and venvs make no `python3`, and `python` is what users type.
pub(super) fn plain() -> Vec<PathBuf> {
    named(if cfg!(windows) {
        &["python", "python3"]
    } else {
        &["python3", "python"]
    })
}

/// Every `python3.N`.
pub(super) fn numbered() -> Vec<PathBuf> {
    let mut files = Vec::from_iter(path_folders().iter().flat_map(|folder| children(folder)));
    files.retain(|file| Build::of_program(name_of(file)).is_some_and(|build| build.series.0 == 3));
    sort_newest_first(&mut files);
    files
}

fn named(commands: &[&str]) -> Vec<PathBuf> {
    let (folders, mut found) = (path_folders(), Vec::new());
    for command in commands {
        for folder in &folders {
            let file = folder.join(format!("{command}{EXE_SUFFIX}"));
            if file.symlink_metadata().is_ok_and(|it| !it.is_dir()) {
                found.push(file);
            }
        }
    }
    found
}
