//! What the handler on Python's root logger calls.

use std::cell::Cell;

use log::{Level, Record};

use crate::error::Result;
use crate::interpreter::fork;
use crate::object::{Object, Python};

thread_local! {
    /// Whether this thread is inside `log`'s logger, which may itself log to Python.
    static IS_IN_LOGGER: Cell<bool> = const { Cell::new(false) };
}

/// Python has no name for the level of `Trace`.
pub(super) fn python_level(level: Level) -> i64 {
    match level {
        Level::Error => 40,
        Level::Warn => 30,
        Level::Info => 20,
        Level::Debug => 10,
        Level::Trace => 5,
    }
}

/// A module with the functions `log` and `flush`.
pub(super) fn functions(py: Python<'_>) -> Result<Object<'_>> {
    let module = py.empty_module("python_capi")?;
    py.function("log").add_to(&module, log)?;
    py.function("flush").add_to(&module, |py, ()| {
        call_logger(py, || log::logger().flush());
        Ok(())
    })?;
    Ok(module)
}

/// The level, logger, file, line and text of a record.
type Fields<'py> = (i64, Object<'py>, Object<'py>, i64, Object<'py>);

fn log<'py>(py: Python<'py>, (number, name, file, line, text): Fields<'py>) -> Result<()> {
    let level = Level::iter().find(|&level| number >= python_level(level));
    let level = level.unwrap_or(Level::Trace);
    if level > log::max_level() {
        return Ok(());
    }
    let (name, file, text) = (
        name.escaped_text()?,
        file.escaped_text()?,
        text.escaped_text()?,
    );
    call_logger(py, || {
        log::logger().log(
            &Record::builder()
                .level(level)
                .target(&name)
                .file(Some(&file))
                .line(line.try_into().ok())
                .args(format_args!("{text}"))
                .build(),
        );
    });
    Ok(())
}

/// Runs `call` detached, since the logger may wait for a lock whose holder needs the GIL. And it
/// runs between forks, whose child would find the logger's lock held for good.
fn call_logger(py: Python<'_>, call: impl FnOnce() + Send) {
    struct Inside;
    impl Drop for Inside {
        fn drop(&mut self) {
            IS_IN_LOGGER.set(false);
        }
    }
    if !IS_IN_LOGGER.replace(true) {
        let _inside = Inside;
        py.detach(|| fork::between_forks(call));
    }
}
