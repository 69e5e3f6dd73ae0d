//! The catalog, parsed an entry at a time.

use std::collections::{BTreeMap, BTreeSet};

use crate::diagnostic::Report;
use crate::{Entry, Table, check, parse};

/// An index of the catalog's text.
///
/// Every user's build runs this unoptimised, so only the entries that it names are parsed. That
/// relies on the catalog's style, which a test holds it to: one header an entry, one key a line.
#[derive(Debug)]
pub struct Catalog<'a> {
    text: &'a str,
    sections: BTreeMap<&'a str, &'a str>,
    tables: BTreeMap<&'a str, &'a str>,
    /// C name and entry name, for the entries that have a `symbol` key.
    aliases: Vec<(&'a str, &'a str)>,
}

impl<'a> Catalog<'a> {
    /// Indexes the catalog's text.
    pub fn new(text: &'a str) -> Self {
        let mut catalog = Self {
            text,
            sections: BTreeMap::new(),
            tables: BTreeMap::new(),
            aliases: Vec::new(),
        };
        // The open section: its kind, its name and where it starts.
        let mut open: Option<(&str, &str, usize)> = None;
        let mut at = 0;
        for line in text.split_inclusive('\n') {
            match line.as_bytes() {
                [b'[', ..] => {
                    catalog.close(open, at);
                    open = line[1..]
                        .split_once('.')
                        .and_then(|(kind, rest)| Some((kind, rest.split_once(']')?.0, at)));
                }
                [b'p', b'r', b'i', b'v', b'a', b't', b'e', ..] => open = None,
                [b's', b'y', b'm', b'b', b'o', b'l', ..] => {
                    let symbols = line.split('"').skip(1).step_by(2);
                    catalog
                        .aliases
                        .extend(symbols.filter_map(|symbol| Some((symbol, open?.1))));
                }
                _ => {}
            }
            at += line.len();
        }
        catalog.close(open, at);
        catalog
    }

    fn close(&mut self, section: Option<(&str, &'a str, usize)>, end: usize) {
        if let Some((kind, name, start)) = section {
            let index = if kind == "tables" {
                &mut self.tables
            } else {
                &mut self.sections
            };
            index.insert(name, &self.text[start..end]);
        }
    }

    /// The whole text.
    pub fn text(&self) -> &'a str {
        self.text
    }

    /// The names of all public entries, sorted.
    pub fn names(&self) -> impl Iterator<Item = &'a str> + '_ {
        self.sections.keys().copied()
    }

    /// An entry's TOML, from its header to the next one.
    pub fn section(&self, name: &str) -> Option<&'a str> {
        self.sections.get(name).copied()
    }

    /// The text without the public entries that are not among `names`.
    pub fn only(&self, names: &BTreeSet<&str>) -> String {
        let others = (self.sections.iter()).filter(|(name, _)| !names.contains(*name));
        // Each section is a slice of the text.
        let start = |section: &str| section.as_ptr().addr() - self.text.as_ptr().addr();
        let gaps = BTreeMap::from_iter(others.map(|(_, it)| (start(it), it.len())));
        let (mut text, mut at) = (String::new(), 0);
        for (start, length) in gaps {
            text.push_str(&self.text[at..start]);
            at = start + length;
        }
        text + &self.text[at..]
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

    /// Parses one table.
    pub fn table(&self, name: &str) -> Option<Table> {
        parse::document(self.tables.get(name)?, None, &mut Report::default())
            .tables
            .pop()
    }

    pub(crate) fn table_names(&self) -> impl Iterator<Item = &'a str> + '_ {
        self.tables.keys().copied()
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
            .filter(|entry| entry.exports().iter().any(|s| s == symbol))
            .collect()
    }
}
