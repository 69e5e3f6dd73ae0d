//! The jobs that most tests use, and ways to look at processes.

use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

pub use python_capi::worker::{self, AnyJob, Failure, Job, Pool, PoolBuilder};
pub use python_capi::{Error, ErrorKind, Python, Result};

pub(crate) use crate::support;

/// Runs statements in `__main__`.
pub static RUN: Job<String, ()> = Job::new("run", |py, code| py.run(&code));
/// The `str()` of an expression in `__main__`.
pub static EVAL: Job<String, String> = Job::new("eval", |py, code| Ok(py.eval(&code)?.to_string()));
pub static PID: Job<(), u32> = Job::new("pid", |_, ()| Ok(std::process::id()));

/// The set-up of every pool, unless a test has another.
pub const PRELUDE: &str = "
import faulthandler, os, sys, time

def segfault():
    faulthandler._sigsegv()

def touch(path):
    open(path, 'a').close()

def wait_for(path):
    while not os.path.exists(path):
        time.sleep(0.002)

def hang(path):
    touch(path)
    time.sleep(600)
";

/// A pool of one worker, which also has the `extra` jobs. Call it before anything with an effect.
pub fn builder_with(extra: &[&dyn AnyJob]) -> PoolBuilder {
    worker::serve(&[&[&RUN as &dyn AnyJob, &EVAL, &PID], extra].concat());
    Pool::builder().size(1).setup(&RUN, PRELUDE.to_owned())
}

pub fn builder() -> PoolBuilder {
    builder_with(&[])
}

pub fn run(pool: &Pool, code: &str) -> Result<()> {
    pool.run(&RUN, code.to_owned())
}

#[track_caller]
pub fn eval(pool: &Pool, code: &str) -> String {
    pool.run(&EVAL, code.to_owned()).unwrap()
}

#[track_caller]
pub fn pid(pool: &Pool) -> u32 {
    pool.run(&PID, ()).unwrap()
}

/// Checks the kind and the text of an error, and returns it.
#[track_caller]
pub fn fails<T>(outcome: Result<T>, kind: ErrorKind, parts: &[&str]) -> Error {
    let Err(error) = outcome else {
        panic!("no error, where {kind:?} was expected");
    };
    assert_eq!(error.kind(), kind, "{error:?}");
    assert_contains(&error.to_string(), parts);
    error
}

#[track_caller]
pub fn assert_contains(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in {text}");
    }
}

#[track_caller]
pub fn details(error: &Error) -> &Failure {
    error.downcast_ref().unwrap()
}

/// A temporary folder, whose files are signals between processes.
pub struct Folder(pub tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// The path of a file, as a literal of Python's.
    pub fn literal(&self, name: &str) -> String {
        literal(&self.0.path().join(name))
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.path().join(name).exists()
    }

    pub fn touch(&self, name: &str) {
        std::fs::write(self.0.path().join(name), "").unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }
}

pub fn literal(path: &Path) -> String {
    format!("{:?}", path.to_str().unwrap())
}

#[track_caller]
pub fn wait_until(mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !condition() {
        assert!(Instant::now() < deadline, "it never happened");
        thread::sleep(Duration::from_millis(2));
    }
}

/// A zombie does not count, since a container may have nothing that waits for orphans.
#[cfg(unix)]
pub fn is_running(pid: u32) -> bool {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat"));
    // SAFETY: signal 0 only asks.
    !stat.is_ok_and(|it| it.contains(") Z ")) && unsafe { libc::kill(pid as i32, 0) } == 0
}

#[cfg(windows)]
pub fn is_running(pid: u32) -> bool {
    use windows_sys::Win32::Foundation::{CloseHandle, WAIT_TIMEOUT};
    use windows_sys::Win32::System::Threading::*;
    // SAFETY: a null handle only makes the later calls fail.
    unsafe {
        let process = OpenProcess(PROCESS_SYNCHRONIZE, 0, pid);
        let is_running = WaitForSingleObject(process, 0) == WAIT_TIMEOUT;
        CloseHandle(process);
        is_running
    }
}

pub fn kill(pid: u32) {
    // SAFETY: it touches no memory.
    #[cfg(unix)]
    unsafe {
        libc::kill(pid as i32, libc::SIGKILL)
    };
    // SAFETY: a null handle only makes the later calls fail.
    #[cfg(windows)]
    unsafe {
        use windows_sys::Win32::System::Threading::*;
        let process = OpenProcess(PROCESS_TERMINATE, 0, pid);
        TerminateProcess(process, 9);
        windows_sys::Win32::Foundation::CloseHandle(process)
    };
}

/// Has the worker start a process that sleeps, and gives its id.
pub fn start_child(pool: &Pool) -> u32 {
    let code = "import subprocess
python = getattr(sys, '_base_executable', sys.executable)
child = subprocess.Popen([python, '-S', '-c', 'import time; time.sleep(600)'], close_fds=False)";
    run(pool, code).unwrap();
    eval(pool, "child.pid").parse().unwrap()
}
