//! The versions of Python on which an entry works.

use std::fmt;

use crate::{Builds, ByBuild, Entry, Fixed, InTable, Item, Only, Passing, Position};

/// The minor number of the oldest Python that the runtime loads.
pub const OLDEST_MINOR: u8 = 7;

/// The minor number of the newest Python that the catalog knows.
pub const NEWEST_MINOR: u8 = 15;

/// The highest minor number that a manifest can write. It stands for all later ones too.
pub(crate) const LAST_MINOR: u8 = 99;

/// A set of minor versions of Python 3.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Versions(Vec<u8>);

impl Versions {
    /// Whether it has no version.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether it has 3.`minor`.
    pub fn contains(&self, minor: u8) -> bool {
        self.0.contains(&minor)
    }

    /// Those that are in both.
    pub(crate) fn intersection(mut self, other: Self) -> Self {
        self.0.retain(|minor| other.contains(*minor));
        self
    }

    /// The version after the last of these, unless they go on for good.
    pub(crate) fn end(&self) -> Option<u8> {
        let last = self.0.last().filter(|last| **last < LAST_MINOR);
        last.map(|last| last + 1)
    }
}

impl fmt::Display for Versions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let runs = self.0.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
            [first, .., LAST_MINOR] => format!("3.{first} and later"),
            [first, .., last] => format!("3.{first} to 3.{last}"),
            _ => format!("3.{}", run[0]),
        });
        f.write_str(&Vec::from_iter(runs).join(", "))
    }
}

impl Entry {
    /// The key that gives its number by build, and the builds listed there.
    pub(crate) fn listed_builds(&self) -> Option<(&'static str, Vec<Builds>)> {
        fn listed<T>(numbers: &ByBuild<T>) -> Option<Vec<Builds>> {
            match numbers {
                ByBuild::Every(_) => None,
                ByBuild::Listed(rows) => Some(rows.iter().map(|(builds, _)| *builds).collect()),
            }
        }
        let position = self
            .in_table
            .as_ref()
            .map(|InTable { position, .. }| position);
        match (&self.item, position) {
            (Item::Field(field), _) => Some(("offset", listed(&field.offset)?)),
            (Item::Constant(constant), _) => Some(("value", listed(&constant.value)?)),
            (_, Some(Position::Index(index))) => Some(("index", listed(index)?)),
            _ => None,
        }
    }

    /// Whether 3.`minor` has it, leaving `only` and any fallback aside. Of numbers by build, those
    /// with the GIL count.
    pub fn has_version(&self, minor: u8) -> bool {
        self.availability.has_version(minor)
            && (self.listed_builds())
                .is_none_or(|(_, runs)| runs.iter().any(|run| run.contains(minor, false)))
    }

    /// The versions from 3.`from` on that lack it, or lack an object that its wrapper passes.
    ///
    /// Numbers by build cannot list the future, so those that reach [`NEWEST_MINOR`] go on from there.
    pub fn lacking(&self, from: u8) -> Versions {
        let arguments = self.wrapper().into_iter().flat_map(|it| &it.arguments);
        let objects = arguments.filter_map(|argument| match &argument.passing {
            Passing::Fixed(Fixed::Object(entry)) => Some(&**entry),
            _ => None,
        });
        let mut lacking = Vec::from_iter(objects.chain([self]).flat_map(|it| it.gaps(from).0));
        lacking.sort_unstable();
        lacking.dedup();
        Versions(lacking)
    }

    /// The versions from 3.`from` on that lack the entry itself.
    pub(crate) fn gaps(&self, from: u8) -> Versions {
        let runs = self.listed_builds().map(|(_, runs)| runs);
        // A single value is a Rust constant, which needs nothing of Python.
        if matches!(self.item, Item::Constant(_)) && runs.is_none() {
            return Versions(Vec::new());
        }
        let is_listed = |minor: u8| {
            let has = |run: &Builds| {
                run.contains(minor, false) || run.contains(minor.min(NEWEST_MINOR), false)
            };
            runs.as_ref().is_none_or(|runs| runs.iter().any(has))
        };
        let lacks = |minor: &u8| !self.availability.has_version(*minor) || !is_listed(*minor);
        Versions((from..=LAST_MINOR).filter(lacks).collect())
    }

    /// The word of `only` for which an ordinary build of Python lacks it.
    pub(crate) fn special_flavour(&self) -> Option<&'static str> {
        let is_needed = |(_, only): &(&str, Only)| {
            matches!(only, Only::FreeThreaded | Only::Debug)
                && self.availability.only.contains(only)
        };
        let flavour = Only::NAMES.into_iter().find(is_needed);
        flavour
            .filter(|_| !matches!(self.item, Item::Constant(_)))
            .map(|(name, _)| name)
    }
}
