//! Reading paths, files and variables, where any failure only means "not there".

use std::env;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

/// The value of an environment variable. An empty one counts as unset.
pub(crate) fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

/// The folder that a variable names.
pub(super) fn folder_in(name: &str) -> Option<PathBuf> {
    Some(absolute(variable(name)?.as_ref()))
}

/// The entries of a variable that lists paths.
pub(crate) fn paths_in(name: &str) -> Vec<PathBuf> {
    env::split_paths(&variable(name).unwrap_or_default()).collect()
}

/// The absolute entries of `PATH`. A relative one would run whatever lies in the working folder.
pub(super) fn path_folders() -> Vec<PathBuf> {
    let mut folders = paths_in("PATH");
    folders.retain(|folder| folder.is_absolute());
    folders
}

/// The last part of `path`, or nothing if that is not text.
pub(super) fn name_of(path: &Path) -> &str {
    path.file_name()
        .and_then(|name| name.to_str())
        .unwrap_or_default()
}

pub(super) fn children(folder: &Path) -> Vec<PathBuf> {
    let listing = fs::read_dir(folder).into_iter().flatten();
    listing
        .map_while(|entry| Some(entry.ok()?.path()))
        .collect()
}

/// Makes `path` absolute, and leaves links alone: an environment is known by the path of its executable.
pub(crate) fn absolute(path: &Path) -> PathBuf {
    // `canonicalize` gives `\\?\C:\…`, under which Python could not use `/` or `..` in a path.
    if cfg!(windows)
        && let Some(plain) = path.to_str().and_then(|text| text.strip_prefix(r"\\?\"))
        && plain.get(1..3) == Some(r":\")
    {
        return plain.into();
    }
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

pub(super) fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// The size of a regular file.
pub(super) fn size(file: &Path) -> Option<u64> {
    let metadata = file.metadata().ok()?;
    metadata.is_file().then_some(metadata.len())
}

/// The first 32 KB of a regular file.
pub(super) fn head(file: &Path) -> Option<Vec<u8>> {
    let mut bytes = vec![0; size(file)?.min(1 << 15) as usize];
    File::open(file).ok()?.read_exact(&mut bytes).ok()?;
    Some(bytes)
}
