//! The Python that is already in the process.

use std::env;
use std::path::PathBuf;

use super::installation::has_library_name;
use super::open::{self, Opened, was_discarded};
use super::os::{self, Image};

/// The Python of a static executable or a linked libpython, else one that other code opened
/// privately. Among those, a running one comes first.
pub(super) fn find() -> Option<Opened> {
    let program = env::current_exe().unwrap_or_default();
    if let Some(global) = Image::global().and_then(|image| Opened::probe(image, &program)) {
        return Some(global);
    }
    let pythons = private_libraries().filter_map(|(image, file)| Opened::probe(image, &file));
    pythons.min_by_key(|python| !python.running)
}

/// Whether a Python in the process has a thread state for this thread.
pub(super) fn knows_this_thread() -> bool {
    match Image::global().and_then(|image| open::knows_this_thread(&image)) {
        Some(known) => known,
        None => private_libraries().any(|(image, _)| open::knows_this_thread(&image) == Some(true)),
    }
}

/// The loaded libraries that are named like a libpython.
fn private_libraries() -> impl Iterator<Item = (Image, PathBuf)> {
    let files = os::loaded_files().into_iter();
    files
        .filter(|file| has_library_name(file) && !was_discarded(file))
        .filter_map(|file| Some((Image::reopen(&file)?, file)))
}
