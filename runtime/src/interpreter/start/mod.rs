//! Starting Python, once.

pub(super) mod builder;
mod config;
mod environment;
mod named_options;
#[cfg_attr(unix, path = "os/unix.rs")]
#[cfg_attr(windows, path = "os/windows.rs")]
mod platform;
mod settings;
mod status;
mod wrapper;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::OsString;

use super::exit::gate;
use super::thread::thread_state;
use super::{exit, hook};
use crate::capi::CApi;
use crate::error::{Error, ErrorKind, Result};
use crate::library::{Finder, Library, process_lock, static_python};
use crate::object::Python;
use crate::object::attached::is_attached;
use crate::process::OnceCell;
#[cfg(feature = "__test_switches")]
pub use config::start_with_named_options;
pub(crate) use settings::Settings;

/// How Python came to run. It is set once, since a start that failed cannot be repeated.
enum Outcome {
    Started(Settings),
    Joined,
    Failed(String),
}

static OUTCOME: OnceCell<Outcome> = OnceCell::new();

thread_local! {
    static STARTING: Cell<bool> = const { Cell::new(false) };
    static STARTED_HERE: Cell<bool> = const { Cell::new(false) };
}

/// Starts Python unless it is running, and leaves the starting thread detached.
pub(super) fn ensure_started() -> Result<()> {
    start(&Finder::new(), Settings::default())
}

/// Whether this thread started Python. `None` if this crate did not.
pub(super) fn started_on_this_thread() -> Option<bool> {
    matches!(OUTCOME.get(), Some(Outcome::Started(_))).then(|| STARTED_HERE.get())
}

/// As [`started_on_this_thread`], and also while it is doing so.
#[inline]
pub(super) fn is_starting_thread() -> bool {
    STARTED_HERE.get()
}

pub(super) fn start(finder: &Finder, settings: Settings) -> Result<()> {
    let library = finder.find()?;
    let outcome = match OUTCOME.get() {
        Some(outcome) => outcome,
        None => start_or_join(&library, &settings)?,
    };
    match outcome {
        Outcome::Failed(message) => Err(Error::with_kind(ErrorKind::Start, message)),
        _ if CApi::Py_IsFinalizing()? => Err(gate::finalized()),
        Outcome::Started(own) if *own == settings => Ok(()),
        _ if settings == Settings::default() => Ok(()),
        _ => Err(Error::with_kind(
            ErrorKind::AlreadyLoaded,
            "Python is already running, so the builder's options cannot apply; start it before the first attach",
        )),
    }
}

fn start_or_join(library: &Library, settings: &Settings) -> Result<&'static Outcome> {
    let still_starting = || {
        let message = "Python is still starting on this thread; attach once it has started";
        Error::with_kind(ErrorKind::Start, message)
    };
    if STARTING.get() {
        return Err(still_starting());
    }
    let Some(_lock) = process_lock::acquire().map_err(Error::from_load)? else {
        // The holder may be in the middle of starting Python, and will record the outcome itself.
        return has_run()?
            .then_some(&Outcome::Joined)
            .ok_or_else(still_starting);
    };
    if let Some(outcome) = OUTCOME.get() {
        return Ok(outcome);
    }
    if has_run()? {
        return Ok(OUTCOME.get_or_init(|| Outcome::Joined));
    }
    let failure = |cause: &str| format!("Python {} could not start: {cause}", library.version());
    // Nothing has been touched yet, so the program may mend the cause and try again.
    let is_static = environment::check(library, settings)
        .and_then(|()| static_python::before_start())
        .map_err(|cause| Error::with_kind(ErrorKind::Start, failure(&cause)))?;
    STARTING.set(true);
    let outcome = match launch(library, settings, is_static) {
        Ok(()) => Outcome::Started(settings.clone()),
        Err(cause) => Outcome::Failed(failure(&format!(
            "{cause}; {}",
            environment::advice(library, settings)
        ))),
    };
    STARTING.set(false);
    Ok(OUTCOME.get_or_init(|| outcome))
}

/// Whether Python is running, or ever was.
///
/// From 3.15, `sitecustomize` and `.pth` files can call us before Python counts as initialised.
fn has_run() -> Result<bool> {
    // SAFETY: it is called only while attached, and its result is not used as a frame.
    let runs_code = || unsafe { raw!(PyEval_GetFrame()) }.is_some_and(|frame| !frame.is_null());
    Ok(CApi::Py_IsInitialized()? || CApi::Py_IsFinalizing()? || is_attached() && runs_code())
}

/// Starts and prepares Python, then detaches. The error is text, since
/// no Python object may outlive a start that failed.
fn launch(library: &Library, settings: &Settings, is_static: bool) -> Result<(), String> {
    // SAFETY: Python has never run, and the caller holds the process lock. That excludes every other
    // start by this crate, and docs/safety.md asks other code not to start Python meanwhile.
    unsafe { config::initialize(library, settings) }.map_err(|error| error.to_string())?;
    // SAFETY: starting left this thread attached, and it stays so until the call below.
    let py = unsafe { Python::assume_attached() };
    STARTED_HERE.set(true);
    let prepared = prepare(py, settings, is_static).map_err(|error| error.to_string());
    // SAFETY: the thread is attached, and no object is left.
    unsafe { raw!(PyEval_SaveThread()) };
    prepared
}

fn prepare(py: Python<'_>, settings: &Settings, is_static: bool) -> Result<()> {
    if is_static && py.library().version() >= (3, 14) {
        // `os.reload_environ` calls this, which would read the executable's snapshot.
        let replacement = hook::callable(py, live_environment)?;
        py.import("os")?.setattr("_create_environ", replacement)?;
    }
    if !settings.signal_handlers {
        restore_default_sigint(py)?;
    }
    let sys = py.import("sys")?;
    match settings.argv.is_empty() {
        true => sys.setattr("argv", py.list([""])?)?,
        false => sys.setattr(
            "argv",
            py.list(settings.argv.iter().map(OsString::as_os_str))?,
        )?,
    }
    platform::after_start(py)?;
    wrapper::after_start(py, settings)?;
    let path = sys.getattr("path")?;
    for folder in settings.sys_path.iter().rev() {
        path.call_method("insert", (0, folder.as_os_str()))?;
    }
    for folder in &settings.site_folders {
        py.import("site")?
            .call_method("addsitedir", (folder.as_os_str(),))?;
    }
    exit::install(py, settings.exit_wait_limit)?;
    super::thread::attach::prepare(py);
    thread_state::list(py)
}

/// The process's variables, as bytes. Of two with one name, Python keeps the first.
fn live_environment(_: Python<'_>) -> Result<BTreeMap<Vec<u8>, Vec<u8>>> {
    let mut variables = BTreeMap::new();
    for (name, value) in std::env::vars_os() {
        let entry = variables.entry(name.into_encoded_bytes());
        entry.or_insert(value.into_encoded_bytes());
    }
    Ok(variables)
}

/// The first import of `_signal` takes over a default `SIGINT`, whatever Python was told.
///
/// Python is asked rather than the C library, since on Windows the program may use another.
fn restore_default_sigint(py: Python<'_>) -> Result<()> {
    let signal = py.import("_signal")?;
    let interrupt = signal.getattr("SIGINT")?;
    let handler = signal.call_method("getsignal", (&interrupt,))?;
    if handler.is(&signal.getattr("default_int_handler")?) {
        signal.call_method("signal", (interrupt, signal.getattr("SIG_DFL")?))?;
    }
    Ok(())
}
