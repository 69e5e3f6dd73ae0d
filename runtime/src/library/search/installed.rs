//! Pythons that are installed, whether or not they are on `PATH`.

use std::env;
use std::path::PathBuf;

use super::order::sort_newest_first;
use crate::library::files::{children, folder_in};
use crate::library::installation;

/// The folders that hold `Frameworks`: for python.org, and for Homebrew on Arm and on Intel.
const FRAMEWORKS: [&str; 3] = ["/Library", "/opt/homebrew", "/usr/local"];

/// What installers have entered in the Windows registry.
#[cfg(windows)]
pub(super) fn registered() -> Vec<PathBuf> {
    let mut files = super::registry::executables();
    // Tags are free text, and the value that holds the version is optional.
    files.sort_by_cached_key(|file| {
        let build = installation::read(file).map(|it| it.build.to_string());
        super::order::newest_first(&build.unwrap_or_default())
    });
    files
}

#[cfg(not(windows))]
pub(super) fn registered() -> Vec<PathBuf> {
    Vec::new()
}

/// What pyenv and uv have installed, and the frameworks of macOS.
pub(super) fn managed() -> Vec<PathBuf> {
    let home = env::home_dir().unwrap_or_default();
    let or_in_home = |name, usual| folder_in(name).unwrap_or_else(|| home.join(usual));
    let (pyenv, data) = if cfg!(windows) {
        let pyenv = or_in_home("PYENV_ROOT", r".pyenv\pyenv-win");
        (pyenv, or_in_home("APPDATA", r"AppData\Roaming"))
    } else {
        let pyenv = or_in_home("PYENV_ROOT", ".pyenv");
        (pyenv, or_in_home("XDG_DATA_HOME", ".local/share"))
    };
    let uv = folder_in("UV_PYTHON_INSTALL_DIR").unwrap_or_else(|| data.join("uv/python"));
    let mut roots = vec![pyenv.join("versions"), uv];
    if cfg!(target_os = "macos") {
        for root in FRAMEWORKS {
            for name in ["Python", "PythonT"] {
                roots.push(format!("{root}/Frameworks/{name}.framework/Versions").into());
            }
        }
    }
    let mut folders = Vec::from_iter(roots.iter().flat_map(|root| children(root)));
    // With no home the root is relative. pyenv keeps environments there too, as links.
    folders.retain(|folder| {
        folder.is_absolute()
            && installation::executable_in(folder).is_ok()
            && !folder.join("pyvenv.cfg").exists()
    });
    sort_newest_first(&mut folders);
    folders
}
