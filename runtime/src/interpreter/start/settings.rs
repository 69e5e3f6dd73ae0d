//! How Python is to start.

use std::ffi::OsString;
use std::time::Duration;

use crate::library::files::variable;

/// The options of [`PythonBuilder`](crate::PythonBuilder), apart from the choice of a Python.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "worker", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Settings {
    pub argv: Vec<OsString>,
    pub sys_path: Vec<OsString>,
    pub site_folders: Vec<OsString>,
    pub isolated: bool,
    pub utf8_mode: Option<bool>,
    pub signal_handlers: bool,
    pub exit_wait_limit: Option<Duration>,
}

impl Settings {
    /// The value of one of Python's own variables, which an isolated Python does not see.
    pub(super) fn variable(&self, name: &str) -> Option<OsString> {
        variable(name).filter(|_| !self.isolated)
    }
}
