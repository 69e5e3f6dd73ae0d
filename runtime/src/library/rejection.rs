//! Why a candidate cannot be used.

use std::path::{Path, PathBuf};

use super::version::Build;

#[derive(Clone, Debug)]
pub(crate) struct Rejection {
    pub reason: String,
    /// `None` if the only remedy is another Python, which depends on what the program needs.
    pub remedy: Option<String>,
}

impl Rejection {
    pub(super) fn new(reason: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self {
            reason: reason.into(),
            remedy: Some(remedy.into()),
        }
    }

    /// The only remedy is another Python.
    pub(super) fn unusable(reason: impl Into<String>) -> Self {
        Self {
            reason: reason.into(),
            remedy: None,
        }
    }

    pub(super) fn not_cpython(name: &str) -> Self {
        Self::unusable(format!("it is {name}, not CPython"))
    }

    pub(super) fn damaged(reason: impl Into<String>) -> Self {
        Self::new(
            reason,
            "reinstall this Python, or choose another with PYTHON_CAPI_PYTHON",
        )
    }

    /// The Python that an environment was made from is no longer there.
    pub(super) fn base_missing(reason: impl Into<String>) -> Self {
        Self::new(
            reason,
            "reinstall the Python that it was made from, or create the environment again",
        )
    }

    pub(super) fn missing(path: &Path) -> Self {
        let shown = path.display();
        match path.read_link() {
            Ok(target) => Self::base_missing(format!(
                "{shown} links to {}, which leads to no file",
                target.display()
            )),
            Err(_) if path.exists() => Self::unusable(format!("{shown} is not a regular file")),
            Err(_) => Self::unusable(format!("\"{shown}\" does not exist")),
        }
    }

    pub(super) fn no_library(build: Build, tried: &[PathBuf]) -> Self {
        let list = Vec::from_iter(tried.iter().map(|file| file.to_string_lossy())).join(", ");
        let mut reason = format!("Python {build} has no shared library");
        if !tried.is_empty() {
            reason += &format!("; tried {list}");
        }
        if cfg!(windows) {
            return Self::damaged(reason);
        }
        Self::new(
            reason,
            format!(
                "install it (libpython{} on Debian and Ubuntu, python3-libs on Fedora, libpython on \
                 conda-forge), build Python with --enable-shared, or choose another with PYTHON_CAPI_PYTHON",
                build.release()
            ),
        )
    }
}
