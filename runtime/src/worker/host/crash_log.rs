//! The file to which a worker's `faulthandler` writes. Its text must not get into the channel.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;

use crate::error::failure::Traceback;

/// `faulthandler` writes at most 100 frames, with names of at most 500 characters.
const LONGEST_REPORT: u64 = 128 << 10;

pub struct CrashLog {
    file: File,
    /// Until the worker has opened it.
    path: Option<PathBuf>,
}

impl CrashLog {
    /// A worker does without one if no temporary file can be made.
    pub fn create() -> Option<Self> {
        let path = std::path::absolute(std::env::temp_dir().join(super::unique_name())).ok()?;
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = options.read(true).write(true).create_new(true).open(&path);
        let file = file.inspect_err(|error| log::info!("cannot make {}: {error}", path.display()));
        Some(Self {
            file: file.ok()?,
            path: Some(path),
        })
    }

    pub fn path(&self) -> Option<OsString> {
        self.path.clone().map(PathBuf::into_os_string)
    }

    pub fn unlink(&mut self) {
        _ = self.path.take().map(fs::remove_file);
    }

    /// The last stack in the file. On Windows, faults that were handled come before it.
    pub fn read(&mut self) -> Option<Traceback> {
        let start = (self.file.metadata().ok()?.len()).saturating_sub(LONGEST_REPORT);
        self.file.seek(SeekFrom::Start(start)).ok()?;
        let mut bytes = Vec::new();
        (&self.file)
            .take(LONGEST_REPORT)
            .read_to_end(&mut bytes)
            .ok()?;
        let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
        let stack = &text[text.rfind("Stack (most recent call first):")?..];
        Some(Traceback(stack.to_owned()))
    }

    /// The two ends of a stack, to follow a sentence. The inner one is often in a library.
    pub fn place(stack: &str) -> String {
        let mut frames = stack
            .lines()
            .filter_map(|line| line.strip_prefix("  File "));
        match (frames.next(), frames.next_back()) {
            (Some(inner), Some(outer)) => format!(", at {inner}, reached from {outer}"),
            (Some(only), None) => format!(", at {only}"),
            (None, _) => String::new(),
        }
    }
}

impl Drop for CrashLog {
    fn drop(&mut self) {
        self.unlink();
    }
}
