//! Child processes with a time limit and captured output.

use std::ffi::OsStr;
use std::fmt;
use std::io::{Read, Write};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};
use std::{env, thread};

use super::EMULATOR;
use super::interpreters::{UNDER_TEST, chosen, python};

const TIME_LIMIT: Duration = Duration::from_secs(120);
const CHILD: &str = "PYTHON_CAPI_TEST_CHILD";
const STARTED: &str = "[fresh process]\n";

/// What a finished process left behind. `Display` shows all of it.
#[derive(Debug)]
pub struct Output {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    /// Panics, showing the output, unless the process exited with 0.
    #[track_caller]
    pub fn success(self) -> Self {
        assert!(self.status.success(), "{self}");
        self
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            status,
            stdout,
            stderr,
        } = self;
        write!(f, "{status}\n--- stdout\n{stdout}\n--- stderr\n{stderr}")
    }
}

/// [`run_within`] two minutes.
#[track_caller]
pub fn run(command: &mut Command) -> Output {
    run_within(command, TIME_LIMIT)
}

/// Runs `command` with no input and pipes for output. Kills it and panics after `limit`, or
/// three times that under an emulator.
#[track_caller]
pub fn run_within(command: &mut Command, limit: Duration) -> Output {
    match run_or_kill(command, limit) {
        Ok(output) => output,
        Err(hang) => panic!("{hang}"),
    }
}

#[track_caller]
fn run_or_kill(command: &mut Command, limit: Duration) -> Result<Output, String> {
    let limit = limit * if EMULATOR.is_some() { 3 } else { 1 };
    command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = match command.spawn() {
        Ok(child) => child,
        Err(error) => panic!("cannot run {command:?}: {error}"),
    };
    let (stdout, stderr) = (capture(child.stdout.take()), capture(child.stderr.take()));
    let deadline = Instant::now() + limit;
    while child.try_wait().unwrap().is_none() && Instant::now() < deadline {
        thread::sleep(Duration::from_millis(5));
    }
    let hung = child.try_wait().unwrap().is_none();
    if hung {
        child.kill().unwrap();
    }
    let output = Output {
        status: child.wait().unwrap(),
        stdout: stdout(),
        stderr: stderr(),
    };
    match hung {
        true => Err(format!(
            "{command:?} did not end within {limit:?}\n{output}"
        )),
        false => Ok(output),
    }
}

/// Reads `pipe` on a thread. The result gives the text, even if a grandchild keeps the pipe open.
fn capture(pipe: Option<impl Read + Send + 'static>) -> impl FnOnce() -> String {
    let (mut pipe, bytes) = (pipe.unwrap(), Arc::new(Mutex::new(Vec::new())));
    let (sink, (reading, finished)) = (Arc::clone(&bytes), mpsc::channel::<()>());
    thread::spawn(move || {
        let mut chunk = [0; 8192];
        while let Ok(count @ 1..) = pipe.read(&mut chunk) {
            sink.lock().unwrap().extend_from_slice(&chunk[..count]);
        }
        drop(reading);
    });
    move || {
        _ = finished.recv_timeout(Duration::from_secs(5));
        let text = String::from_utf8_lossy(&bytes.lock().unwrap()).into_owned();
        // Python ends its lines so on Windows, and Rust does not.
        if cfg!(windows) {
            text.replace("\r\n", "\n")
        } else {
            text
        }
    }
}

/// Ends the child of a `fork`, with its exit handlers. Rust's own `exit` takes a lock that each of
/// its threads holds as it starts and ends, so the child may have inherited it held.
#[cfg(unix)]
pub fn exit_from_fork(status: i32) -> ! {
    // SAFETY: the child has no other thread that could be exiting.
    unsafe { libc::exit(status) }
}

