//! Each entry against the library's exports and the headers' verdicts.

use std::collections::HashSet;

use python_capi::__private::CATALOG;
use python_capi_manifest::{Catalog, Diagnostic, Entry};

use super::prototype::{Subject, Verdict, compare};
use super::report::Report;
use crate::Result;
use crate::c::compiler::Compiler;
use crate::c::headers;
use crate::target::Target;

pub fn check(
    entries: &[&Entry],
    target: &Target,
    compiler: &Compiler,
    report: &mut Report,
) -> Result<()> {
    let is_here = |entry: &&Entry| target.is_within(&entry.availability);
    let claimed: HashSet<_> = entries
        .iter()
        .copied()
        .filter(is_here)
        .flat_map(|entry| &entry.symbols)
        .collect();
    // An entry for other builds is looked at too, unless another has its symbol here: its versions may be too few.
    let subjects = Vec::from_iter(entries.iter().map(|&entry| {
        let is_superseded =
            !is_here(&entry) && entry.symbols.iter().any(|symbol| claimed.contains(symbol));
        let exported = entry
            .symbols
            .iter()
            .filter(|symbol| !is_superseded && target.exports(symbol));
        Vec::from_iter(exported.map(|symbol| Subject { entry, symbol }))
    }));
    let found = headers::search(
        compiler,
        headers::Scope::Symbols,
        &subjects.concat(),
        |subject| subject.symbol,
        |subjects, source| compare(subjects, source, compiler),
    )?;
    let mut verdicts = found
        .into_iter()
        .map(|found| found.unwrap_or_else(Verdict::Unproven));

    let catalog = Catalog::new(CATALOG);
    for (&entry, subjects) in entries.iter().zip(&subjects) {
        let found = Vec::from_iter(
            subjects
                .iter()
                .map(|subject| subject.symbol)
                .zip(&mut verdicts),
        );
        if is_here(&entry) {
            check_present(entry, found, target, report);
        } else {
            check_absent(entry, &found, target, &catalog, report);
        }
    }
    Ok(())
}

/// `found` has the entry's exported names, of which a program binds the first.
fn check_present(entry: &Entry, found: Vec<(&str, Verdict)>, target: &Target, report: &mut Report) {
    // Where that one has no prototype, the next may still show the entry to be wrong.
    for (symbol, verdict) in found
        .iter()
        .take_while(|(_, verdict)| !matches!(verdict, Verdict::Proven))
    {
        if let Verdict::Differs { faults, declared } = verdict {
            return report.mismatch(entry, symbol, faults, declared);
        }
    }
    // From 3.13 a `_SizeT` function is the plain one under its old name, kept for old binaries and declared nowhere.
    if let [(old, Verdict::Unproven(_)), (plain, Verdict::Proven), ..] = found[..]
        && old == format!("_{plain}_SizeT")
    {
        return report.proven();
    }
    match found.into_iter().next() {
        Some((symbol, Verdict::Unproven(reason))) if symbol != entry.name => {
            report.unproven(format!("{} (as {symbol})", entry.name), reason);
        }
        Some((_, Verdict::Unproven(reason))) => report.unproven(entry.name.clone(), reason),
        Some(_) => report.proven(),
        None => {
            let names = entry.symbols.join("` or `");
            let message = format!(
                "{target} does not export `{names}`, but the entry says {}",
                entry.availability
            );
            let mut diagnostic = Diagnostic::new(&entry.span, message);
            diagnostic.help("correct the name, or `since`, `until`, `except` or `only`; a C macro or inline function has no symbol");
            report.absent(entry, diagnostic);
        }
    }
}

fn check_absent(
    entry: &Entry,
    found: &[(&str, Verdict)],
    target: &Target,
    catalog: &Catalog<'_>,
    report: &mut Report,
) {
    // Another signature under the same name is a good reason to leave a version out.
    let Some((symbol, verdict @ (Verdict::Proven | Verdict::Unproven(_)))) = found.first() else {
        return report.elsewhere();
    };
    let availability = &entry.availability;
    let message = format!("{target} exports `{symbol}`, but the entry says {availability}");
    let mut diagnostic = Diagnostic::new(&entry.span, message);
    // A hole is deliberate. So are the catalog's versions, which allow for older patch releases and other platforms.
    let is_deliberate = availability.except.contains(&target.minor)
        || !availability.only.iter().all(|&only| target.is(only))
        || catalog
            .get(&entry.name)
            .is_some_and(|known| known.availability == *availability);
    if is_deliberate || !matches!(verdict, Verdict::Proven) {
        report.elsewhere();
        report.warning(diagnostic);
    } else {
        diagnostic.help(format!(
            "correct `since` or `until`; to leave this version out on purpose, write `except = [\"3.{}\"]`",
            target.minor
        ));
        report.error(diagnostic, &[]);
    }
}
