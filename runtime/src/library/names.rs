//! What the file of a Python's library is called.

use std::path::Path;

use super::files::name_of;
use super::version::Build;

/// Whether a file that is loaded may be a Python's library.
pub(super) fn has_library_name(file: &Path) -> bool {
    if cfg!(windows) {
        build_of_dll(file).is_some()
    } else {
        name_of(file).starts_with("libpython") || has_framework_name(file)
    }
}

pub(super) fn has_framework_name(file: &Path) -> bool {
    ["Python", "Python3", "PythonT"].contains(&name_of(file))
}

/// Reads `python312.dll` or `python314t_d.dll`.
pub(super) fn build_of_dll(library: &Path) -> Option<Build> {
    let name = name_of(library).to_ascii_lowercase();
    let digits = name.strip_prefix("python")?.strip_suffix(".dll")?;
    let (major, rest) = digits.split_at_checked(1)?;
    Build::parse(&format!("{major}.{}", rest.replace("_d", "d")))
}
