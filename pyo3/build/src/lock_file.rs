//! Why PyO3's configuration is not there or not understood. A release before 0.29 tells a build
//! script nothing of itself, so only `Cargo.lock` has its version.

use std::fs;
use std::path::Path;

use toml::de::DeTable;

const OLDEST: (u32, u32) = (0, 29);

/// The message for the package in `folder`, if its PyO3 is too old.
pub fn too_old(folder: &Path) -> Option<String> {
    let mut files = folder.ancestors().map(|it| it.join("Cargo.lock"));
    let text = files.find_map(|file| fs::read_to_string(file).ok())?;
    let lock = DeTable::parse(&text).ok()?;
    let packages = lock.get_ref().get("package")?.get_ref().as_array()?;
    // It `links` to Python, so a lock file has one release of it at most. That has PyO3's version.
    let version = packages.iter().find_map(|package| {
        let value = |key| package.get_ref().get(key)?.get_ref().as_str();
        value("version").filter(|_| value("name") == Some("pyo3-ffi"))
    })?;
    let mut numbers = version.split('.').map(|number| number.parse().ok());
    let (major, minor) = OLDEST;
    ((numbers.next()??, numbers.next()??) < OLDEST).then(|| {
        format!(
            "PyO3 {version} is too old; update it, and the crates that stand on it, to {major}.{minor} or later"
        )
    })
}
