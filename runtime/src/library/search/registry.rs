//! The Pythons in the Windows registry, as PEP 514 lays them out.

use std::ffi::OsString;
use std::os::windows::ffi::OsStringExt;
use std::path::PathBuf;
use std::ptr::null_mut;

use windows_sys::Win32::System::Registry::{
    HKEY, HKEY_CURRENT_USER, HKEY_LOCAL_MACHINE, KEY_READ, KEY_WOW64_32KEY, KEY_WOW64_64KEY,
    RRF_RT_REG_SZ, RegCloseKey, RegEnumKeyW, RegGetValueW, RegOpenKeyExW,
};

/// The user's Pythons, then the machine's. The user's part is the same in both views.
pub(super) fn executables() -> Vec<PathBuf> {
    let mut found = Vec::new();
    for (hive, view) in [
        (HKEY_CURRENT_USER, 0),
        (HKEY_LOCAL_MACHINE, KEY_WOW64_64KEY),
        (HKEY_LOCAL_MACHINE, KEY_WOW64_32KEY),
    ] {
        let Some(root) = Key::open(hive, &wide(r"Software\Python"), view) else {
            continue;
        };
        for company in root.children(view) {
            found.extend(company.children(view).iter().filter_map(executable));
        }
    }
    found
}

/// `None` for a key that is no installation, such as the launcher's or one that an uninstaller left.
fn executable(tag: &Key) -> Option<PathBuf> {
    let named = tag.path("ExecutablePath");
    named.or_else(|| Some(tag.path("")?.join("python.exe")))
}

struct Key(HKEY);

impl Key {
    fn open(parent: HKEY, name: &[u16], view: u32) -> Option<Self> {
        let mut key = null_mut();
        // SAFETY: the parent is open, the name ends in NUL, and `key` is writable.
        let status =
            unsafe { RegOpenKeyExW(parent, name.as_ptr(), 0, KEY_READ | view, &raw mut key) };
        (status == 0).then(|| Self(key))
    }

    fn children(&self, view: u32) -> Vec<Self> {
        let (mut children, mut name) = (Vec::new(), [0; 256]);
        for index in 0.. {
            // SAFETY: the key is open. The buffer holds the longest name that there is, and its NUL.
            if unsafe { RegEnumKeyW(self.0, index, name.as_mut_ptr(), 256) } != 0 {
                break;
            }
            children.extend(Self::open(self.0, &name, view));
        }
        children
    }

    /// A value of the `InstallPath` subkey, with variables expanded, if it is an absolute path.
    fn path(&self, name: &str) -> Option<PathBuf> {
        let (mut text, mut size) = (vec![0_u16; 1 << 15], 1 << 16);
        // SAFETY: the key is open, both names end in NUL, and `size` is the buffer's in bytes.
        let status = unsafe {
            RegGetValueW(
                self.0,
                wide("InstallPath").as_ptr(),
                wide(name).as_ptr(),
                RRF_RT_REG_SZ,
                null_mut(),
                text.as_mut_ptr().cast(),
                &raw mut size,
            )
        };
        let path = PathBuf::from(OsString::from_wide(text.split(|&unit| unit == 0).next()?));
        (status == 0 && path.is_absolute()).then_some(path)
    }
}

impl Drop for Key {
    fn drop(&mut self) {
        // SAFETY: `open` opened it.
        unsafe { RegCloseKey(self.0) };
    }
}

fn wide(text: &str) -> Vec<u16> {
    text.encode_utf16().chain([0]).collect()
}
