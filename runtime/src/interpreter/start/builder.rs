//! Options for starting Python.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::time::Duration;

use super::Settings;
use crate::error::Result;
use crate::library::Finder;
use crate::library::files::absolute;
use crate::object::Python;

/// Starts Python with options. Without one, the first [`Python::attach`] starts it with the defaults.
///
/// ```no_run
/// python_capi::Python::builder()
///     .python("/srv/app/venv")
///     .argv(std::env::args_os())
///     .sys_path("/srv/app/plugins")
///     .start()?;
/// # Ok::<(), python_capi::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use = "nothing happens until `start`"]
pub struct PythonBuilder {
    pub(crate) finder: Finder,
    pub(crate) python: Option<OsString>,
    pub(crate) settings: Settings,
}

impl Python<'_> {
    /// Options for starting Python.
    pub fn builder() -> PythonBuilder {
        PythonBuilder::default()
    }
}

impl PythonBuilder {
    /// Chooses the Python, as [`Finder::python`] does.
    pub fn python(mut self, choice: impl AsRef<OsStr>) -> Self {
        self.python = Some(choice.as_ref().to_owned());
        self
    }

    /// Searches with `finder`, for a range of versions or a flavour.
    pub fn finder(mut self, finder: Finder) -> Self {
        self.finder = finder;
        self
    }

    /// Sets `sys.argv`, which is `['']` by default. Python does not read its own options from it.
    pub fn argv(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.settings.argv = arguments
            .into_iter()
            .map(|it| it.as_ref().to_owned())
            .collect();
        self
    }

    /// Puts `folder` on `sys.path`: before Python's own entries, and after those of earlier calls.
    pub fn sys_path(mut self, folder: impl AsRef<Path>) -> Self {
        let folder = absolute(&Path::new(".").join(folder));
        self.settings.sys_path.push(folder.into());
        self
    }

    /// Adds `folder` as `site.addsitedir` does: it comes after Python's own entries of `sys.path`,
    /// and its `.pth` files take effect. This suits a folder that `pip install --target` filled.
    pub fn site_folder(mut self, folder: impl AsRef<Path>) -> Self {
        let folder = absolute(&Path::new(".").join(folder));
        self.settings.site_folders.push(folder.into());
        self
    }

    /// Ignores `PYTHON*` variables and the user's site folder, as `python -I` does. Off by default.
    pub fn isolated(mut self, isolated: bool) -> Self {
        self.settings.isolated = isolated;
        self
    }

    /// Turns UTF-8 mode on or off. By default Python decides, as its executable would.
    pub fn utf8_mode(mut self, utf8_mode: bool) -> Self {
        self.settings.utf8_mode = Some(utf8_mode);
        self
    }

    /// Lets Python turn `SIGINT` into `KeyboardInterrupt`, and ignore `SIGPIPE` and `SIGXFSZ`.
    /// Off by default.
    pub fn signal_handlers(mut self, signal_handlers: bool) -> Self {
        self.settings.signal_handlers = signal_handlers;
        self
    }

    /// Limits how long exit waits for Python's threads that are no daemons, for its executors, and
    /// for cancelled tasks. Those that are left are named on standard error. By default it waits as `python` does.
    pub fn exit_wait_limit(mut self, limit: Duration) -> Self {
        self.settings.exit_wait_limit = Some(limit);
        self
    }

    /// Finds and starts Python, and leaves this thread detached.
    ///
    /// # Errors
    /// No Python is found, it fails to start, it has been finalised, or it is already running and
    /// is not as this builder asks.
    pub fn start(self) -> Result<()> {
        let finder = match self.python {
            Some(choice) => self.finder.python(choice),
            None => self.finder,
        };
        super::start(&finder, self.settings)
    }
}
