//! A temporary folder in which tests build installations.

use std::fs;
use std::path::PathBuf;

use crate::library::files::{absolute, resolved};

pub struct TestFolder {
    pub root: PathBuf,
    _kept: tempfile::TempDir,
}

impl TestFolder {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self {
            root: absolute(&resolved(folder.path())),
            _kept: folder,
        }
    }

    /// The path of `name`, whose folder now exists.
    pub fn at(&self, name: &str) -> PathBuf {
        let path = absolute(&self.root.join(name));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        fs::write(self.at(name), content).unwrap();
        self.at(name)
    }

    #[cfg(unix)]
    pub fn link(&self, name: &str, target: &str) -> PathBuf {
        std::os::unix::fs::symlink(self.root.join(target), self.at(name)).unwrap();
        self.at(name)
    }

    /// Makes `venv` an environment of the executable in the folder `home`.
    pub fn configure(&self, venv: &str, home: &str) {
        let text = format!("home = {}\r\n", self.at(home).display());
        self.file(&format!("{venv}/pyvenv.cfg"), text);
    }
}
