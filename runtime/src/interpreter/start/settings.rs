//! How Python is to start.

use std::ffi::OsString;

/// The options of [`PythonBuilder`](crate::PythonBuilder), apart from the choice of a Python.
#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::interpreter) struct Settings {
    pub argv: Vec<OsString>,
    pub sys_path: Vec<OsString>,
    pub isolated: bool,
    pub utf8_mode: Option<bool>,
    pub signal_handlers: bool,
}
