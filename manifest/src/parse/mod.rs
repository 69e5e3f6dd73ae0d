//! From TOML text to drafts: entries whose keys are each well-formed, not yet checked together.

pub(crate) mod draft;
pub(crate) mod numbers;
mod signature;
mod table;
pub(crate) mod tables;

use toml::Spanned;
use toml::de::DeTable;

pub(crate) use draft::{ArgumentKeys, Declared, Draft, FixedKey, Kind, OutKey};
pub(crate) use table::At;

use crate::diagnostic::Report;
use crate::{Catalog, OLDEST_MINOR, Origin, Table};
use table::{Key, Reader};

/// A longer text gets only its first syntax error: junk has one for each byte, and each takes memory.
const SHORT: usize = 1 << 16;

const EDITED_FIRST_CATALOG: &str = "only an unedited copy of the first release's catalog may have it; \
    delete every `[layouts]` entry, and the keys of each entry that you have not changed";

pub(crate) const KEYS: &[&str] = &[
    "python",
    "functions",
    "data",
    "tables",
    "fields",
    "constants",
];

#[derive(Default)]
pub(crate) struct Document {
    pub python: Option<u8>,
    pub drafts: Vec<Draft>,
    pub tables: Vec<Table>,
    pub inline_sections: Vec<String>,
}

/// Parses a user's manifest if `catalog` is given, and otherwise the catalog itself.
pub(crate) fn document(text: &str, catalog: Option<&Catalog<'_>>, report: &mut Report) -> Document {
    let mut document = Document::default();
    let (root, errors) = if text.len() <= SHORT {
        DeTable::parse_recoverable(text)
    } else {
        match DeTable::parse(text) {
            Ok(root) => (root, Vec::new()),
            Err(first) => (Spanned::new(0..0, DeTable::new()), vec![first]),
        }
    };
    for error in &errors {
        let span = error.span().unwrap_or(0..0);
        let fault = report.error(&span, format!("invalid TOML: {}", error.message()));
        // Text copied from a web page has no-break spaces and curly quotes, which look right.
        let first = text.get(span.start..).and_then(|rest| rest.chars().next());
        if let Some(character) = first.filter(|character| !character.is_ascii()) {
            let code = u32::from(character);
            fault.help(format!(
                "this character is U+{code:04X}; retype it as a plain space or quote"
            ));
        }
    }
    // What the parser recovers after a syntax error is a guess, and would only add false faults.
    if !errors.is_empty() {
        return document;
    }

    let mut reader = Reader { text, report };
    for section in Key::all(root.get_ref()) {
        if text[section.span.clone()].starts_with('{') {
            document.inline_sections.push(section.name.to_owned());
        }
        let kind = match section.name {
            "functions" => Kind::Function,
            "data" => Kind::Data,
            "fields" => Kind::Field,
            "constants" => Kind::Constant,
            "python" => {
                document.python = minimum(&mut reader, &section);
                continue;
            }
            "layouts" => {
                let fault = reader
                    .report
                    .error(&section.name_span, "unknown key `layouts`");
                fault.help(EDITED_FIRST_CATALOG);
                continue;
            }
            "tables" => {
                let origin = catalog.map_or(Origin::Catalog, |_| Origin::User);
                for key in reader.table(&section) {
                    document
                        .tables
                        .push(tables::parse(&mut reader, &key, origin));
                }
                continue;
            }
            _ => {
                reader.unknown_key(&section, KEYS);
                continue;
            }
        };
        let keys = reader.table(&section);
        let drafts = keys
            .iter()
            .map(|key| draft::parse(&mut reader, kind, key, catalog));
        document.drafts.extend(drafts);
    }
    document.drafts.sort_by_key(|draft| draft.name.span.start);
    document
}

fn minimum(reader: &mut Reader<'_>, key: &Key<'_>) -> Option<u8> {
    let minor = reader.version(key)?;
    if minor < OLDEST_MINOR {
        reader
            .report
            .error(
                &key.span,
                format!("python-capi does not load Python 3.{minor}"),
            )
            .help(format!("write \"3.{OLDEST_MINOR}\" or later"));
        return None;
    }
    Some(minor)
}

/// Whether any field or constant has the key `private`.
pub(crate) fn has_private_entry(text: &str) -> bool {
    let Ok(root) = DeTable::parse(text) else {
        return false;
    };
    let sections = ["fields", "constants"].map(|name| root.get_ref().get(name));
    let tables = sections
        .into_iter()
        .filter_map(|it| it?.get_ref().as_table());
    let mut entries = tables.flat_map(|table| table.values());
    entries.any(|entry| entry.get_ref().get("private").is_some())
}
