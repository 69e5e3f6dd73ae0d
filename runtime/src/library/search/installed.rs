//! Pythons that are installed, whether or not they are on `PATH`.

use std::cmp::Reverse;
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

/// The folder that `variable` names, or else `usual` in the home folder. With no home it is relative.
fn named_or_in_home(variable: &str, usual: &str) -> PathBuf {
    folder_in(variable).unwrap_or_else(|| env::home_dir().unwrap_or_default().join(usual))
}

pub(super) fn pyenv_versions() -> PathBuf {
    let usual = if cfg!(windows) {
        r".pyenv\pyenv-win"
    } else {
        ".pyenv"
    };
    named_or_in_home("PYENV_ROOT", usual).join("versions")
}

fn uv_versions() -> PathBuf {
    let data = || match cfg!(windows) {
        true => named_or_in_home("APPDATA", r"AppData\Roaming"),
        false => named_or_in_home("XDG_DATA_HOME", ".local/share"),
    };
    folder_in("UV_PYTHON_INSTALL_DIR").unwrap_or_else(|| data().join("uv").join("python"))
}

/// What pyenv and uv have installed, and the frameworks of macOS.
pub(super) fn managed() -> Vec<PathBuf> {
    let mut roots = vec![pyenv_versions(), uv_versions()];
    if cfg!(target_os = "macos") {
        for root in FRAMEWORKS {
            for name in ["Python", "PythonT"] {
                roots.push(format!("{root}/Frameworks/{name}.framework/Versions").into());
            }
        }
    }
    let mut folders = Vec::from_iter(roots.iter().flat_map(|root| children(root)));
    // pyenv keeps environments there too, as links.
    folders.retain(|folder| {
        folder.is_absolute()
            && installation::executable_in(folder).is_ok()
            && !folder.join("pyvenv.cfg").exists()
    });
    sort_newest_first(&mut folders);
    // A name such as `anaconda3-2023.09` does not tell the version.
    folders.sort_by_cached_key(|folder| {
        let executable = installation::executable_in(folder).ok();
        Reverse(executable.and_then(|it| Some(installation::read(&it)?.build.series)))
    });
    folders
}
