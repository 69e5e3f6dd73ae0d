//! Starts the interpreter as its own executable would, by the means that its version has.

use std::ffi::c_int;
#[cfg(feature = "__test_switches")]
use std::sync::atomic::{AtomicBool, Ordering};

use super::settings::Settings;
use super::status::check;
use super::{named_options, platform, wrapper};
use crate::capi::CApi;
use crate::capi::catalog::{constants, offsets};
use crate::capi::offsets::Offset;
use crate::error::Result;
use crate::library::Library;

/// Room for a `PyPreConfig` or a `PyConfig`, seen as `int`s.
#[repr(C, align(16))]
struct Config([c_int; constants::CONFIG_ROOM / size_of::<c_int>()]);

impl Config {
    const EMPTY: Self = Self([0; constants::CONFIG_ROOM / size_of::<c_int>()]);

    fn set(&mut self, member: &Offset, value: bool) -> Result<()> {
        self.0[member.require("starting Python")? / size_of::<c_int>()] = value.into();
        Ok(())
    }
}

static PRECONFIG_UTF8_MODE: &Offset = if cfg!(windows) {
    &offsets::PRECONFIG_UTF8_MODE_ON_WINDOWS
} else {
    &offsets::PRECONFIG_UTF8_MODE_ON_UNIX
};

#[cfg(feature = "__test_switches")]
static ALWAYS_NAMED: AtomicBool = AtomicBool::new(false);

/// Lets the tests start 3.14 and 3.15 in the way that later versions are started.
#[cfg(feature = "__test_switches")]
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
    let utf8_mode = wrapper::value(library, settings, "PYTHONUTF8").map(|value| value == "1");
    let settings = &Settings {
        utf8_mode: settings.utf8_mode.or(utf8_mode),
        ..settings.clone()
    };
    // SAFETY: Python has never run, no other thread is starting it, and each gets a version that it is for.
    unsafe {
        match library.version().minor() {
            ..=7 => with_flags(library, settings),
            #[cfg(feature = "__test_switches")]
            _ if ALWAYS_NAMED.load(Ordering::Relaxed) => {
                named_options::initialize(library, settings)
            }
            _ if offsets::CONFIG_ISOLATED.get().is_some() => with_structs(library, settings),
            _ => named_options::initialize(library, settings),
        }
    }
}

unsafe fn with_structs(library: &Library, settings: &Settings) -> Result<()> {
    let (mut early, mut config) = (Config::EMPTY, Config::EMPTY);
    // SAFETY: Python has never run, and no other thread is starting it. Each `Config` is larger than
    // Python's struct, and the arguments are C strings, which Python copies.
    unsafe {
        CApi::PyPreConfig_InitPythonConfig((&raw mut early).cast())?;
        // Coercion would write LC_CTYPE into the host's environment.
        early.set(&offsets::PRECONFIG_COERCE_C_LOCALE, false)?;
        early.set(&offsets::PRECONFIG_COERCE_C_LOCALE_WARN, false)?;
        early.set(&offsets::PRECONFIG_ISOLATED, settings.isolated)?;
        if let Some(utf8_mode) = settings.utf8_mode {
            early.set(PRECONFIG_UTF8_MODE, utf8_mode)?;
        }
        check(CApi::Py_PreInitialize((&raw const early).cast())?)?;
        platform::coerce_locale(settings);

        CApi::PyConfig_InitPythonConfig((&raw mut config).cast())?;
        config.set(&offsets::CONFIG_ISOLATED, settings.isolated)?;
        config.set(
            &offsets::CONFIG_INSTALL_SIGNAL_HANDLERS,
            settings.signal_handlers,
        )?;
        let flags = wrapper::flags(library, settings);
        if !flags.is_empty() {
            let mut arguments = vec![c"python".as_ptr()];
            arguments.extend(flags.iter().map(|flag| flag.argument.as_ptr()));
            let (count, arguments) = (arguments.len() as _, arguments.as_ptr().cast());
            check(CApi::PyConfig_SetBytesArgv(
                (&raw mut config).cast(),
                count,
                arguments,
            )?)?;
        }
        set_paths(library, settings, false)?;
        let status = CApi::Py_InitializeFromConfig((&raw const config).cast())?;
        raw!(PyConfig_Clear((&raw mut config).cast()));
        check(status)
    }
}

/// Tells Python its executable, and the home that a wrapper gives it.
///
/// # Safety
/// Python's encoding is settled, or will be UTF-8 if `as_utf8`, and it has not started.
unsafe fn set_paths(library: &Library, settings: &Settings, as_utf8: bool) -> Result<()> {
    // SAFETY: the encoding is known, Python has not started, and the string is never freed.
    unsafe {
        platform::set_program_name(library, settings, as_utf8)?;
        match wrapper::value(library, settings, "PYTHONHOME") {
            Some(home) => CApi::Py_SetPythonHome(platform::wide_string(home, as_utf8)?),
            None => Ok(()),
        }
    }
}

/// 3.7 has only global flags, and ends the process if it fails.
unsafe fn with_flags(library: &Library, settings: &Settings) -> Result<()> {
    let symbols = CApi::symbols();
    // SAFETY: no other thread is starting Python, so none reads these `int`s. The options are never freed.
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
        for flag in wrapper::flags(library, settings) {
            (flag.global)()?.write(1);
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
        set_paths(library, settings, utf8_mode)?;
        raw!(Py_InitializeEx(settings.signal_handlers.into()));
    }
    Ok(())
}
