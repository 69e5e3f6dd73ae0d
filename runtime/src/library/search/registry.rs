//! The Pythons in the Windows registry, as PEP 514 lays them out.

use std::ffi::OsString;
use std::os::windows::ffi::OsStringExt;
use std::path::PathBuf;

use windows_registry::{CURRENT_USER, HSTRING, Key, LOCAL_MACHINE, Type};
use windows_sys::Win32::System::Environment::ExpandEnvironmentStringsW;
use windows_sys::Win32::System::Registry::{KEY_WOW64_32KEY, KEY_WOW64_64KEY};

/// The user's Pythons, then the machine's. The user's part is the same in both views.
pub(super) fn executables() -> Vec<PathBuf> {
    let mut found = Vec::new();
    for (hive, view) in [
        (CURRENT_USER, 0),
        (LOCAL_MACHINE, KEY_WOW64_64KEY),
        (LOCAL_MACHINE, KEY_WOW64_32KEY),
    ] {
        let open = |key: &Key, name: &str| key.options().read().access(view).open(name).ok();
        let children = |key: Key| {
            let names = key.keys().into_iter().flatten();
            Vec::from_iter(names.filter_map(|name| open(&key, &name)))
        };
        let root = open(hive, r"Software\Python");
        let tags = root.into_iter().flat_map(children).flat_map(children);
        found.extend(tags.filter_map(|tag| executable(&open(&tag, "InstallPath")?)));
    }
    found
}

/// `None` for a key that names no installation, such as one that an uninstaller left.
fn executable(install_path: &Key) -> Option<PathBuf> {
    let named = path(install_path, "ExecutablePath");
    named.or_else(|| Some(path(install_path, "")?.join("python.exe")))
}

/// A value of `key`, if it is an absolute path.
fn path(key: &Key, name: &str) -> Option<PathBuf> {
    let text = key.get_hstring(name).ok()?;
    let path = PathBuf::from(match key.get_type(name).ok()? {
        Type::ExpandString => with_variables_expanded(&text)?,
        _ => text.to_os_string(),
    });
    path.is_absolute().then_some(path)
}

fn with_variables_expanded(text: &HSTRING) -> Option<OsString> {
    let mut units = vec![0; 1 << 15];
    // SAFETY: an `HSTRING` ends in NUL, and the size is that of `units`.
    let count = unsafe { ExpandEnvironmentStringsW(text.as_ptr(), units.as_mut_ptr(), 1 << 15) };
    let (_nul, expanded) = units.get(..count as usize)?.split_last()?;
    Some(OsString::from_wide(expanded))
}
