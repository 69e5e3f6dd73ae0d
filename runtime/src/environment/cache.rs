//! Where environments are kept, and how one that is ready is recognised.
//!
//! ```text
//! CACHE/SLOT/lock           held while an entry is made
//! CACHE/SLOT/ENTRY/venv
//! CACHE/SLOT/ENTRY/ready    written last; describes the Python that the venv was made from
//! ```
//!
//! A slot is named by the hash of what was asked for. Each attempt makes an entry with a new name,
//! since the installer of a program that was killed may still be writing to the old one. An entry
//! that was once ready is never changed or removed, since another program may be running in it.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};
use std::{io, process};

use etcetera::BaseStrategy;
use fs4::{FileExt, TryLockError};

use super::console::Progress;
use super::failure;
use crate::error::{Error, Result};
use crate::library::Version;
use crate::library::base::{BaseSearch, Loadable};
use crate::library::files::absolute;

/// The folder of the environments that meet one request.
pub(super) struct Slot(PathBuf);

impl Slot {
    pub fn new(cache: Option<&Path>, request: impl Hash) -> Result<Self> {
        let cache = cache.map_or_else(users_cache, |it| Ok(it.to_owned()))?;
        // If another release of Rust hashes differently, the environment is only made once more.
        let mut hasher = DefaultHasher::new();
        request.hash(&mut hasher);
        Ok(Self(cache.join(format!("{:016x}", hasher.finish()))))
    }

    /// The executable of the oldest entry that `fits`.
    pub fn find(&self, fits: impl FnMut(&Entry) -> bool) -> Option<PathBuf> {
        Some(self.entries().into_iter().find(fits)?.executable())
    }

    /// Waits until no other thread or program is making an entry here.
    pub fn lock(&self, progress: &Progress) -> Result<Lock> {
        let path = self.0.join("lock");
        let locked = || {
            fs::create_dir_all(&self.0)?;
            let file = File::create(&path)?;
            match FileExt::try_lock(&file) {
                Ok(()) => return Ok(Lock(file)),
                Err(TryLockError::Error(error)) => return Err(error),
                Err(TryLockError::WouldBlock) => {
                    progress.show("Waiting for another program to prepare this environment");
                }
            }
            loop {
                match FileExt::lock(&file) {
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                    outcome => return outcome.map(|()| Lock(file)),
                }
            }
        };
        locked().map_err(|cause| unwritable(&path, &cause))
    }

    /// Call this with the lock held.
    pub fn new_entry(&self) -> Result<Entry> {
        let now = SystemTime::now().duration_since(UNIX_EPOCH);
        let name = format!(
            "{:x}-{}",
            now.unwrap_or_default().as_micros(),
            process::id()
        );
        let folder = self.0.join(name);
        fs::create_dir(&folder).map_err(|cause| unwritable(&folder, &cause))?;
        Ok(Entry(folder))
    }

    /// Call this with the lock held. What cannot be removed yet does no harm, and is tried again next time.
    pub fn remove_unfinished(&self) {
        for entry in self.entries() {
            if matches!(entry.record().try_exists(), Ok(false)) {
                _ = fs::remove_dir_all(entry.0);
            }
        }
    }

    fn entries(&self) -> Vec<Entry> {
        let children = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let mut folders = Vec::from_iter(children.map(|it| it.path()).filter(|it| it.is_dir()));
        folders.sort();
        folders.into_iter().map(Entry).collect()
    }
}

pub(super) struct Lock(File);

impl Drop for Lock {
    /// Closing the file would not release the lock if another thread has forked meanwhile.
    fn drop(&mut self) {
        _ = FileExt::unlock(&self.0);
    }
}

/// One environment, which may be unfinished.
pub(super) struct Entry(PathBuf);

impl Entry {
    pub fn folder(&self) -> &Path {
        &self.0
    }

    pub fn venv(&self) -> PathBuf {
        self.0.join("venv")
    }

    pub fn executable(&self) -> PathBuf {
        let name = if cfg!(windows) {
            r"Scripts\python.exe"
        } else {
            "bin/python"
        };
        self.venv().join(name)
    }

    /// Whether it is ready, and its Python is as it was. This only reads files.
    pub fn is_unchanged(&self, search: &BaseSearch<'_>) -> bool {
        self.read_record().is_some_and(|record| {
            let python = search.check(&self.executable(), Some(record.version));
            python.is_some_and(|python| Record::of(&python) == record)
        })
    }

    /// Whether it is ready, and its Python runs and still suits the packages, as after a patch release.
    pub fn still_works(&self, search: &BaseSearch<'_>) -> bool {
        let Some(record) = self.read_record() else {
            return false;
        };
        let python = search.check(&self.executable(), None);
        let python = python.filter(|python| python.tag == record.tag);
        // If this fails, the next call asks the executable again.
        python
            .inspect(|python| _ = self.mark_ready(python))
            .is_some()
    }

    pub fn mark_ready(&self, python: &Loadable) -> Result<()> {
        let Record {
            version,
            tag,
            stamp,
        } = Record::of(python);
        let draft = self.0.join("ready.new");
        fs::write(&draft, format!("{version} {tag} {stamp}"))
            .and_then(|()| fs::rename(&draft, self.record()))
            .map_err(|cause| unwritable(&draft, &cause))
    }

    fn record(&self) -> PathBuf {
        self.0.join("ready")
    }

    fn read_record(&self) -> Option<Record> {
        // Without this file, the executable would run in the base Python's environment.
        self.venv().join("pyvenv.cfg").metadata().ok()?;
        let text = fs::read_to_string(self.record()).ok()?;
        let mut words = text.split(' ');
        Some(Record {
            version: Version::parse(words.next()?)?,
            tag: words.next()?.to_owned(),
            stamp: words.next()?.to_owned(),
        })
    }
}

/// What the file `ready` holds.
#[derive(PartialEq)]
struct Record {
    version: Version,
    tag: String,
    /// The size and the time of the Python's library. While they last, so does `version`.
    stamp: String,
}

impl Record {
    fn of(python: &Loadable) -> Self {
        let stamp = python.library.metadata().ok().and_then(|file| {
            let time = file.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
            Some(format!("{}@{}", file.len(), time.as_secs()))
        });
        Self {
            version: python.version,
            tag: python.tag.clone(),
            stamp: stamp.unwrap_or_default(),
        }
    }
}

/// The variable that moves the user's cache folder.
const VARIABLE: &str = if cfg!(windows) {
    "LOCALAPPDATA"
} else {
    "XDG_CACHE_HOME"
};

fn users_cache() -> Result<PathBuf> {
    let folders = etcetera::choose_base_strategy().map_err(|_| {
        failure("this user has no home folder to keep environments in\nremedy: set HOME")
    })?;
    let cache = absolute(&folders.cache_dir());
    Ok(cache.join("python-capi").join("environments"))
}

fn unwritable(path: &Path, cause: &io::Error) -> Error {
    failure(format!(
        "cannot write {}: {cause}\nremedy: make that folder writable, or name another in \
         {VARIABLE} unless the program chooses its own",
        path.display()
    ))
}
