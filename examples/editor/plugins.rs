//! The folder of plugins.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use python_capi::{Error, Handle, Object, Python, Result};

pub struct Plugins {
    folder: PathBuf,
    loaded: HashMap<String, Loaded>,
}

struct Loaded {
    /// Compared with the file, since two quick saves can have the same time.
    source: Vec<u8>,
    module: Handle,
}

impl Plugins {
    pub fn new(folder: PathBuf) -> Result<Self> {
        let plugins = Self {
            folder,
            loaded: HashMap::new(),
        };
        plugins.names().map(|_| plugins)
    }

    /// The plugins that are in the folder now.
    pub fn names(&self) -> Result<Vec<String>> {
        let unreadable =
            |error| Error::other(format!("cannot list {}: {error}", self.folder.display()));
        let mut names = Vec::new();
        for entry in fs::read_dir(&self.folder).map_err(unreadable)? {
            let file = entry.map_err(unreadable)?.file_name();
            let name = file.to_str().and_then(|file| file.strip_suffix(".py"));
            // A dot marks a hidden file, or would make the module part of a package.
            names.extend(name.filter(|name| !name.contains('.')).map(str::to_owned));
        }
        names.sort();
        Ok(names)
    }

    pub fn path(&self, name: &str) -> Result<PathBuf> {
        let names = self.names()?;
        if !names.iter().any(|known| known == name) {
            return Err(Error::other(format!(
                "{name:?} is not among the plugins {names:?}"
            )));
        }
        Ok(self.folder.join(format!("{name}.py")))
    }

    /// The plugin's module, which keeps its globals until its file changes.
    pub fn load<'py>(&mut self, py: Python<'py>, name: &str, path: &Path) -> Result<Object<'py>> {
        let source = fs::read(path)?;
        if let Some(loaded) = self
            .loaded
            .get(name)
            .filter(|loaded| loaded.source == source)
        {
            return Ok(loaded.module.bind(py).clone());
        }
        // In a package of their own, so that a plugin called `json` does not replace Python's.
        let module = py.load_file(&format!("editor_plugins.{name}"), path)?;
        let loaded = Loaded {
            source,
            module: module.clone().unbind(),
        };
        self.loaded.insert(name.to_owned(), loaded);
        Ok(module)
    }
}
