//! The rule for `python`.

use crate::diagnostic::Report;
use crate::{Availability, Catalog, Entry, Item, Origin, Versions};

/// Reports each entry that the program needs, and that some Python from 3.`minimum` on lacks.
pub(crate) fn minimum(
    entries: &[Entry],
    minimum: u8,
    catalog: Option<&Catalog<'_>>,
    report: &mut Report,
) {
    for entry in entries.iter().filter(|entry| !entry.may_be_missing()) {
        let known = catalog.and_then(|catalog| lacking_by_catalog(entry, minimum, catalog));
        let (name, versions) = (&entry.name, known.unwrap_or_else(|| entry.lacking(minimum)));
        let flavour = entry.special_flavour();
        let problem = match flavour {
            Some(flavour) => format!("only {flavour} builds have `{name}`"),
            None if versions.is_empty() => continue,
            None => format!("`{name}` is missing from Python {versions}"),
        };
        let mut remedies = vec!["add `optional = true` and handle the error".to_owned()];
        if matches!(entry.item, Item::Function(_)) && entry.wrapper().is_some() {
            remedies.push("give it a `fallback`".to_owned());
        }
        if let Some((key, _)) = entry.listed_builds() {
            remedies.push(format!("list those versions in its `{key}`"));
        }
        if let Some(end) = versions.end().filter(|_| flavour.is_none()) {
            remedies.push(format!("raise `python` to \"3.{end}\""));
        }
        let message = format!("{problem}, but the manifest says `python = \"3.{minimum}\"`");
        report
            .error(&entry.span, message)
            .help(remedies.join(", or "));
    }
}

/// For a user's entry that is silent about versions: those that lack all of its symbols, if the
/// catalog has each and there are any.
fn lacking_by_catalog(entry: &Entry, minimum: u8, catalog: &Catalog<'_>) -> Option<Versions> {
    if entry.origin == Origin::Catalog || entry.availability != Availability::default() {
        return None;
    }
    let mut known = Vec::new();
    for symbol in entry.exports() {
        known.extend(Some(catalog.binding(symbol)).filter(|entries| !entries.is_empty())?);
    }
    let gaps = known.iter().map(|known| known.gaps(minimum));
    gaps.reduce(Versions::intersection)
        .filter(|versions| !versions.is_empty())
}
