//! Python's log records to the `log` crate, and the reverse. Needs the feature `logging`.
//!
//! A host calls [`python_to_log`], and an extension [`log_to_python`]. See
//! [the manual](crate::manual::logging).

mod delivery;
mod handler;
mod main_thread;
mod queue;

use log::LevelFilter;

use crate::api::embedded;
use crate::error::{Error, Result};
use crate::interpreter::hook;
use crate::object::{Handle, Object, Python};
use crate::process::OnceCell;

/// Set once `log`'s logger is the one that sends to Python.
static IS_LOGGER: OnceCell<()> = OnceCell::new();

/// Sends what reaches Python's root logger to the logger of the `log` crate.
///
/// A record keeps its level, file and line. Its target is the name of its logger, and any traceback
/// follows its message. The root logger's level is lowered to [`log::max_level`], so install
/// your logger first, and call this again if you raise that.
///
/// ```
/// python_capi::Python::attach(|py| {
///     python_capi::logging::python_to_log(py)?;
///     py.run("import logging; logging.getLogger('plugin').warning('%d rows are bad', 3)")
/// })?;
/// # Ok::<(), python_capi::Error>(())
/// ```
///
/// After [`log_to_python`] this does nothing, since the records are where `log` would send them.
pub fn python_to_log(py: Python<'_>) -> Result<()> {
    if IS_LOGGER.get().is_none() {
        let lowest = log::max_level().to_level().map(handler::python_level);
        function(py, "add_handler")?.call((lowest,))?;
    }
    // Another thread may have called `log_to_python` meanwhile.
    remove_handler_if_logger(py)
}

/// Makes Python's `logging` the logger of the `log` crate, for records up to `max_level`.
///
/// The target `a::b` is the logger `a.b`, whose own level and filters apply too. A call that logs
/// never runs Python and never waits for it: the record is queued, and
/// [arrives soon](crate::manual::logging#when-a-record-arrives).
///
/// ```
/// use python_capi::{Object, Result};
///
/// python_capi::extension!(storage, init);
///
/// fn init(module: &Object<'_>) -> Result<()> {
///     python_capi::logging::log_to_python(module.py(), log::LevelFilter::Debug)
/// }
/// # fn main() {}
/// ```
///
/// # Errors
/// `Unsupported` if this program or library has installed another logger. Calling this again is no
/// error, and sets the level.
pub fn log_to_python(py: Python<'_>, max_level: LevelFilter) -> Result<()> {
    IS_LOGGER.get_or_try_init(py, || {
        let call_at_shutdown = function(py, "call_at_shutdown")?;
        log::set_logger(&queue::Logger).map_err(|_| {
            let message = "cannot send `log` to Python, since it has a logger already";
            Error::unsupported(message)
        })?;
        let flush = py
            .function("flush")
            .build(|py, ()| delivery::deliver_here(py))?;
        let close = py.function("close").build(|py, ()| delivery::close(py))?;
        call_at_shutdown.call((flush, close))?;
        hook::at_fork(py, "before", delivery::pause)?;
        hook::at_fork(py, "after_in_parent", delivery::resume)?;
        hook::at_fork(py, "after_in_child", main_thread::prepare)?;
        main_thread::prepare(py)
    })?;
    remove_handler_if_logger(py)?;
    log::set_max_level(max_level);
    Ok(())
}

/// With both directions on, each record would go round for ever.
fn remove_handler_if_logger(py: Python<'_>) -> Result<()> {
    if IS_LOGGER.get().is_some() {
        function(py, "remove_handler")?.call(())?;
    }
    Ok(())
}

/// A function of `records.py`.
fn function<'py>(py: Python<'py>, name: &str) -> Result<Object<'py>> {
    static GLOBALS: OnceCell<Handle> = OnceCell::new();
    let globals = GLOBALS.get_or_try_init(py, || {
        let given = [("rust", handler::functions(py)?)];
        embedded::run(py, "logging", include_str!("records.py"), &given).map(Object::unbind)
    })?;
    globals.bind(py).get_item(name)
}
