//! The Python that is already in the process.

use std::env;
use std::path::PathBuf;

use super::error::LoadError;
use super::loaded::{Environment, Library};
use super::names::has_library_name;
use super::origin::Origin;
use super::os::{self, Image};
use super::probe::{self, Opened};
use super::process_lock;
use super::version::check_supported;

/// Makes the CPython that is running the process's Python, and looks for no other.
///
/// `explain` writes the error's message. It gets the reason for a refusal, or `None` if no CPython runs.
pub(crate) fn join(explain: fn(Option<&str>) -> String) -> Result<(), LoadError> {
    if Library::current().is_some() {
        return Ok(());
    }
    os::keep_this_code_loaded();
    let _lock = process_lock::acquire()?;
    let accept = |host: Opened| {
        check_supported(host.build.series)?;
        host.make_current(Environment::default(), Origin::Process, || ())
    };
    let reason = match find().filter(|host| host.running) {
        _ if Library::current().is_some() => return Ok(()),
        Some(host) => match accept(host) {
            Ok(_) => return Ok(()),
            Err(reason) => Some(reason),
        },
        None => None,
    };
    Err(LoadError::NotFound(explain(reason.as_deref())))
}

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
    match Image::global().and_then(|image| probe::knows_this_thread(&image)) {
        Some(known) => known,
        None => {
            private_libraries().any(|(image, _)| probe::knows_this_thread(&image) == Some(true))
        }
    }
}

/// The loaded libraries that are named like a libpython.
fn private_libraries() -> impl Iterator<Item = (Image, PathBuf)> {
    let files = os::loaded_files().into_iter();
    #[cfg(feature = "embedding")]
    let files = files.filter(|file| !super::open::was_discarded(file));
    files
        .filter(|file| has_library_name(file))
        .filter_map(|file| Some((Image::reopen(&file)?, file)))
}
