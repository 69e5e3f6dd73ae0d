//! Entries of Cython tables against the running module's capsules.

use python_capi_manifest::{Diagnostic, Entry, Position};

use super::prototype::{Subject, Verdict, compare};
use super::report::Report;
use crate::Result;
use crate::c::compiler::Compiler;
use crate::c::cython::{NOT_C, Unit};
use crate::target::{Module, Target};

/// An entry, and the capsule that a program would take for it.
struct Found<'a> {
    entry: &'a Entry,
    module: &'a Module,
    key: &'a str,
    /// The capsule's name.
    ty: &'a str,
    /// Whether that is among the entry's `declared`.
    is_accepted: bool,
}

pub fn check(
    entries: &[&Entry],
    target: &Target,
    compiler: &Compiler,
    report: &mut Report,
) -> Result<()> {
    let mut found = Vec::new();
    for &entry in entries {
        found.extend(find(entry, target, report)?);
    }
    let (accepted, refused): (Vec<_>, Vec<_>) =
        found.into_iter().partition(|found| found.is_accepted);
    for Found {
        entry,
        module,
        key,
        ty,
        ..
    } in refused
    {
        // Releases of a package whose types differ have an optional entry each.
        let serves = |other: &Found<'_>| other.module.name == module.name && other.key == key;
        if entry.may_be_missing() && accepted.iter().any(serves) {
            report.elsewhere();
            continue;
        }
        let message = format!(
            "on {target}, `{}` declares `{key}` otherwise than `declared` does",
            module.name
        );
        let mut diagnostic = Diagnostic::new(&entry.span, message);
        diagnostic.help(format!(
            "it has {ty:?}; `declared` may be a list, if one signature suits all"
        ));
        report.error(diagnostic, &[]);
    }
    if accepted.is_empty() {
        return Ok(());
    }

    let types = Vec::from_iter(accepted.iter().map(|found| found.ty));
    let unit = Unit::of(&types, &target.search_path, compiler)?;
    let subjects =
        Vec::from_iter(
            accepted
                .iter()
                .zip(&unit.symbols)
                .map(|(found, symbol)| Subject {
                    entry: found.entry,
                    symbol: symbol.as_deref().unwrap_or_default(),
                }),
        );
    for (found, verdict) in accepted
        .iter()
        .zip(compare(&subjects, &unit.source, compiler)?)
    {
        let verdict = match verdict {
            Some(Verdict::Differs { faults, .. }) => Verdict::Differs {
                faults,
                declared: format!("{}  ({}.__pyx_capi__)", found.ty, found.module.name),
            },
            Some(verdict) => verdict,
            None => Verdict::Unproven(NOT_C.to_owned()),
        };
        report.verdict(found.entry, verdict);
    }
    Ok(())
}

/// An entry of a Cython table that has no capsule here is reported at once.
fn find<'a>(
    entry: &'a Entry,
    target: &'a Target,
    report: &mut Report,
) -> Result<Option<Found<'a>>> {
    let Some(place) = &entry.in_table else {
        return Ok(None);
    };
    let Position::Name { declared } = &place.position else {
        return Ok(None);
    };
    let module = match target.module(&place.table) {
        _ if !target.is_within(&entry.availability) => {
            report.elsewhere();
            return Ok(None);
        }
        Err(reason) if report.excuses(entry) => {
            report.absent(entry, Diagnostic::new(&entry.span, reason));
            return Ok(None);
        }
        module => module?,
    };
    let capsule = entry
        .symbols
        .iter()
        .find_map(|symbol| module.declared.get_key_value(symbol));
    if capsule.is_none() {
        let message = format!("on {target}, {}", module.why_not(entry.c_name()));
        report.absent(entry, Diagnostic::new(&entry.span, message));
    }
    Ok(capsule.map(|(key, ty)| Found {
        entry,
        module,
        key,
        ty,
        is_accepted: declared.contains(ty),
    }))
}
