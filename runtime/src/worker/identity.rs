//! Tells one version of an executable from another.

use std::fs::File;
use std::path::Path;

use crate::process::OnceCell;

/// On Linux this leads to the running program, even after its file is replaced or removed.
pub const RUNNING_FILE: Option<&str> = match cfg!(target_os = "linux") {
    true => Some("/proc/self/exe"),
    false => None,
};

/// The identity of this program. Without [`RUNNING_FILE`], it is that of its path at the first call.
pub fn own() -> String {
    static FIRST: OnceCell<String> = OnceCell::new();
    let of_path = || of(&std::env::current_exe().unwrap_or_default());
    match RUNNING_FILE {
        Some(file) => of(Path::new(file)),
        None => FIRST.get_or_init(of_path).clone(),
    }
}

/// A text that changes when the file does. It is empty if there is no such file.
pub fn of(path: &Path) -> String {
    // qemu shows the emulated program only to `open`, which a file that is not readable refuses.
    let opened = File::open(path).and_then(|file| file.metadata());
    let Ok(file) = opened.or_else(|_| path.metadata()) else {
        return String::new();
    };
    #[cfg(unix)]
    let number = std::os::unix::fs::MetadataExt::ino(&file);
    #[cfg(not(unix))]
    let number = 0;
    format!("{number} {} {:?}", file.len(), file.modified().ok())
}
