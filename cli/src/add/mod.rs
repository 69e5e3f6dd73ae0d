//! `python-capi add`: entries appended to a manifest, drafted from real headers and real exports.

mod catalog;
mod cython;
mod file;
mod numbers;
mod optional;
mod refusal;
mod rust_type;
mod symbols;
mod tables;
mod versions;

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use python_capi::__private::CATALOG;
use python_capi_manifest::{
    Catalog, Entry, Item, Manifest, Origin, Source, Table, is_c_identifier, reserved_reason,
};

use crate::c::compiler::Compiler;
use crate::c::headers::Scope;
use crate::pythons::Pythons;
use crate::target::Target;
use crate::{check, complain, manifest};
use file::File;
use numbers::Request;
use refusal::Search;

/// The command line of `add`.
#[derive(clap::Args)]
pub struct Args {
    /// A function, a variable, a constant, or `Struct.member`
    #[arg(value_name = "NAME", required_unless_present = "missing")]
    names: Vec<String>,
    /// The manifest, or its folder; it is created if need be
    #[arg(long, value_name = "PATH", default_value = manifest::FILE_NAME)]
    manifest: PathBuf,
    #[command(flatten)]
    pythons: Pythons,
    /// Draft from the header or the Cython module of this table of the manifest, or of the catalog
    #[arg(long, value_name = "TABLE", conflicts_with = "missing")]
    table: Option<String>,
    /// Look for constants and members in this header, such as `numpy/ndarraytypes.h`; may be repeated
    #[arg(long, value_name = "HEADER")]
    header: Vec<String>,
    /// Add every public name that is exported and declared, and that the manifest and the catalog lack
    #[arg(long)]
    missing: bool,
}

/// Why nothing was added.
enum Failure {
    /// A name or the manifest is at fault.
    Refused(String),
    /// An interpreter, its headers, the compiler or the file could not be used.
    Unable(String),
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self::Unable(message)
    }
}

/// The TOML for one name.
struct Draft {
    text: String,
    /// What to tell the user: where it came from, and what is left to decide.
    report: String,
}

/// An interpreter to draft from.
struct Interpreter {
    target: Target,
    compiler: Compiler,
}

/// Runs the command. The statuses are those of `check`.
pub fn run(args: &Args) -> ExitCode {
    let (message, status) = match add(args) {
        Ok(report) => {
            _ = io::stdout().write_all(report.as_bytes());
            return ExitCode::SUCCESS;
        }
        Err(Failure::Refused(message)) => (message, 1),
        Err(Failure::Unable(message)) => (message, 2),
    };
    complain(&format!("{message}\nnothing was added"));
    ExitCode::from(status)
}

fn add(args: &Args) -> Result<String, Failure> {
    let file = File::read(&args.manifest)?;
    let own = manifest::parse(&file.source).map_err(Failure::Refused)?;
    let is_catalog = Manifest::is_catalog(file.source.text());
    let catalog = Catalog::new(if is_catalog { "" } else { CATALOG });

    let mut names = Vec::from_iter(args.names.iter().map(|name| name.trim().to_owned()));
    if let Some(name) = names
        .iter()
        .find(|name| !name.split('.').all(is_c_identifier))
    {
        return Err(Failure::Refused(format!(
            "`{}` is not a C name; give each as an argument of its own",
            name.escape_debug()
        )));
    }
    if args.missing {
        names.extend(symbols::missing(&args.pythons, &own, &catalog)?);
    }
    let mut seen = HashSet::new();
    names.retain(|name| seen.insert(name.clone()));

    let table = args
        .table
        .as_deref()
        .map(|name| table_named(name, &own, &catalog))
        .transpose()?;
    // A table of the user's may have entries by the names of the catalog's.
    let is_own_table = own
        .tables
        .iter()
        .any(|table| Some(&table.name) == args.table.as_ref());
    let is_in_catalog = |name: &str| !is_own_table && catalog.section(name).is_some();
    // Other Pythons may need another of the catalog's entries for a name that is there.
    let is_settled = |name: &&str| {
        let may_need_more = args.pythons.are_named() && is_in_catalog(name);
        entries_for(name, &own).any(|entry| entry.origin == Origin::User || !may_need_more)
    };
    let (present, new): (Vec<_>, Vec<_>) = names.iter().map(String::as_str).partition(is_settled);
    let mut report = String::from_iter(
        present
            .iter()
            .map(|name| format!("{name}: already there\n")),
    );
    let unknown = Vec::from_iter(new.iter().copied().filter(|name| !is_in_catalog(name)));

    let table_headers = manifest::table_headers(&own);
    let headers = table_headers.iter().copied().flatten().chain(&args.header);
    let headers = Vec::from_iter(headers.map(String::as_str));
    // The catalog's entries can be added with no Python at hand.
    let mut interpreters = Vec::new();
    for python in args
        .pythons
        .each()
        .filter(|python| python.is_some() || !unknown.is_empty())
    {
        let (target, compiler) = args.pythons.open(
            python,
            unknown.iter().copied(),
            &headers,
            table.as_ref().as_slice(),
        )?;
        interpreters.push(Interpreter { target, compiler });
    }
    interpreters.sort_by_key(|each| (each.target.minor, each.target.free_threaded));

    let search = Search {
        catalog: &catalog,
        table: table.as_ref(),
        manifest_has_tables: !own.tables.is_empty(),
        scope: match args.header.is_empty() {
            true => Scope::Words(&table_headers),
            false => Scope::Only(&args.header),
        },
        interpreters: &interpreters,
    };
    let mut drafted = draft(&unknown, &own, &search)?;
    let named = if args.pythons.are_named() {
        &interpreters[..]
    } else {
        &[]
    };
    let mut taken = HashSet::from_iter(own.entries.iter().map(|entry| entry.name.clone()));
    let (mut texts, mut refusals) = (Vec::new(), Vec::new());
    for name in new {
        let draft = match is_in_catalog(name) {
            true => catalog::draft(name, &catalog, named, &mut taken),
            false => match drafted.remove(name) {
                Some(draft) => draft,
                None => Err(search.why_not(name)?),
            },
        };
        match draft {
            Ok(draft) => {
                report += &format!("{name}: {}\n", draft.report);
                let entries = draft.text.split("\n\n").filter(|text| !text.is_empty());
                texts.extend(entries.map(|text| format!("{}\n", text.trim_end())));
            }
            Err(reason) => refusals.push(format!("cannot add `{name}`: {reason}")),
        }
    }
    if !refusals.is_empty() {
        return Err(Failure::Refused(refusals.join("\nerror: ")));
    }
    if !texts.is_empty() {
        if !is_catalog {
            for name in optional::mark(&mut texts, &file, named) {
                report += &format!(
                    "{name}: optional, since a Python that the program is for lacks it; a call there is an `Error`\n"
                );
            }
        }
        let addition = file.addition(&texts);
        let is_extended = |section| addition.contains(&format!("[{section}."));
        if own.inline_sections.iter().any(is_extended) {
            return Err(Failure::Refused(INLINE_SECTION.to_owned()));
        }
        prove(&file.source_with(&addition), &own, &args.pythons)?;
        file.append(&addition)?;
        report.extend(file.write_schema());
    }
    Ok(report)
}

