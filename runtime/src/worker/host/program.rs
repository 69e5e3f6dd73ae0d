//! The executable that a pool's workers run, and how it is started.

use std::cell::RefCell;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, thread};

use super::os::{self, Channel, Process};
use crate::error::{Error, Result};
use crate::library::files::absolute;
use crate::process::OnceCell;
use crate::worker::{identity, message};

/// How a new process of this program gets to a call of `serve`.
#[derive(Clone)]
enum Entry {
    Main,
    /// The harness has `main`, so it is asked to run this one test.
    Test(String),
}

static FIRST_ENTRY: OnceCell<Entry> = OnceCell::new();

thread_local! {
    /// Each test may list other jobs.
    static THREADS_ENTRY: RefCell<Option<Entry>> = const { RefCell::new(None) };
}

/// Records that this program can be a worker.
pub fn note_serve() {
    // The identity is taken now, before the file can be replaced.
    identity::own();
    // Rust's test harness names each test's thread after the test.
    let entry = match thread::current().name() {
        None | Some("main") => Entry::Main,
        Some(test) => Entry::Test(test.to_owned()),
    };
    FIRST_ENTRY.set(entry.clone());
    THREADS_ENTRY.set(Some(entry));
}

/// The variables and the folder are those at the pool's start, so that a late worker is like the first.
pub struct Program {
    path: PathBuf,
    /// `None` for a helper.
    entry: Option<Entry>,
    /// That of a helper's first worker.
    first_identity: OnceCell<String>,
    variables: Vec<(OsString, OsString)>,
    folder: Option<PathBuf>,
}

impl Program {
    pub fn new(helper: Option<&Path>, variables: Vec<(OsString, OsString)>) -> Result<Self> {
        let (path, entry) = match helper {
            Some(helper) => (absolute(helper), None),
            None => {
                let entry = THREADS_ENTRY.with_borrow(Clone::clone);
                let entry = entry.or_else(|| FIRST_ENTRY.get().cloned()).ok_or_else(|| {
                    Error::unsupported(
                        "this program has not called `worker::serve`, so it cannot be a worker; \
                         call that first in `main` or in the test, or name a helper with \
                         `PoolBuilder::executable`",
                    )
                })?;
                (env::current_exe()?, Some(entry))
            }
        };
        Ok(Self {
            path,
            entry,
            first_identity: OnceCell::new(),
            variables: env::vars_os().chain(variables).collect(),
            folder: env::current_dir().ok(),
        })
    }

    pub fn is_helper(&self) -> bool {
        self.entry.is_none()
    }

    pub fn is_test(&self) -> bool {
        matches!(self.entry, Some(Entry::Test(_)))
    }

    pub fn spawn(&self, memory_limit: Option<u64>) -> Result<(Process, Channel), String> {
        let mut command = match identity::RUNNING_FILE {
            _ if self.is_helper() || identity::of(&self.path) == identity::own() => {
                Command::new(&self.path)
            }
            Some(file) => Command::new(file),
            None => return Err(self.replaced()),
        };
        match &self.entry {
            None => {}
            // A program that reads its arguments before `serve` must get as far again.
            Some(Entry::Main) => _ = command.args(env::args_os().skip(1)),
            Some(Entry::Test(name)) => {
                let options = [
                    "--exact",
                    "--include-ignored",
                    "--nocapture",
                    "--test-threads=1",
                ];
                command.arg(name).args(options).stdout(Stdio::null());
            }
        }
        command.env_clear().envs(self.variables.iter().cloned());
        if let Some(folder) = self.folder.as_ref().filter(|folder| folder.is_dir()) {
            command.current_dir(folder);
        }
        let spawned = os::spawn(command, memory_limit);
        spawned.map_err(|error| format!("cannot run {}: {error}", self.path.display()))
    }

    /// The worker says which file it runs, since that may have changed just before it started.
    pub fn check_greeting(&self, greeting: &[u8]) -> Result<(), String> {
        let greeting = String::from_utf8_lossy(greeting);
        let Some(identity) = greeting.strip_prefix(message::VERSION) else {
            let (path, version) = (self.path.display(), message::VERSION.trim_end());
            return Err(format!(
                "{path} was not built with {version}; build it again"
            ));
        };
        let expected = match self.is_helper() {
            true => self.first_identity.get_or_init(|| identity.to_owned()),
            false => &identity::own(),
        };
        (identity == expected)
            .then_some(())
            .ok_or_else(|| self.replaced())
    }

    fn replaced(&self) -> String {
        let path = self.path.display();
        format!("{path} was replaced on disk, and may be another version; restart the program")
    }
}