/// Waits for the child of a `fork`, which must exit with 0 within a minute.
#[cfg(unix)]
pub fn wait_for_fork(child: i32) -> Result<(), String> {
    use std::os::unix::process::ExitStatusExt;
    let (deadline, mut status) = (Instant::now() + TIME_LIMIT / 2, 0);
    // SAFETY: `status` is writable, and the child is ours until it has been waited for.
    unsafe {
        while libc::waitpid(child, &raw mut status, libc::WNOHANG) == 0 {
            if Instant::now() > deadline {
                libc::kill(child, libc::SIGKILL);
                return Err("the child of a fork hung".to_owned());
            }
            thread::sleep(Duration::from_millis(1));
        }
    }
    match ExitStatus::from_raw(status) {
        status if status.success() => Ok(()),
        status => Err(format!("the child of a fork ended with {status}")),
    }
}

/// Runs `body` in a process of its own, and fails the test unless that succeeds.
#[track_caller]
pub fn in_fresh_process(body: impl FnOnce()) {
    if let Some(output) = fresh().run(body) {
        output.success();
    }
}

/// As [`in_fresh_process`], for a `body` that forks while other threads run.
#[cfg(unix)]
#[track_caller]
pub fn in_process_that_forks(body: impl FnOnce()) {
    if EMULATOR.is_some() {
        return super::skip("qemu 7.2 aborts in the child of a program with threads");
    }
    in_fresh_process(body);
}

/// Prepares to run the calling test again in a new process. Call it on the test's own thread.
pub fn fresh() -> Fresh {
    let test = thread::current()
        .name()
        .expect("not on a test's thread")
        .to_owned();
    let mut command = Command::new(env::current_exe().unwrap());
    command.args([
        "--exact",
        &test,
        "--nocapture",
        "--include-ignored",
        "--quiet",
    ]);
    Fresh {
        command,
        limit: TIME_LIMIT,
    }
}

/// A new process for the calling test.
#[must_use]
pub struct Fresh {
    command: Command,
    limit: Duration,
}

impl Fresh {
    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn env_remove(mut self, name: impl AsRef<OsStr>) -> Self {
        self.command.env_remove(name);
        self
    }

    pub fn env_clear(mut self) -> Self {
        self.command.env_clear();
        self
    }

    pub fn current_dir(mut self, folder: impl AsRef<Path>) -> Self {
        self.command.current_dir(folder);
        self
    }

    /// Has `program`, such as valgrind, start the process. Call this before the other options.
    pub fn under(mut self, mut program: Command) -> Self {
        program.arg(self.command.get_program());
        program.args(self.command.get_args());
        self.command = program;
        self
    }

    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.limit = limit;
        self
    }

    /// In the parent, returns the child's output. In the child, runs `body` and returns `None`.
    ///
    /// The child runs the test from its start, so what comes before this call happens in both
    /// processes: hand a temporary path over with [`Self::env`]. Use it once in a test. `stdout`
    /// starts with what `body` prints, and the harness's closing lines follow.
    #[track_caller]
    pub fn run(self, body: impl FnOnce()) -> Option<Output> {
        match self.try_run(body)? {
            Ok(output) => Some(output),
            Err(hang) => panic!("{hang}"),
        }
    }

    /// As [`Self::run`], but a child that had to be killed is an error and not a panic.
    #[track_caller]
    pub fn try_run(mut self, body: impl FnOnce()) -> Option<Result<Output, String>> {
        if env::var_os(CHILD).is_some() {
            std::io::stdout().write_all(STARTED.as_bytes()).unwrap();
            body();
            return None;
        }
        let under_test = chosen().unwrap_or_else(|| python().executable.clone());
        self.command.env(CHILD, "1").env(UNDER_TEST, under_test);
        let mut output = match run_or_kill(&mut self.command, self.limit) {
            Ok(output) => output,
            hang => return Some(hang),
        };
        let Some((_, printed)) = output.stdout.split_once(STARTED) else {
            panic!("the new process did not reach the test's body\n{output}");
        };
        output.stdout = printed.to_owned();
        // The runner sees only this process's output, and must learn of a skip in the child.
        for note in output
            .stderr
            .lines()
            .filter(|it| it.starts_with("skipped: "))
        {
            let note = format!("{note}\n");
            std::io::stderr().write_all(note.as_bytes()).unwrap();
        }
        Some(Ok(output))
    }
}
