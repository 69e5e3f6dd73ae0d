//! On Windows the channel is a named pipe. The host's job object limits the worker, and ends it.

use std::ffi::OsStr;
use std::fs::File;
use std::io;

use windows_sys::Win32::System::Console::{
    GetStdHandle, STD_ERROR_HANDLE, STD_OUTPUT_HANDLE, SetStdHandle,
};

use crate::worker::message::Start;

/// The programs that a job starts do not inherit this handle.
pub fn take_channel(name: &OsStr) -> io::Result<&'static File> {
    if !name.as_encoded_bytes().starts_with(br"\\.\pipe\") {
        return Err(io::Error::other("no pool started this process; unset it"));
    }
    let pipe = File::options().read(true).write(true).open(name)?;
    Ok(Box::leak(Box::new(pipe)))
}

/// What is done before Python starts.
pub fn prepare(settings: &Start) -> io::Result<()> {
    if settings.is_test {
        // SAFETY: this only changes which open handle Rust prints to. Python redirects its own.
        unsafe { SetStdHandle(STD_OUTPUT_HANDLE, GetStdHandle(STD_ERROR_HANDLE)) };
    }
    Ok(())
}
