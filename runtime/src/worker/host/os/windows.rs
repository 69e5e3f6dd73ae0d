//! On Windows a worker is in a job object, and its channel is a named pipe.

use std::io;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::ptr::{null, null_mut};

use windows_sys::Win32::Foundation::{
    ERROR_IO_PENDING, ERROR_PIPE_CONNECTED, HANDLE, INVALID_HANDLE_VALUE, WAIT_OBJECT_0,
};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_FIRST_PIPE_INSTANCE, FILE_FLAG_OVERLAPPED, PIPE_ACCESS_DUPLEX, ReadFile, WriteFile,
};
use windows_sys::Win32::System::IO::{CancelIoEx, GetOverlappedResult, OVERLAPPED};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOB_OBJECT_LIMIT_PROCESS_MEMORY,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation,
    SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::Pipes::{
    ConnectNamedPipe, CreateNamedPipeW, PIPE_REJECT_REMOTE_CLIENTS,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, CreateEventW, WaitForSingleObject,
};

use super::watch::Watch;
use crate::worker::VARIABLE;

/// The size of the pipe's buffers, and the most that one call moves.
const CHUNK: u32 = 1 << 20;

pub fn spawn(mut command: Command, memory_limit: Option<u64>) -> io::Result<(Process, Channel)> {
    let name = format!(r"\\.\pipe\{}", super::unique_name());
    let (channel, job) = (Channel::new(&name)?, job_object(memory_limit)?);
    command.env(VARIABLE, name).stdin(Stdio::null());
    // The new group keeps the host's Ctrl-C from the worker.
    let child = command.creation_flags(CREATE_NEW_PROCESS_GROUP).spawn()?;
    let mut process = Process { child, job };
    // The worker runs no Python before the host's first message, so it has started nothing yet.
    let (job, child) = (process.job.as_raw_handle(), process.child.as_raw_handle());
    // SAFETY: both handles are open.
    match check(unsafe { AssignProcessToJobObject(job, child) }) {
        Err(error) if !process.has_ended() => Err(error),
        _ => Ok((process, channel)),
    }
}

/// A handle is inherited only if its owner asks for that.
pub fn inheritable_descriptors() -> Vec<i32> {
    Vec::new()
}

/// Its processes die when the host does, and show no dialog when they crash.
fn job_object(memory_limit: Option<u64>) -> io::Result<OwnedHandle> {
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    if let Some(bytes) = memory_limit {
        limits.BasicLimitInformation.LimitFlags |= JOB_OBJECT_LIMIT_PROCESS_MEMORY;
        limits.ProcessMemoryLimit = bytes.try_into().unwrap_or(usize::MAX);
    }
    let (class, size) = (
        JobObjectExtendedLimitInformation,
        size_of_val(&limits) as u32,
    );
    // SAFETY: the handle is new, and the pointer and the size are those of this class's struct.
    unsafe {
        let job = own(CreateJobObjectW(null(), null()))?;
        let limits = (&raw const limits).cast();
        check(SetInformationJobObject(
            job.as_raw_handle(),
            class,
            limits,
            size,
        ))
        .map(|()| job)
    }
}

pub struct Process {
    child: Child,
    job: OwnedHandle,
}

impl Process {
    pub fn has_ended(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }

    /// Kills whatever is left of the worker and of the processes that it started.
    pub fn kill(&mut self) -> Option<ExitStatus> {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.job.as_raw_handle(), 1) };
        // It may not have joined the job object.
        _ = self.child.kill();
        self.child.wait().ok()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

pub struct Channel {
    pipe: OwnedHandle,
    /// Set when an operation on the pipe ends.
    event: OwnedHandle,
    is_connected: bool,
}

impl Channel {
    fn new(name: &str) -> io::Result<Self> {
        let name = Vec::from_iter(name.encode_utf16().chain([0]));
        let access = PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE;
        let mode = PIPE_REJECT_REMOTE_CLIENTS;
        // SAFETY: the name ends with NUL, and both handles are new.
        unsafe {
            Ok(Self {
                pipe: own(CreateNamedPipeW(
                    name.as_ptr(),
                    access,
                    mode,
                    1,
                    CHUNK,
                    CHUNK,
                    0,
                    null(),
                ))?,
                event: own(CreateEventW(null(), 1, 0, null()))?,
                is_connected: false,
            })
        }
    }

    /// The worker speaks first, so the first read waits for it to open the pipe.
    pub fn read(&mut self, buffer: &mut [u8], watch: &mut Watch<'_>) -> io::Result<usize> {
        if !std::mem::replace(&mut self.is_connected, true)
            // SAFETY: `transfer` gives an open pipe, and waits for the operation to end.
            && let Err(error) = self.transfer(watch, |pipe, it| unsafe { ConnectNamedPipe(pipe, it) })
            && error.raw_os_error() != Some(ERROR_PIPE_CONNECTED as i32)
        {
            return Err(error);
        }
        let size = buffer.len().min(CHUNK as usize) as u32;
        // SAFETY: the buffer has that size, and `transfer` waits for the operation to end.
        self.transfer(watch, |pipe, it| unsafe {
            ReadFile(pipe, buffer.as_mut_ptr(), size, null_mut(), it)
        })
    }

    pub fn write(&mut self, bytes: &[u8], watch: &mut Watch<'_>) -> io::Result<usize> {
        let size = bytes.len().min(CHUNK as usize) as u32;
        // SAFETY: the slice has that size, and `transfer` waits for the operation to end.
        self.transfer(watch, |pipe, it| unsafe {
            WriteFile(pipe, bytes.as_ptr(), size, null_mut(), it)
        })
    }

    /// Begins an operation, and returns only when it has ended or has been cancelled.
    fn transfer(
        &self,
        watch: &mut Watch<'_>,
        begin: impl FnOnce(HANDLE, *mut OVERLAPPED) -> i32,
    ) -> io::Result<usize> {
        let (pipe, event) = (self.pipe.as_raw_handle(), self.event.as_raw_handle());
        let mut operation = OVERLAPPED {
            hEvent: event,
            ..OVERLAPPED::default()
        };
        let operation = &raw mut operation;
        let mut is_pending = match check(begin(pipe, operation)) {
            Ok(()) => false,
            Err(error) if error.raw_os_error() == Some(ERROR_IO_PENDING as i32) => true,
            Err(error) => return Err(error),
        };
        let (mut count, mut reason) = (0, None);
        // SAFETY: the handles are open, and the last call waits until `operation` is no longer used.
        unsafe {
            while is_pending && reason.is_none() {
                let wait = watch.next_wait();
                let milliseconds = wait.as_ref().map_or(0, |&it| it.into());
                is_pending = WaitForSingleObject(event, milliseconds) != WAIT_OBJECT_0;
                reason = wait.err();
            }
            if is_pending {
                CancelIoEx(pipe, operation);
            }
            match check(GetOverlappedResult(pipe, operation, &raw mut count, 1)) {
                Ok(()) => Ok(count as usize),
                Err(error) => Err(reason.unwrap_or(error)),
            }
        }
    }
}

/// # Safety
/// `handle` is what a call has just returned, and has no other owner.
unsafe fn own(handle: HANDLE) -> io::Result<OwnedHandle> {
    check((!handle.is_null() && handle != INVALID_HANDLE_VALUE).into())?;
    // SAFETY: it is open, and the caller gives it up.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}

fn check(success: i32) -> io::Result<()> {
    match success {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}
