//! Starts the interpreter as its own executable would, by the means that its version has.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, Ordering};

use super::settings::Settings;
use super::status::check;
use super::{named_options, platform};
use crate::capi::CApi;
use crate::error::Result;
use crate::library::Library;

/// The last version whose headers the two structs below were compared with.
const LAST_KNOWN: u8 = 15;

/// The first fields of `PyPreConfig`, which have not moved since 3.8, and room for the rest. All are
/// `int`s, so their places do not depend on the size of a pointer.
#[repr(C, align(16))]
#[derive(Default)]
struct PreConfig {
    _kind: c_int,
    _parse_argv: c_int,
    isolated: c_int,
    _use_environment: c_int,
    _configure_locale: c_int,
    coerce_c_locale: c_int,
    coerce_c_locale_warn: c_int,
    #[cfg(windows)]
    _legacy_fs_encoding: c_int,
    utf8_mode: c_int,
    _rest: [u64; 16],
}

/// Likewise for `PyConfig`, which has never been longer than 472 bytes.
#[repr(C, align(16))]
#[derive(Default)]
struct Config {
    _kind: c_int,
    isolated: c_int,
    _use_environment: c_int,
    _dev_mode: c_int,
    install_signal_handlers: c_int,
    _rest: [[u64; 32]; 8],
}

static ALWAYS_NAMED: AtomicBool = AtomicBool::new(false);

/// Lets the tests start 3.14 and 3.15 in the way that later versions are started.
pub fn start_with_named_options() {
    ALWAYS_NAMED.store(true, Ordering::Relaxed);
}

/// On success the thread is attached.
///
/// Python sets the C library's `LC_CTYPE` locale as it starts, and so does this. Nothing can keep a
/// host's other threads from using the locale meanwhile, so docs/safety.md asks that of the host.
///
/// # Safety
/// Python has never run, and no other thread is starting it.
pub(super) unsafe fn initialize(library: &Library, settings: &Settings) -> Result<()> {
    // SAFETY: the caller's promise, and each is given a version that it is for.
    unsafe {
        match library.version().minor() {
            ..=7 => with_flags(library, settings),
            _ if ALWAYS_NAMED.load(Ordering::Relaxed) => {
                named_options::initialize(library, settings)
            }
            8..=LAST_KNOWN => with_structs(library, settings),
            _ => named_options::initialize(library, settings),
        }
    }
}

unsafe fn with_structs(library: &Library, settings: &Settings) -> Result<()> {
    let (mut early, mut config) = (PreConfig::default(), Config::default());
    // SAFETY: the caller's promise. Both structs are larger than Python's, and start as they do.
    unsafe {
        CApi::PyPreConfig_InitPythonConfig((&raw mut early).cast())?;
        // Coercion would write LC_CTYPE into the host's environment.
        (early.coerce_c_locale, early.coerce_c_locale_warn) = (0, 0);
        early.isolated = settings.isolated.into();
        early.utf8_mode = settings.utf8_mode.map_or(early.utf8_mode, c_int::from);
        check(CApi::Py_PreInitialize((&raw const early).cast())?)?;
        platform::coerce_locale(settings);

        CApi::PyConfig_InitPythonConfig((&raw mut config).cast())?;
        config.isolated = settings.isolated.into();
        config.install_signal_handlers = settings.signal_handlers.into();
        platform::set_program_name(library, settings, false)?;
        let status = CApi::Py_InitializeFromConfig((&raw const config).cast())?;
        raw!(PyConfig_Clear((&raw mut config).cast()));
        check(status)
    }
}

/// 3.7 has only global flags, and ends the process if it fails.
unsafe fn with_flags(library: &Library, settings: &Settings) -> Result<()> {
    let symbols = CApi::symbols();
    // SAFETY: the caller's promise, so nothing else reads these `int`s. The options are never freed.
    unsafe {
        let locale_is_c = platform::set_locale_from_environment();
        let chosen = settings.variable("PYTHONUTF8").map(|value| value == "1");
        let utf8_mode = settings.utf8_mode.or(chosen).unwrap_or(locale_is_c);
        symbols.Py_UTF8Mode().get()?.write(utf8_mode.into());
        if settings.isolated {
            symbols.Py_IsolatedFlag().get()?.write(1);
            symbols.Py_IgnoreEnvironmentFlag().get()?.write(1);
            symbols.Py_NoUserSiteDirectory().get()?.write(1);
        }
        // In 3.7 only the executable's `main` turns these two variables into warning options.
        let dev_mode = settings.variable("PYTHONDEVMODE").map(|_| "default");
        let warnings = settings.variable("PYTHONWARNINGS").unwrap_or_default();
        for option in dev_mode
            .into_iter()
            .chain(warnings.to_string_lossy().split(','))
        {
            if !option.is_empty() {
                CApi::PySys_AddWarnOption(platform::wide_string(option.as_ref(), utf8_mode)?)?;
            }
        }
        platform::set_program_name(library, settings, utf8_mode)?;
        raw!(Py_InitializeEx(settings.signal_handlers.into()));
    }
    Ok(())
}
