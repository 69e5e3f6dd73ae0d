//! The catalog, parsed an entry at a time.

use std::collections::BTreeMap;

use crate::diagnostic::Report;
use crate::{Entry, check, parse};

/// An index of the catalog's text.
///
/// Every user's build runs this unoptimised, so only the entries that it names are parsed. That
/// relies on the catalog's style, which a test holds it to: one header an entry, one key a line.
#[derive(Debug)]
pub struct Catalog<'a> {
    text: &'a str,
    sections: BTreeMap<&'a str, &'a str>,
    /// C name and entry name, for the entries that have a `symbol` key.
    aliases: Vec<(&'a str, &'a str)>,
}

impl<'a> Catalog<'a> {
    /// Indexes the catalog's text.
    pub fn new(text: &'a str) -> Self {
        let mut catalog = Self {
            text,
            sections: BTreeMap::new(),
            aliases: Vec::new(),
        };
        let mut open: Option<(&str, usize)> = None;
        let mut at = 0;
        for line in text.split_inclusive('\n') {
            match line.as_bytes() {
                [b'[', ..] => {
                    if let Some((name, start)) = open {
                        catalog.sections.insert(name, &text[start..at]);
                    }
                    let rest = line
                        .strip_prefix("[functions.")
                        .or_else(|| line.strip_prefix("[data."));
                    open = rest
                        .and_then(|rest| rest.split_once(']'))
                        .map(|(name, _)| (name, at));
                }
                [b's', b'y', b'm', b'b', b'o', b'l', ..] => {
                    let symbols = line.split('"').skip(1).step_by(2);
                    catalog
                        .aliases
                        .extend(symbols.filter_map(|symbol| Some((symbol, open?.0))));
                }
                _ => {}
            }
            at += line.len();
        }
        if let Some((name, start)) = open {
            catalog.sections.insert(name, &text[start..]);
        }
        catalog
    }

    /// The whole text.
    pub fn text(&self) -> &'a str {
        self.text
    }

    /// The names of all entries, sorted.
    pub fn names(&self) -> impl Iterator<Item = &'a str> + '_ {
        self.sections.keys().copied()
    }

    /// An entry's TOML, from its header to the next one.
    pub fn section(&self, name: &str) -> Option<&'a str> {
        self.sections.get(name).copied()
    }

    /// Parses one entry. Its spans count from the start of its [`section`](Self::section).
    pub fn get(&self, name: &str) -> Option<Entry> {
        let (draft, mut report) = (self.draft(name)?, Report::default());
        let entry = check::standalone(
            &draft,
            crate::Origin::Catalog,
            &check::DataEntries {
                catalog: Some(self),
                ..Default::default()
            },
            self,
            &mut report,
        );
        report.finish(entry).ok().flatten()
    }

    /// One entry's keys, unchecked.
    pub(crate) fn draft(&self, name: &str) -> Option<parse::Draft> {
        parse::document(self.section(name)?, None, &mut Report::default())
            .drafts
            .pop()
    }

    /// The entries that may bind the C name `symbol`.
    pub(crate) fn binding(&self, symbol: &str) -> Vec<Entry> {
        let aliased = self
            .aliases
            .iter()
            .filter(|(alias, name)| *alias == symbol && *name != symbol);
        let names = aliased.map(|(_, name)| *name).chain([symbol]);
        names
            .filter_map(|name| self.get(name))
            .filter(|entry| entry.symbols.iter().any(|s| s == symbol))
            .collect()
    }
}
