//! The places from which a Python can come.

use std::fmt;

/// What led to a Python, in the order of the search.
///
/// ```
/// use python_capi::{Library, Origin};
///
/// if Library::find()?.origin() == Origin::VirtualEnv {
///     println!("using the active virtual environment");
/// }
/// # Ok::<(), python_capi::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Origin {
    /// It was already in the process.
    Process,
    /// The program chose it.
    Program,
    /// `PYTHON_CAPI_PYTHON` names it.
    Variable,
    /// `VIRTUAL_ENV` names it.
    VirtualEnv,
    /// It is the `.venv` in or above the working folder.
    LocalVenv,
    /// `CONDA_PREFIX` names it.
    CondaPrefix,
    /// The `.python-version` in or above the working folder asks for it.
    VersionFile,
    /// It is on `PATH`.
    Path,
    /// Its installer entered it in the Windows registry.
    Registry,
    /// It is in the folder of pyenv or uv, or is a framework of macOS.
    Installed,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Process => "process",
            Self::Program => "program",
            Self::Variable => "PYTHON_CAPI_PYTHON",
            Self::VirtualEnv => "VIRTUAL_ENV",
            Self::LocalVenv => ".venv",
            Self::CondaPrefix => "CONDA_PREFIX",
            Self::VersionFile => ".python-version",
            Self::Path => "PATH",
            Self::Registry => "registry",
            Self::Installed => "installed",
        })
    }
}