/// Takes each name for a symbol or a table's entry, and failing that for a constant or a member.
fn draft<'a>(
    names: &[&'a str],
    own: &Manifest,
    search: &Search<'_>,
) -> crate::Result<HashMap<&'a str, crate::Result<Draft>>> {
    let Search {
        table,
        scope,
        interpreters,
        ..
    } = *search;
    let drafts = match table {
        Some(table) if !table.cython.is_empty() => cython::draft(names, table, interpreters)?,
        Some(table) => tables::draft(names, table, interpreters)?,
        None => symbols::draft(names, interpreters)?,
    };
    let mut drafted = HashMap::from_iter(
        names
            .iter()
            .zip(drafts)
            .filter_map(|(&name, draft)| Some((name, draft?))),
    );

    let mut taken: HashSet<_> = own.entries.iter().map(|entry| entry.name.clone()).collect();
    taken.extend(names.iter().map(|&name| name.to_owned()));
    let requests = Vec::from_iter(
        names
            .iter()
            .filter(|name| !drafted.contains_key(**name))
            .map(|&c| {
                // A field is named for its member, unless that name is in use.
                let short = c
                    .split_once('.')
                    .map_or(c, |(_, member)| member)
                    .replace('.', "_");
                let is_free = reserved_reason(&short).is_none() && taken.insert(short.clone());
                Request {
                    c,
                    name: if is_free { short } else { c.replace('.', "_") },
                }
            }),
    );
    let drafts = numbers::draft(&requests, scope, interpreters)?;
    drafted.extend(
        requests
            .iter()
            .zip(drafts)
            .filter_map(|(request, draft)| Some((request.c, draft?))),
    );
    Ok(drafted)
}

fn table_named(name: &str, own: &Manifest, catalog: &Catalog<'_>) -> Result<Table, Failure> {
    let table = own
        .tables
        .iter()
        .find(|table| table.name == name)
        .map(|table| Table::clone(table));
    table.or_else(|| catalog.table(name)).ok_or_else(|| {
        let name = name.escape_debug();
        Failure::Refused(format!("there is no table `{name}`; first write `[tables.{name}]`, with its `capsule` and `header`, or its `cython`"))
    })
}

fn entries_for<'a>(name: &'a str, own: &'a Manifest) -> impl Iterator<Item = &'a Entry> {
    let is_it = move |entry: &&Entry| match (&entry.item, name.split_once('.')) {
        (Item::Field(field), Some((structure, member))) => {
            field.structure == structure
                && field
                    .member
                    .rows()
                    .iter()
                    .any(|(_, known)| *known == member)
        }
        _ => entry.name == name || entry.symbols.iter().any(|symbol| symbol == name),
    };
    own.entries.iter().chain(&own.private).filter(is_it)
}

const INLINE_SECTION: &str = "TOML lets nothing be added to a section that is written inline, as in \
    `functions = { … }`; write each entry under a header of its own, such as `[functions.NAME]`";

/// Holds the drafted entries to `check --strict`, so that a misread header is never written.
fn prove(source: &Source, before: &Manifest, pythons: &Pythons) -> Result<(), Failure> {
    let refuse = |faults| {
        Failure::Refused(format!(
            "the new entries would not pass `check`\nerror: {faults}"
        ))
    };
    let mut manifest = manifest::parse(source).map_err(refuse)?;
    manifest.entries.drain(..before.entries.len());
    // The catalog's entries are proven with the catalog.
    let is_catalog = Manifest::is_catalog(source.text());
    if !is_catalog {
        manifest
            .entries
            .retain(|entry| entry.origin == Origin::User);
    }
    manifest.private.clear();
    for python in pythons.each().filter(|_| !manifest.entries.is_empty()) {
        let report = check::check_one(&manifest, is_catalog, pythons, python)?;
        if !report.passes(true) {
            let shown = report.render(source, true);
            return Err(refuse(
                shown.trim_start_matches("error: ").trim_end().to_owned(),
            ));
        }
    }
    Ok(())
}
