//! Entries that the catalog has, chosen for the given Pythons.

use std::collections::HashSet;

use python_capi_manifest::{Catalog, Entry};

use super::{Draft, Interpreter, versions};
use crate::{Result, check};

/// The entries that serve `name` on `interpreters`, but for those in `taken`, which gains them.
pub fn draft(
    name: &str,
    catalog: &Catalog<'_>,
    interpreters: &[Interpreter],
    taken: &mut HashSet<String>,
) -> Result<Draft> {
    let mut chosen = choose(name, catalog, interpreters)?;
    chosen.retain(|entry| taken.insert(entry.clone()));
    let headers = chosen
        .iter()
        .filter_map(|entry| catalog.section(entry)?.lines().next());
    let report = match &chosen[..] {
        [] => "already there".to_owned(),
        [entry] if entry == name => {
            format!("added from the catalog; `python-capi show {name}` describes it")
        }
        entries => format!(
            "added from the catalog as {}, for {}; `python-capi show {name}` describes each",
            entries.join(", "),
            versions::list(interpreters)
        ),
    };
    Ok(Draft {
        text: Vec::from_iter(headers.map(|header| format!("{header}\n"))).join("\n"),
        report,
    })
}

/// A C name has an entry for each signature that it has had.
fn choose(name: &str, catalog: &Catalog<'_>, interpreters: &[Interpreter]) -> Result<Vec<String>> {
    let Some(named) = catalog.get(name).filter(|_| !interpreters.is_empty()) else {
        return Ok(vec![name.to_owned()]);
    };
    // Parsing every entry is slow, so the text is searched first.
    let quoted = format!("\"{name}\"");
    let mentions = |other: &&str| {
        catalog
            .section(other)
            .is_some_and(|section| section.contains(&quoted))
    };
    let others = catalog
        .names()
        .filter(mentions)
        .filter_map(|other| catalog.get(other));
    let others = Vec::from_iter(others.filter(|other| other.c_name() == name));
    let serving = |Interpreter { target, .. }: &Interpreter| -> Option<&Entry> {
        let real = [&named]
            .into_iter()
            .chain(&others)
            .find(|entry| check::obstacle(target, entry).is_none());
        real.or(named.fallback().map(|_| &named))
    };
    let chosen = Vec::from_iter(
        interpreters
            .iter()
            .filter_map(serving)
            .map(|entry| entry.name.clone()),
    );
    if chosen.is_empty() {
        return Err(format!(
            "it is for {}, so it cannot work on {}; name a Python that has it too, or none",
            named.versions(),
            versions::list(interpreters)
        ));
    }
    Ok(chosen)
}
