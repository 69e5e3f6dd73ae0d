//! CPython's reports of a failed start, as errors.

use std::ffi::{CStr, c_char};

use crate::error::{Error, ErrorKind, Result};
use crate::ffi::PyStatus;

pub(super) fn check(status: PyStatus) -> Result<()> {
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
pub(super) unsafe fn failure(message: *const c_char) -> Error {
    // SAFETY: `message` is a C string, since it is not null.
    let text = (!message.is_null()).then(|| unsafe { CStr::from_ptr(message) });
    Error::with_kind(
        ErrorKind::Start,
        text.unwrap_or(c"no reason given").to_string_lossy(),
    )
}
