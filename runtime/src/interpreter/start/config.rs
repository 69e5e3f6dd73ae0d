//! Starts the interpreter as its own executable would, by the means that its version has.

use std::ffi::{CStr, CString, c_int};
use std::ptr::null;

use super::platform;
use super::settings::Settings;
use crate::catalog::CApi;
use crate::error::{Error, ErrorKind, Result};
use crate::ffi::PyStatus;
use crate::library::Library;
use crate::library::files::variable;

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

/// On success the thread is attached.
///
/// # Safety
/// Python has never run, and no other thread is starting it.
pub(super) unsafe fn initialize(library: &Library, settings: &Settings) -> Result<()> {
    // SAFETY: the caller's promise, and each is given a version that it is for.
    unsafe {
        match library.version().minor() {
            ..=7 => with_flags(library, settings),
            8..=LAST_KNOWN => with_structs(library, settings),
            _ => with_named_options(library, settings),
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
    // SAFETY: the caller's promise, so nothing else reads these `int`s or the locale.
    unsafe {
        let utf8_mode = utf8_mode(settings, platform::set_locale_from_environment());
        symbols.Py_UTF8Mode().get()?.write(utf8_mode.into());
        if settings.isolated {
            symbols.Py_IsolatedFlag().get()?.write(1);
            symbols.Py_IgnoreEnvironmentFlag().get()?.write(1);
            symbols.Py_NoUserSiteDirectory().get()?.write(1);
        }
        platform::set_program_name(library, settings, utf8_mode)?;
        raw!(Py_InitializeEx(settings.signal_handlers.into()));
    }
    Ok(())
}

/// Versions newer than this crate take their options by name, which needs no layout.
unsafe fn with_named_options(library: &Library, settings: &Settings) -> Result<()> {
    let (open, isolated) = (!settings.isolated, settings.isolated);
    let options = [
        (c"isolated", isolated),
        (c"safe_path", isolated),
        (c"use_environment", open),
        (c"user_site_directory", open),
        (c"configure_locale", true),
        (c"install_signal_handlers", settings.signal_handlers),
        (c"utf8_mode", utf8_mode(settings, true)),
    ];
    let executable = library
        .executable()
        .and_then(|path| CString::new(path.to_str()?).ok());
    // SAFETY: the caller's promise. The configuration is used only between its making and freeing.
    unsafe {
        let config = CApi::PyInitConfig_Create()?;
        if config.is_null() {
            return Err(Error::with_kind(ErrorKind::Start, "out of memory"));
        }
        let succeeded = |result| result == Some(0);
        let started = options.iter().all(|&(name, value)| {
            succeeded(raw!(PyInitConfig_SetInt(
                config,
                name.as_ptr(),
                value.into()
            )))
        }) && executable.is_none_or(|path| {
            succeeded(raw!(PyInitConfig_SetStr(
                config,
                c"program_name".as_ptr(),
                path.as_ptr()
            )))
        }) && succeeded(raw!(Py_InitializeFromInitConfig(config)));
        let mut message = null();
        raw!(PyInitConfig_GetError(config, &raw mut message));
        let result = if started {
            Ok(())
        } else {
            Err(failure(message))
        };
        raw!(PyInitConfig_Free(config));
        result
    }
}

fn utf8_mode(settings: &Settings, default: bool) -> bool {
    let variable = variable("PYTHONUTF8").filter(|_| !settings.isolated);
    settings
        .utf8_mode
        .or(variable.map(|value| value == "1"))
        .unwrap_or(default)
}

fn check(status: PyStatus) -> Result<()> {
    match status._type {
        0 => Ok(()),
        // SAFETY: an error's message is a static string.
        1 => Err(unsafe { failure(status.err_msg) }),
        _ => Err(Error::with_kind(
            ErrorKind::Start,
            format!("it asked to exit with code {}", status.exitcode),
        )),
    }
}

/// # Safety
/// `message` is null or a C string.
unsafe fn failure(message: *const std::ffi::c_char) -> Error {
    // SAFETY: the caller's promise.
    let text = (!message.is_null()).then(|| unsafe { CStr::from_ptr(message) });
    Error::with_kind(
        ErrorKind::Start,
        text.unwrap_or(c"no reason given").to_string_lossy(),
    )
}
