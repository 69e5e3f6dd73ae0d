//! On Unix the channel is a socket that arrives as standard input, and a thread watches the host.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsFd, AsRawFd, FromRawFd};
use std::os::unix::net::UnixStream;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use super::IS_BUSY;
use crate::worker::message::Start;

/// The channel is moved this high, away from the descriptors that a stray write would name.
const FIRST_DESCRIPTOR: i32 = 200;
const WATCH_INTERVAL_MS: i32 = 50;

/// It is -1 in the child of a fork.
static CHANNEL: AtomicI32 = AtomicI32::new(-1);
static PARENT: AtomicI32 = AtomicI32::new(0);

/// Takes the channel out of reach of `input()`, of the programs that a job starts and of its forks.
pub fn take_channel(_: &OsStr) -> io::Result<&'static UnixStream> {
    extern "C" fn close_in_fork() {
        // SAFETY: the child never uses the channel, which is never dropped. -1 is refused.
        unsafe { libc::close(CHANNEL.swap(-1, Relaxed)) };
    }
    let mut channel = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    // This fails for what is no socket.
    if channel.take_error().is_err() {
        return Err(io::Error::other("no pool started this process; unset it"));
    }
    channel.set_nonblocking(false)?;
    let nothing = File::open("/dev/null")?;
    // SAFETY: the descriptors are open, and the new one has no other owner. Standard input stays open.
    unsafe {
        if let high @ 0.. = libc::fcntl(0, libc::F_DUPFD_CLOEXEC, FIRST_DESCRIPTOR) {
            channel = UnixStream::from_raw_fd(high);
        }
        check(libc::dup2(nothing.as_raw_fd(), 0))?;
        PARENT.store(libc::getppid(), Relaxed);
        CHANNEL.store(channel.as_raw_fd(), Relaxed);
        libc::pthread_atfork(None, None, Some(close_in_fork));
    }
    Ok(Box::leak(Box::new(channel)))
}

/// What is done before Python starts.
pub fn prepare(settings: &Start) -> io::Result<()> {
    // It is registered before Python's last steps, and so runs after them.
    extern "C" fn after_exit() {
        if CHANNEL.load(Relaxed) != -1 && is_host_gone(0) {
            // SAFETY: null stands for all of C's streams.
            unsafe { libc::fflush(null_mut()) };
            kill_group();
        }
    }
    reset_signals();
    close_inherited(&settings.inherited);
    leave_terminal();
    // SAFETY: the handler lives as long as the program.
    unsafe { libc::atexit(after_exit) };
    // macOS does not apply `RLIMIT_DATA` to mappings.
    let is_measured = cfg!(target_os = "macos");
    let measured_limit = settings.memory_limit.filter(|_| is_measured);
    let watcher = thread::Builder::new().name("python-capi-host".to_owned());
    let grace_period = settings.grace_period;
    watcher.spawn(move || watch(measured_limit, grace_period))?;
    (settings.memory_limit.filter(|_| !is_measured)).map_or(Ok(()), limit_data)
}

fn reset_signals() {
    // SAFETY: the set is initialised before it is read.
    unsafe {
        // Rust's handlers would swallow a signal that `faulthandler` raises again.
        libc::signal(libc::SIGSEGV, libc::SIG_DFL);
        libc::signal(libc::SIGBUS, libc::SIG_DFL);
        // If the host ignores this one, `subprocess` would report success for every child.
        libc::signal(libc::SIGCHLD, libc::SIG_DFL);
        // The mask is that of whichever thread of the host started this worker.
        let mut none = std::mem::zeroed();
        libc::sigemptyset(&raw mut none);
        libc::pthread_sigmask(libc::SIG_SETMASK, &raw const none, null_mut());
    }
}

/// A worker would keep the host's sockets open, and its files locked.
fn close_inherited(descriptors: &[i32]) {
    for &number in descriptors {
        // SAFETY: the descriptor is the host's, so nothing here owns it. If the host closed it just
        // before the spawn, and Rust has used its number here, it has `FD_CLOEXEC`.
        unsafe {
            if libc::fcntl(number, libc::F_GETFD) == 0 {
                libc::close(number);
            }
        }
    }
}

/// The host's terminal takes a worker for a background job, and would stop one that reads or writes.
fn leave_terminal() {
    if let Ok(terminal) = File::open("/dev/tty") {
        // SAFETY: the descriptor is open, and the request takes no argument.
        unsafe { libc::ioctl(terminal.as_raw_fd(), libc::TIOCNOTTY as _) };
    }
}

fn limit_data(bytes: u64) -> io::Result<()> {
    // SAFETY: zeros are a valid `rlimit`, and both calls get a pointer to it.
    unsafe {
        let mut limit: libc::rlimit = std::mem::zeroed();
        check(libc::getrlimit(libc::RLIMIT_DATA, &raw mut limit))?;
        let bytes = libc::rlim_t::try_from(bytes).unwrap_or(libc::RLIM_INFINITY);
        limit.rlim_cur = limit.rlim_cur.min(bytes);
        limit.rlim_max = limit.rlim_cur;
        check(libc::setrlimit(libc::RLIMIT_DATA, &raw const limit))
    }
}

/// This needs no GIL, so it ends a worker that is stuck in C too.
fn watch(measured_limit: Option<u64>, grace_period: Duration) {
    while !is_host_gone(WATCH_INTERVAL_MS) {
        if measured_limit.is_some_and(|limit| peak_memory() > limit) {
            _ = io::stderr().write_all(b"python-capi: a worker has passed its memory limit\n");
            kill_group();
        }
    }
    if !IS_BUSY.load(Relaxed) {
        // SAFETY: this only wakes the thread that waits for a request.
        unsafe { libc::shutdown(CHANNEL.load(Relaxed), libc::SHUT_RD) };
        thread::sleep(grace_period);
    }
    kill_group();
}

/// A fork of the host can keep the channel open, so the parent is looked at too.
fn is_host_gone(wait_ms: i32) -> bool {
    // A hang-up is reported without being asked for.
    let mut channel = libc::pollfd {
        fd: CHANNEL.load(Relaxed),
        events: 0,
        revents: 0,
    };
    // SAFETY: the pointer is to one `pollfd`.
    unsafe {
        libc::poll(&raw mut channel, 1, wait_ms) > 0 || libc::getppid() != PARENT.load(Relaxed)
    }
}

/// In bytes, on macOS.
fn peak_memory() -> u64 {
    // SAFETY: zeros are a valid `rusage`, which the call fills.
    unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &raw mut usage);
        usage.ru_maxrss as u64
    }
}

/// Kills this worker, and the processes that it started.
fn kill_group() {
    // SAFETY: these touch no memory. A group with this process's id can only be its own.
    unsafe {
        libc::killpg(libc::getpid(), libc::SIGKILL);
        libc::raise(libc::SIGKILL);
    }
}

fn check(status: i32) -> io::Result<()> {
    match status {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}
