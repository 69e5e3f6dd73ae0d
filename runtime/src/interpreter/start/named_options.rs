//! Starts a Python that is newer than this crate, through options that need no struct offsets.
//!
//! `PyInitConfig` begins as `python -I`, and refuses the negative value with which an option would
//! be left to its environment variable. So those variables are read here.

use std::ffi::{CStr, CString, OsStr};
use std::path::Path;
use std::ptr::null;

use super::settings::Settings;
use super::status::failure;
use super::{platform, wrapper};
use crate::capi::CApi;
use crate::error::{Error, ErrorKind, Result};
use crate::ffi::PyInitConfig;
use crate::library::Library;

/// Python refuses a lower limit than this on the digits of an `int`, apart from 0.
const FEWEST_DIGITS: i64 = 640;

/// On success the thread is attached.
///
/// # Safety
/// Python has never run, and no other thread is starting it.
pub(super) unsafe fn initialize(library: &Library, settings: &Settings) -> Result<()> {
    // SAFETY: Python has never run, and no other thread is starting it. The configuration is used
    // only between its making and freeing.
    unsafe {
        let locale_is_c = platform::set_locale_from_environment();
        platform::coerce_locale(settings);
        let mut options = options(settings, locale_is_c)?;
        options.extend(
            wrapper::flags(library, settings)
                .iter()
                .map(|flag| (flag.option, 0)),
        );
        let paths = [
            (c"program_name", library.executable().map(Path::as_os_str)),
            (c"home", wrapper::value(library, settings, "PYTHONHOME")),
        ];
        let config = CApi::PyInitConfig_Create()?;
        if config.is_null() {
            return Err(Error::with_kind(ErrorKind::Start, "out of memory"));
        }
        let result = start(config, &options, &paths);
        raw!(PyInitConfig_Free(config));
        result
    }
}

/// # Safety
/// As for [`initialize`], and `config` is live.
unsafe fn start(
    config: *mut PyInitConfig,
    options: &[(&CStr, i64)],
    paths: &[(&CStr, Option<&OsStr>)],
) -> Result<()> {
    let check = |status| {
        if status == Some(0) {
            return Ok(());
        }
        let mut message = null();
        // SAFETY: `config` is live, and keeps its message until the next call on it.
        unsafe {
            raw!(PyInitConfig_GetError(config, &raw mut message));
            Err(failure(message))
        }
    };
    // SAFETY: `config` is live, no other thread is starting Python, and it copies the strings.
    unsafe {
        for &(name, value) in options {
            check(raw!(PyInitConfig_SetInt(config, name.as_ptr(), value)))?;
        }
        for &(name, path) in paths {
            let Some(path) = path else { continue };
            let path = CString::new(path.as_encoded_bytes()).map_err(Error::other)?;
            check(raw!(PyInitConfig_SetStr(
                config,
                name.as_ptr(),
                path.as_ptr()
            )))?;
        }
        check(raw!(Py_InitializeFromInitConfig(config)))
    }
}

/// The options in which the executable would differ from `PyInitConfig`'s defaults.
fn options(settings: &Settings, locale_is_c: bool) -> Result<Vec<(&'static CStr, i64)>> {
    let number = |name, is_valid| number(settings, name, is_valid);
    let is_on = |name| matches!(number(name, |value| value != 0), Ok(Some(_)));
    let seed = match settings.variable("PYTHONHASHSEED") {
        Some(value) if value == "random" => None,
        _ => number("PYTHONHASHSEED", |seed| u32::try_from(seed).is_ok())?,
    };
    let utf8_mode = match settings.utf8_mode {
        Some(chosen) => Some(chosen.into()),
        None => number("PYTHONUTF8", |mode| matches!(mode, 0 | 1))?.or(locale_is_c.then_some(1)),
    };
    let digits = number("PYTHONINTMAXSTRDIGITS", |digits| {
        digits == 0 || digits >= FEWEST_DIGITS
    })?;
    let perf_profiling = match is_on("PYTHON_PERF_JIT_SUPPORT") {
        true => 2,
        false => is_on("PYTHONPERFSUPPORT").into(),
    };
    let flags = [
        (c"isolated", settings.isolated),
        (c"safe_path", settings.isolated),
        (c"use_environment", !settings.isolated),
        (c"user_site_directory", !settings.isolated),
        (c"install_signal_handlers", settings.signal_handlers),
        // On Unix the locale is already set, and Python would undo its coercion.
        (c"configure_locale", cfg!(windows)),
        (c"configure_c_stdio", true),
        (c"pathconfig_warnings", true),
        (c"dev_mode", settings.variable("PYTHONDEVMODE").is_some()),
        (c"use_hash_seed", seed.is_some()),
    ];
    let numbers = [
        (c"hash_seed", seed),
        (c"utf8_mode", utf8_mode),
        (c"int_max_str_digits", digits),
        (c"perf_profiling", Some(perf_profiling)),
        (
            c"tracemalloc",
            number("PYTHONTRACEMALLOC", |frames| frames >= 0)?,
        ),
    ];
    let flags = flags.into_iter().map(|(name, on)| (name, on.into()));
    let numbers = numbers
        .into_iter()
        .filter_map(|(name, value)| Some((name, value?)));
    Ok(flags.chain(numbers).collect())
}

/// The integer in the variable `name`, if that is set.
fn number(settings: &Settings, name: &str, is_valid: fn(i64) -> bool) -> Result<Option<i64>> {
    let Some(text) = settings.variable(name) else {
        return Ok(None);
    };
    match text.to_string_lossy().trim_start().parse() {
        Ok(number) if is_valid(number) => Ok(Some(number)),
        _ => Err(Error::with_kind(
            ErrorKind::Start,
            format!("{name} has an invalid value"),
        )),
    }
}
