//! Numbers and names that differ from one build of CPython to another.

use std::fmt;

use crate::availability::parse_minor;

/// A key's value: one for all builds, or a table by build.
#[derive(Clone, Debug)]
pub enum ByBuild<T> {
    /// The same on every build.
    Every(T),
    /// Rows that do not overlap. A build that is not listed has no value.
    Listed(Vec<(Builds, T)>),
}

/// The targets on which an entry's numbers hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Targets {
    /// All.
    Any,
    /// The little-endian ones whose pointers have so many bits.
    LittleEndian(u8),
}

/// A run of minor versions of one flavour: `3.7-3.12`, `3.14` or `3.13t-3.14t`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Builds {
    /// The first minor version.
    pub first: u8,
    /// The last minor version, included.
    pub last: u8,
    /// Whether these are the builds without the GIL.
    pub free_threaded: bool,
}

impl Builds {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        let free_threaded = first.ends_with('t');
        let minor = |end: &str| {
            parse_minor(if free_threaded {
                end.strip_suffix('t')?
            } else {
                end
            })
        };
        let (first, last) = (minor(first)?, minor(last)?);
        (first <= last).then_some(Self {
            first,
            last,
            free_threaded,
        })
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.free_threaded == other.free_threaded
            && self.first <= other.last
            && other.first <= self.last
    }

    /// Whether the run includes this build.
    pub fn contains(self, minor: u8, free_threaded: bool) -> bool {
        (self.first..=self.last).contains(&minor) && self.free_threaded == free_threaded
    }
}

impl fmt::Display for Builds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let flavour = if self.free_threaded { "t" } else { "" };
        write!(f, "3.{}{flavour}", self.first)?;
        if self.last > self.first {
            write!(f, "-3.{}{flavour}", self.last)?;
        }
        Ok(())
    }
}

impl<T> ByBuild<T> {
    /// The value on one build.
    pub fn get(&self, minor: u8, free_threaded: bool) -> Option<&T> {
        let mut rows = self.rows().into_iter();
        rows.find(|(builds, _)| builds.contains(minor, free_threaded))
            .map(|(_, value)| value)
    }

    /// Each value, with its builds.
    pub fn rows(&self) -> Vec<(Builds, &T)> {
        let all = |free_threaded| Builds {
            first: 0,
            last: u8::MAX,
            free_threaded,
        };
        match self {
            Self::Every(value) => vec![(all(false), value), (all(true), value)],
            Self::Listed(rows) => rows
                .iter()
                .map(|(builds, value)| (*builds, value))
                .collect(),
        }
    }

    /// Converts every value, even after one has failed.
    pub(crate) fn try_map<U>(
        &self,
        mut convert: impl FnMut(&T) -> Option<U>,
    ) -> Option<ByBuild<U>> {
        match self {
            Self::Every(value) => convert(value).map(ByBuild::Every),
            Self::Listed(rows) => {
                let rows = Vec::from_iter(
                    rows.iter()
                        .map(|(builds, value)| Some((*builds, convert(value)?))),
                );
                rows.into_iter().collect::<Option<_>>().map(ByBuild::Listed)
            }
        }
    }
}

impl<T: fmt::Display> fmt::Display for ByBuild<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Every(value) => value.fmt(f),
            Self::Listed(rows) => {
                let rows = rows
                    .iter()
                    .map(|(builds, value)| format!("{value} on {builds}"));
                f.write_str(&Vec::from_iter(rows).join(", "))
            }
        }
    }
}
