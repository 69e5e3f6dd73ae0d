//! `optional = true`, on the new entries that could not pass without it.

use python_capi::__private::CATALOG;
use python_capi_manifest::{Catalog, Manifest};

use super::Interpreter;
use super::file::File;
use crate::check;

/// Marks those of `entries` that one of `interpreters` lacks, or a version from the manifest's
/// `python` on. Each is the text of one entry. Returns their names.
pub fn mark(entries: &mut [String], file: &File, interpreters: &[Interpreter]) -> Vec<String> {
    let (catalog, mut marked) = (Catalog::new(CATALOG), Vec::new());
    // The parser refuses what breaks `python`, and only once it accepts can its entries be looked at.
    for _ in 0..2 {
        let source = file.source_with(&file.addition(entries));
        let spans = match Manifest::parse(source.text(), &catalog) {
            Err(faults) => Vec::from_iter(faults.into_iter().map(|fault| fault.span)),
            Ok(Manifest {
                entries, python, ..
            }) => entries
                .into_iter()
                .filter(|entry| {
                    interpreters
                        .iter()
                        .any(|each| check::is_unusable(&each.target, entry, python))
                })
                .map(|entry| entry.span)
                .collect(),
        };
        // The new entries end the text, with a blank line between each two.
        let mut end = source.text().len();
        for text in entries.iter_mut().rev() {
            let start = end - text.len();
            let name = text.split(['.', ']']).nth(1).unwrap_or_default().to_owned();
            if spans.iter().any(|span| (start..end).contains(&span.start)) && !text.contains(KEY) {
                text.push_str(KEY);
                marked.insert(0, name);
            }
            end = start.saturating_sub(1);
        }
    }
    marked
}

const KEY: &str = "optional = true\n";
