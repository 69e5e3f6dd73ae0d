//! Which builds of CPython export a symbol.

use std::fmt;

use crate::versions::{LAST_MINOR, OLDEST_MINOR};

/// The builds that have a symbol. Versions are the minor numbers of Python 3.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Availability {
    /// The first version that has it.
    pub since: Option<u8>,
    /// The first version that no longer has it.
    pub until: Option<u8>,
    /// Versions in between that lack it.
    pub except: Vec<u8>,
    /// Conditions that a build must all meet.
    pub only: Vec<Only>,
}

/// A kind of build to which a symbol is confined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Only {
    /// Built without the GIL.
    FreeThreaded,
    /// Built with `Py_DEBUG`.
    Debug,
    /// Built for a Unix.
    Unix,
    /// Built for Windows.
    Windows,
}

impl Only {
    pub(crate) const NAMES: [(&'static str, Self); 4] = [
        ("free-threaded", Self::FreeThreaded),
        ("debug", Self::Debug),
        ("unix", Self::Unix),
        ("windows", Self::Windows),
    ];
}

impl Availability {
    /// Whether 3.`minor` is among the versions, leaving `only` aside.
    pub fn has_version(&self, minor: u8) -> bool {
        self.since.is_none_or(|since| minor >= since)
            && self.until.is_none_or(|until| minor < until)
            && !self.except.contains(&minor)
    }

    /// Whether one supported build could have both symbols.
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        let either = |only| self.only.contains(&only) || other.only.contains(&only);
        !(either(Only::Unix) && either(Only::Windows))
            && (OLDEST_MINOR..=u8::MAX)
                .any(|minor| self.has_version(minor) && other.has_version(minor))
    }
}

impl fmt::Display for Availability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let since = self.since.unwrap_or(OLDEST_MINOR);
        match self.until.map(|until| until.saturating_sub(1)) {
            None => write!(f, "3.{since} and later")?,
            Some(last) if last <= since => write!(f, "3.{last}")?,
            Some(last) => write!(f, "3.{since} to 3.{last}")?,
        }
        for (index, minor) in self.except.iter().enumerate() {
            write!(f, ", {}3.{minor}", if index == 0 { "except " } else { "" })?;
        }
        for (name, _) in Only::NAMES
            .iter()
            .filter(|(_, only)| self.only.contains(only))
        {
            write!(f, ", {name} builds only")?;
        }
        Ok(())
    }
}

/// Reads `3.12` as 12.
pub(crate) fn parse_minor(version: &str) -> Option<u8> {
    let digits = version.strip_prefix("3.")?;
    digits
        .parse()
        .ok()
        .filter(|minor: &u8| minor.to_string() == digits && *minor <= LAST_MINOR)
}
