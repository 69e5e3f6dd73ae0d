//! On Unix a worker leads a process group, and its channel is a socket pair.

use std::io::{self, ErrorKind, Read};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus};

use super::watch::Watch;
use crate::worker::VARIABLE;

/// The worker limits its own memory.
///
/// Passing the socket as standard input lets the standard library use `posix_spawn`, which neither
/// copies a large host nor runs its fork handlers.
pub fn spawn(mut command: Command, _: Option<u64>) -> io::Result<(Process, Channel)> {
    let (ours, theirs) = UnixStream::pair()?;
    ours.set_nonblocking(true)?;
    // A program that reads its input in place of calling `serve` must not wait for any.
    theirs.set_nonblocking(true)?;
    command.env(VARIABLE, "stdin").stdin(OwnedFd::from(theirs));
    let child = command.process_group(0).spawn()?;
    Ok((Process(Some(child)), Channel(ours)))
}

/// Those that C code opened without `FD_CLOEXEC`. `posix_spawn` leaves them open, so the worker closes them.
pub fn inheritable_descriptors() -> Vec<i32> {
    let entries = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let numbers = entries.filter_map(|it| it.file_name().to_str()?.parse().ok());
    // SAFETY: the call only asks.
    let is_inherited = |&number: &i32| unsafe { libc::fcntl(number, libc::F_GETFD) } == 0;
    numbers
        .filter(|&it| it > libc::STDERR_FILENO)
        .filter(is_inherited)
        .collect()
}

/// It is not waited for until its group is killed, so that no other process can have its id by then.
pub struct Process(Option<Child>);

impl Process {
    pub fn has_ended(&mut self) -> bool {
        self.0.as_ref().and_then(has_ended).unwrap_or(true)
    }

    /// Kills whatever is left of the worker and of the processes that it started.
    pub fn kill(&mut self) -> Option<ExitStatus> {
        let mut child = self.0.take()?;
        let (id, has_ended) = (child.id() as libc::pid_t, has_ended(&child));
        // SAFETY: neither call touches memory, and signal 0 only asks whether a process has the id.
        unsafe {
            let is_reused = has_ended.is_none() && libc::kill(id, 0) == 0;
            if !is_reused {
                libc::killpg(id, libc::SIGKILL);
            }
        }
        // A job may have moved the worker to another group.
        if !has_ended? {
            child.kill().ok()?;
        }
        child.wait().ok()
    }
}

/// `None` if other code in the host has waited for the child, whose id is then free.
fn has_ended(child: &Child) -> Option<bool> {
    let options = libc::WEXITED | libc::WNOHANG | libc::WNOWAIT;
    // SAFETY: zeros are a valid `siginfo_t`, which the call fills if the child has ended.
    unsafe {
        let mut found: libc::siginfo_t = std::mem::zeroed();
        let status = libc::waitid(libc::P_PID, child.id(), &raw mut found, options);
        (status == 0).then_some(found.si_signo != 0)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

pub struct Channel(UnixStream);

impl Channel {
    pub fn read(&mut self, buffer: &mut [u8], watch: &mut Watch<'_>) -> io::Result<usize> {
        self.transfer(libc::POLLIN, watch, || (&self.0).read(buffer))
    }

    pub fn write(&mut self, bytes: &[u8], watch: &mut Watch<'_>) -> io::Result<usize> {
        self.transfer(libc::POLLOUT, watch, || {
            // A host that is written in C may not ignore `SIGPIPE`.
            let (socket, flags) = (self.0.as_raw_fd(), libc::MSG_NOSIGNAL);
            // SAFETY: the pointer and the length are those of a slice.
            let count = unsafe { libc::send(socket, bytes.as_ptr().cast(), bytes.len(), flags) };
            usize::try_from(count).map_err(|_| io::Error::last_os_error())
        })
    }

    fn transfer(
        &self,
        events: i16,
        watch: &mut Watch<'_>,
        mut attempt: impl FnMut() -> io::Result<usize>,
    ) -> io::Result<usize> {
        let mut socket = libc::pollfd {
            fd: self.0.as_raw_fd(),
            events,
            revents: 0,
        };
        loop {
            match attempt() {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                outcome => return outcome,
            }
            let wait = watch.next_wait();
            let milliseconds = wait.as_ref().map_or(0, |&it| it.into());
            // SAFETY: the pointer is to one `pollfd`.
            if unsafe { libc::poll(&raw mut socket, 1, milliseconds) } <= 0 {
                wait?;
            }
        }
    }
}
