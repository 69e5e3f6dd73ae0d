//! The hook for an executable that defines libpython's symbols itself, as `python-capi-pyo3` does.
//!
//! A library binds to that executable's copies of its data. They must be filled before anything
//! uses it, whichever code asks for Python first.

use std::ops::RangeInclusive;

use super::choice::Limits;
use super::exports::Exports;
use super::rejection::Rejection;
use super::version::Build;
use crate::process::OnceCell;

/// Fills the executable's copies from a library that has been accepted.
pub type CopyData = Box<dyn FnOnce()>;

/// What such an executable needs of a Python. `None` stands for either flavour.
pub struct Interposer {
    /// The major and minor versions that it runs on.
    pub series: RangeInclusive<(u8, u8)>,
    /// Whether it needs a free-threaded build, or one with the GIL.
    pub free_threaded: Option<bool>,
    /// Whether it needs a debug build, or a release build.
    pub debug: Option<bool>,
    /// Examines a library that is open and has not run, and changes nothing. The error is the reason
    /// to pass it over. The result is called at most once in a process.
    pub prepare: fn(&dyn Exports) -> Result<CopyData, String>,
}

static INSTALLED: OnceCell<Interposer> = OnceCell::new();

impl Interposer {
    /// Call this before `main`, and so before any search.
    pub fn install(self) {
        INSTALLED.set(self);
    }

    fn limits(&self) -> Limits {
        Limits {
            series: self.series.clone(),
            free_threaded: self.free_threaded,
            wanted: None,
        }
    }
}

/// Whether this is such an executable, whose threads reach Python without this crate.
pub(crate) fn is_installed() -> bool {
    INSTALLED.get().is_some()
}

/// Adds the executable's limits to a finder's, so that a search and its messages heed both.
pub(super) fn narrow(mut limits: Limits) -> Limits {
    if let Some(interposer) = INSTALLED.get() {
        let (asked, possible) = (&limits.series, &interposer.series);
        limits.series = *asked.start().max(possible.start())..=*asked.end().min(possible.end());
        limits.free_threaded = limits.free_threaded.or(interposer.free_threaded);
    }
    limits
}

/// The last check of a library before it is accepted.
pub(super) fn prepare(
    library: &dyn Exports,
    build: Build,
    running: bool,
) -> Result<CopyData, Rejection> {
    let Some(interposer) = INSTALLED.get() else {
        return Ok(Box::new(|| ()));
    };
    // The finder may have asked for the other flavour.
    interposer.limits().check_build(build)?;
    if interposer.debug == Some(!build.debug) {
        let needed = if build.debug { "release" } else { "debug" };
        return Err(Rejection::unusable(format!(
            "it is Python {build}, and a {needed} build is needed"
        )));
    }
    if running {
        return Err(Rejection::unusable(
            "other code started it, and this program must be the one to load Python",
        ));
    }
    (interposer.prepare)(library).map_err(Rejection::unusable)
}
