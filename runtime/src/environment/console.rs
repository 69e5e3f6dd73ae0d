//! Runs an installer, and passes on what it prints.

use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, thread};

const POLL_INTERVAL: Duration = Duration::from_millis(10);

type Callback = dyn Fn(&str) + Send + Sync;

/// Where lines of progress go: to the program's callback, or else to a terminal.
#[derive(Clone, Default)]
pub(super) struct Progress(Option<Arc<Callback>>);

impl Progress {
    pub fn to(callback: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(callback)))
    }

    pub fn show(&self, line: &str) {
        match &self.0 {
            Some(callback) => callback(line),
            None if io::stderr().is_terminal() => _ = writeln!(io::stderr(), "{line}"),
            None => {}
        }
    }
}

impl fmt::Debug for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.0.is_some() {
            "callback"
        } else {
            "terminal"
        })
    }
}

/// Runs programs in a folder of ours, so that nothing in the working folder can steer them.
pub(super) struct Console<'a> {
    /// That of the entry which is being made.
    pub folder: &'a Path,
    pub progress: &'a Progress,
}

impl<'a> Console<'a> {
    pub fn new(folder: &'a Path, progress: &'a Progress) -> Self {
        Self { folder, progress }
    }

    /// Runs `command` as a step that the user sees. The error tells how it ended, and has its output.
    pub fn run(&self, command: &mut Command) -> Result<(), String> {
        self.capture(command, &|line| self.progress.show(line))
            .map(drop)
    }

    /// Runs `command` only for its output.
    pub fn ask(&self, command: &mut Command) -> Result<String, String> {
        self.capture(command, &|_| ())
    }

    fn capture(&self, command: &mut Command, show: &dyn Fn(&str)) -> Result<String, String> {
        let mut output = String::new();
        let ended = self.follow(command, |line| {
            let line = String::from_utf8_lossy(line.trim_ascii_end());
            show(&line);
            output += "\n";
            output += &line;
        });
        let program = command.get_program().display();
        match ended {
            Ok(status) if status.success() => Ok(output),
            Ok(status) => Err(format!("{program} failed ({status}){output}")),
            Err(cause) => Err(format!("{program} could not be run: {cause}{output}")),
        }
    }

    /// The output goes through a file: a build may leave a daemon behind, which would keep a pipe open for good.
    fn follow(
        &self,
        command: &mut Command,
        mut on_line: impl FnMut(&[u8]),
    ) -> io::Result<ExitStatus> {
        let path = self.folder.join("output");
        let file = File::create(&path)?;
        let mut reader = BufReader::new(File::open(&path)?);
        // On Windows a console outlives its program, and keeps its working folder from being removed.
        command.current_dir(self.folder.parent().unwrap_or(self.folder));
        command.stdin(Stdio::null());
        command.stdout(file.try_clone()?).stderr(file);
        // These describe the user's own Python. pip would take what is on its path as installed.
        for name in ["PYTHONHOME", "PYTHONPATH", "PYTHONINSPECT", "VIRTUAL_ENV"] {
            command.env_remove(name);
        }
        command.envs([
            ("PYTHONUNBUFFERED", "1"),
            ("PYTHONIOENCODING", "utf-8"),
            ("NO_COLOR", "1"),
        ]);
        // A console program gets a window of its own when a graphical one starts it.
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(
            command,
            windows_sys::Win32::System::Threading::CREATE_NO_WINDOW,
        );
        let (mut child, mut line) = (Running(command.spawn()?), Vec::new());
        loop {
            let status = child.0.try_wait().map_err(|cause| {
                io::Error::other(format!(
                    "its status is unknown, as when SIGCHLD is ignored: {cause}"
                ))
            })?;
            while reader.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
                on_line(&line);
                line.clear();
            }
            if let Some(status) = status {
                if !line.is_empty() {
                    on_line(&line);
                }
                return Ok(status);
            }
            thread::sleep(POLL_INTERVAL);
        }
    }
}

/// Ends the process if it is left early, as when the callback panics.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        if matches!(self.0.try_wait(), Ok(None)) {
            _ = self.0.kill();
            _ = self.0.wait();
        }
    }
}
