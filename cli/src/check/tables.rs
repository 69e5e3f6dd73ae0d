//! Entries of tables against the macros or the struct in each table's header.

use std::collections::BTreeMap;

use python_capi_manifest::{Diagnostic, Entry, InTable, Position, Table};

use super::builds;
use super::prototype::Examiner;
use super::report::Report;
use crate::Result;
use crate::c::compiler::Compiler;
use crate::c::numpy;
use crate::c::table::{Contents, Header, Pointer};
use crate::target::Target;

/// An entry, its place, and its index on the build in hand.
type Member<'m> = (&'m Entry, &'m InTable, u32);

pub fn check(
    entries: &[&Entry],
    target: &Target,
    compiler: &Compiler,
    report: &mut Report,
) -> Result<()> {
    // A user's table may have the name of the catalog's.
    let mut by_table = BTreeMap::<_, Vec<Member<'_>>>::new();
    for (entry, place) in entries
        .iter()
        .filter_map(|&entry| Some((entry, entry.in_table.as_ref()?)))
    {
        let (Position::Index(index), table) = (&place.position, &place.table) else {
            continue;
        };
        match index
            .get(target.minor, target.free_threaded)
            .filter(|_| builds::has(target, entry))
        {
            None => report.elsewhere(),
            Some(_) if table.headers.is_empty() => {
                report.unproven(entry.name.clone(), "its table has no `header`".to_owned())
            }
            Some(&index) => by_table
                .entry((&table.headers, &table.name, &table.capsules))
                .or_default()
                .push((entry, place, index.into())),
        }
    }
    for members in by_table.into_values() {
        check_table(&members[0].1.table, &members, compiler, report)?;
    }
    Ok(())
}

fn check_table(
    table: &Table,
    members: &[Member<'_>],
    compiler: &Compiler,
    report: &mut Report,
) -> Result<()> {
    let header = Header::read(table, compiler)?;
    let (name, contents) = (&header.name, header.contents(compiler)?);
    if let Some(reason) = contents.why_empty() {
        members
            .iter()
            .for_each(|(entry, ..)| report.unproven(entry.name.clone(), reason.clone()));
        return Ok(());
    }

    let mut found = Vec::new();
    for &(entry, place, index) in members {
        let by_name = entry
            .symbols
            .iter()
            .find_map(|symbol| contents.named(symbol));
        // An entry for a struct's member can go by any name, as the struct tells the type at each index.
        let by_index = || {
            contents
                .pointers
                .iter()
                .find(|pointer| contents.is_struct && pointer.index == index)
        };
        match by_name.or_else(by_index) {
            _ if header
                .version
                .is_some_and(|version| !place.has_version(version)) =>
            {
                report.elsewhere()
            }
            Some(pointer) => found.push((entry, place, index, pointer)),
            // This header may be of another version than the entry is for.
            None if header.version.is_none() && place.since.or(place.until).is_some() => {
                report.elsewhere()
            }
            None => report_absent(entry, index, name, &contents, report),
        }
    }

    let holder = found.first().map(|(.., pointer)| &pointer.holder);
    let names = Vec::from_iter(found.iter().map(|(.., pointer)| pointer.name));
    let mut examiner = Examiner::new(&contents.known);
    for (&(entry, place, index, pointer), first) in
        found.iter().zip(header.first_versions(&names, compiler)?)
    {
        if pointer.index != index {
            examiner.fault(format!(
                "the index is {index} here, but {} in C",
                pointer.index
            ));
        }
        if let Some(holder) = holder.filter(|holder| **holder != pointer.holder) {
            examiner.fault(format!(
                "it is in `{}`, but the table's first entry is in `{holder}`",
                pointer.holder
            ));
        }
        if let Some(fault) = first.and_then(|first| missing_bound(entry, place, pointer, first)) {
            examiner.fault(fault);
        }
        examiner.pointer(&entry.item, &pointer.ty);
        examiner.finish(format!(
            "{}, as {} in {}  ({name})",
            pointer.ty.text(),
            pointer.name,
            pointer.holder
        ));
    }
    for ((entry, ..), verdict) in found
        .iter()
        .zip(examiner.verdicts(contents.context, compiler)?)
    {
        report.verdict(entry, verdict);
    }
    check_number_functions(table, holder, &contents, report);
    Ok(())
}

/// The fault, if a program could read the entry from a table older than the version `first`.
fn missing_bound(
    entry: &Entry,
    place: &InTable,
    pointer: &Pointer<'_>,
    first: u32,
) -> Option<String> {
    if pointer.holder != numpy::UFUNCS {
        let is_bounded = place.since.is_some_and(|since| since >= first);
        return (!is_bounded)
            .then(|| format!("older tables lack it, so it needs `since_version = {first:#x}`"));
    }
    match numpy::first_python_with(first) {
        Ok(minor) if entry.availability.since >= Some(minor) => None,
        Ok(minor) => Some(format!(
            "older tables lack it, so it needs `since = \"3.{minor}\"`, from which every numpy has it"
        )),
        Err(reason) => Some(reason),
    }
}

fn report_absent(
    entry: &Entry,
    index: u32,
    header: &str,
    contents: &Contents<'_>,
    report: &mut Report,
) {
    let message = match contents.is_struct {
        true => format!("the struct in {header} has no pointer at the index {index}"),
        false => format!(
            "{header} has no macro `{}` that indexes the table",
            entry.symbols.join("` or `")
        ),
    };
    let mut diagnostic = Diagnostic::new(&entry.span, message);
    diagnostic.help("give the header's name for it as `symbol`; if only some versions of the table have it, say so with `since_version` or `until_version`");
    report.absent(entry, diagnostic);
}

/// The runtime calls these before any entry, as functions that take nothing and return an `unsigned`.
fn check_number_functions(
    table: &Table,
    holder: Option<&String>,
    contents: &Contents<'_>,
    report: &mut Report,
) {
    let gives_a_number = |pointer: &Pointer<'_>| {
        let function = contents.known.function(&pointer.ty);
        function.is_some_and(|function| {
            function.parameters.is_empty() && contents.known.is_32_bit_integer(&function.output)
        })
    };
    let indices = [
        ("abi", table.abi.as_ref().map(|(index, _)| *index)),
        ("version", table.version),
    ];
    for (key, index) in indices
        .into_iter()
        .filter_map(|(key, index)| Some((key, u32::from(index?))))
    {
        let is_there = |pointer: &&Pointer<'_>| {
            pointer.index == index && holder.is_none_or(|holder| *holder == pointer.holder)
        };
        if !contents
            .pointers
            .iter()
            .filter(is_there)
            .any(gives_a_number)
        {
            let message = format!(
                "`{key}` names entry {index} of `{}`, which the header does not show as `unsigned (*)(void)`",
                table.name
            );
            report.error(Diagnostic::new(&table.span, message), &[]);
        }
    }
}
