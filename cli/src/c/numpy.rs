//! What is particular to numpy's headers: where they are, and that they hide what is newer than a target.

/// The macro that names the oldest version of the table that a program is built for.
pub const TARGET: &str = "NPY_TARGET_VERSION";
/// The macro that has the installed table's version.
pub const INSTALLED: &str = "NPY_API_VERSION";
/// The table's version in numpy 1.14, the first for Python 3.7.
pub const OLDEST: u32 = 0xc;

pub fn owns(header: &str) -> bool {
    header.starts_with("numpy/")
}

/// `source` as a program for this version of the table sees it.
pub fn with_target(source: &str, version: u32) -> String {
    format!("#define {TARGET} {version}\n{source}")
}
