//! Attaching for a closure that fails with an error type of the user's.

use std::fmt::Display;

use crate::error::{Error, Result};
use crate::object::Python;

impl Python<'_> {
    /// As [`attach`](Self::attach), for a closure that returns an error type of your own.
    ///
    /// ```
    /// use anyhow::Context;
    /// use python_capi::Python;
    ///
    /// fn port(setting: &str) -> anyhow::Result<u16> {
    ///     Python::attach_with_error(|py| {
    ///         let port = py.eval(setting).context("cannot read the setting")?.extract()?;
    ///         anyhow::ensure!(port != 0, "the port is 0");
    ///         Ok(port)
    ///     })
    /// }
    /// assert_eq!(port("400 + 43")?, 443);
    /// # anyhow::Ok(())
    /// ```
    pub fn attach_with_error<T, E: From<Error> + Display>(
        f: impl for<'py> FnOnce(Python<'py>) -> Result<T, E>,
    ) -> Result<T, E> {
        // An exception inside the error keeps its text once it is shown, and then needs no Python.
        Python::attach(|py| Ok(f(py).inspect_err(|error| _ = format!("{error:#}"))))?
    }
}
