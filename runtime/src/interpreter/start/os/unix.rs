use std::ffi::{CStr, CString, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::ptr::{null, null_mut};

use super::settings::Settings;
use crate::capi::CApi;
use crate::error::{Error, ErrorKind, Result};
use crate::ffi::wchar_t;
use crate::library::Library;
use crate::library::files::variable;
use crate::object::Python;

/// Takes `LC_CTYPE` from the environment, as Python is about to. Says whether that is plain C.
///
/// # Safety
/// Python is about to start, so the host already has to keep its other threads off the locale.
pub unsafe fn set_locale_from_environment() -> bool {
    // SAFETY: the host keeps its other threads off the locale.
    unsafe {
        libc::setlocale(libc::LC_CTYPE, c"".as_ptr());
        locale_is_c()
    }
}

/// # Safety
/// As for [`set_locale_from_environment`].
unsafe fn locale_is_c() -> bool {
    // SAFETY: no other thread sets the locale, so the name stays valid.
    unsafe {
        let name = libc::setlocale(libc::LC_CTYPE, null());
        !name.is_null() && [c"C", c"POSIX"].contains(&CStr::from_ptr(name))
    }
}

/// Moves from the C locale to a UTF-8 one as the executable does, but without setting a variable.
///
/// # Safety
/// Python is about to start, so the host already has to keep its other threads off the locale.
pub unsafe fn coerce_locale(settings: &Settings) {
    let refused = variable("LC_ALL").is_some()
        || settings
            .variable("PYTHONCOERCECLOCALE")
            .is_some_and(|value| value == "0");
    for name in [c"C.UTF-8", c"C.utf8", c"UTF-8"] {
        // SAFETY: the host keeps its other threads off the locale.
        unsafe {
            if !refused && locale_is_c() {
                libc::setlocale(libc::LC_CTYPE, name.as_ptr());
            }
        }
    }
}

/// Tells Python its executable, from which it finds its environment and standard library.
///
/// # Safety
/// Python's encoding is settled, or will be UTF-8 if `as_utf8`, and it has not started.
pub unsafe fn set_program_name(library: &Library, _: &Settings, as_utf8: bool) -> Result<()> {
    let Some(path) = library.executable() else {
        return Ok(());
    };
    // SAFETY: Python has not started, its encoding is known, and the name is never freed.
    unsafe { CApi::Py_SetProgramName(wide_string(path.as_os_str(), as_utf8)?) }
}

/// Decodes `text` as Python would, into a string that is never freed.
///
/// # Safety
/// As for [`set_program_name`].
pub unsafe fn wide_string(text: &OsStr, as_utf8: bool) -> Result<*const wchar_t> {
    if as_utf8 {
        let mut characters = Vec::new();
        for chunk in text.as_bytes().utf8_chunks() {
            characters.extend(chunk.valid().chars().map(u32::from));
            // Python's `surrogateescape`.
            characters.extend(chunk.invalid().iter().map(|&byte| 0xdc00 + u32::from(byte)));
        }
        characters.push(0);
        return Ok(characters.leak().as_ptr().cast());
    }
    let bytes = CString::new(text.as_bytes()).map_err(Error::other)?;
    // SAFETY: Python's encoding is settled, and the argument is a C string.
    let wide = unsafe { CApi::symbols().Py_DecodeLocale().get()?(bytes.as_ptr(), null_mut()) };
    if wide.is_null() {
        let message = format!("the locale cannot decode {}", text.display());
        return Err(Error::with_kind(ErrorKind::Start, message));
    }
    Ok(wide)
}

pub fn after_start(_: Python<'_>) -> Result<()> {
    Ok(())
}
