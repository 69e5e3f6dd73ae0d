//! The Python that is already in the process.

use super::installation::has_library_name;
use super::open::{Opened, was_discarded};
use super::os::{self, Image};

/// The Python of a static executable or a linked libpython, else one that other code opened
/// privately. Among those, a running one comes first.
pub(super) fn find() -> Option<Opened> {
    let program = std::env::current_exe().unwrap_or_default();
    if let Some(global) = Image::global().and_then(|image| Opened::probe(image, &program)) {
        return Some(global);
    }
    let mut idle = None;
    for file in &os::loaded_files() {
        if has_library_name(file)
            && !was_discarded(file)
            && let Some(python) = Image::reopen(file).and_then(|it| Opened::probe(it, file))
        {
            if python.running {
                return Some(python);
            }
            idle.get_or_insert(python);
        }
    }
    idle
}
