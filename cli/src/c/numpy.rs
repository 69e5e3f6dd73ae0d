//! What is particular to numpy's headers: where they are, and that they hide what is newer than a target.

/// The macro that names the oldest version of the table that a program is built for.
pub const TARGET: &str = "NPY_TARGET_VERSION";
/// The macro that has the installed table's version.
pub const INSTALLED: &str = "NPY_API_VERSION";
/// The table's version in numpy 1.14, the first for Python 3.7.
pub const OLDEST: u32 = 0xc;

/// The array of the table for ufuncs, which has no function that tells its version.
pub const UFUNCS: &str = "PyUFunc_API";

/// Minor versions of Python, each with the table's version in the first numpy that was released for it.
const FIRST_RELEASES: [(u8, u32); 6] = [
    (8, 0xd),
    (10, 0xe),
    (11, 0x10),
    (12, 0x11),
    (13, 0x13),
    (14, 0x14),
];

/// The first minor version of Python on which every numpy has this version of the table.
pub fn first_python_with(version: u32) -> crate::Result<u8> {
    let found = FIRST_RELEASES.iter().find(|(_, first)| *first >= version);
    found.map(|(minor, _)| *minor).ok_or_else(|| {
        "only the newest releases of numpy have it, and this table does not tell its version"
            .to_owned()
    })
}

pub fn owns(header: &str) -> bool {
    header.starts_with("numpy/")
}

/// `source` as a program for this version of the table sees it.
pub fn with_target(source: &str, version: u32) -> String {
    format!("#define {TARGET} {version}\n{source}")
}
