//! `python-capi show`: an entry, its versions and its wrapper.

use std::fmt::Write as _;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use python_capi::__private::CATALOG;
use python_capi_manifest::{
    Catalog, Entry, Item, Manifest, Origin, Safety, Table, c_macro_help, nearest,
};

use crate::{complain, manifest};

/// The command line of `show`.
#[derive(clap::Args)]
pub struct Args {
    /// An entry's or a table's name, or a C name that it binds
    name: String,
    /// A manifest to look in before the catalog [default: symbols.toml, if there is one]
    #[arg(long, value_name = "PATH")]
    manifest: Option<PathBuf>,
}

/// Runs the command.
pub fn run(args: &Args) -> ExitCode {
    match find(args) {
        Ok(shown) => {
            _ = io::stdout().write_all(shown.join("\n").as_bytes());
            ExitCode::SUCCESS
        }
        Err(message) => {
            complain(&message);
            ExitCode::FAILURE
        }
    }
}

/// One C name has several entries if its signature has changed.
fn find(args: &Args) -> Result<Vec<String>, String> {
    let nearby = Some(Path::new(manifest::FILE_NAME)).filter(|path| path.exists());
    let own = args
        .manifest
        .as_deref()
        .or(nearby)
        .map(manifest::read)
        .transpose()?;
    let name = args.name.trim();
    let mut known = Vec::new();
    for source in own.into_iter().chain([manifest::catalog()]) {
        let Manifest {
            entries, tables, ..
        } = manifest::parse(&source)?;
        let tables = tables.iter().filter(|table| table.name == name);
        let mut shown = Vec::from_iter(tables.map(|table| describe_table(table, &entries)));
        let (found, others): (Vec<_>, Vec<_>) = entries.into_iter().partition(|entry| {
            entry.name == name || entry.symbols.iter().any(|symbol| symbol == name)
        });
        shown.extend(
            found
                .iter()
                .map(|entry| describe(entry, &Catalog::new(CATALOG))),
        );
        if !shown.is_empty() {
            return Ok(shown);
        }
        known.extend(others.into_iter().map(|entry| entry.name));
    }
    let guess = || {
        nearest(name, known.iter().map(String::as_str))
            .map(|guess| format!("did you mean `{guess}`?"))
    };
    let help = c_macro_help(name).or_else(guess);
    Err(format!(
        "no entry is named `{}`; {}",
        name.escape_debug(),
        help.as_deref()
            .unwrap_or("`python-capi add` drafts one from the headers"),
    ))
}

fn add_row(text: &mut String, label: &str, value: &str) {
    // A manifest's text must not steer the terminal.
    _ = writeln!(
        text,
        "  {label:<10} {}",
        value.replace(char::is_control, " ")
    );
}

fn describe_table(table: &Table, entries: &[Entry]) -> String {
    let is_in_it = |entry: &&Entry| {
        entry
            .in_table
            .as_ref()
            .is_some_and(|place| place.table.name == table.name)
    };
    let names = Vec::from_iter(
        entries
            .iter()
            .filter(is_in_it)
            .map(|entry| entry.name.as_str()),
    );
    let abi = table.abi.as_ref().map(|(index, accepts)| {
        let accepts = Vec::from_iter(accepts.iter().map(|abi| format!("{abi:#x}")));
        format!("{}, from entry {index}", accepts.join(" or "))
    });
    let rows = [
        ("About", table.doc.clone()),
        ("Capsule", Some(table.capsules.join(", else "))),
        ("Header", table.header.clone()),
        ("ABI", abi),
        (
            "Version",
            table.version.map(|index| format!("from entry {index}")),
        ),
        ("Entries", Some(names.join(", "))),
    ];
    let mut text = format!("{}\n", table.name);
    for (label, value) in rows
        .iter()
        .filter_map(|(label, value)| Some((label, value.as_ref()?)))
    {
        add_row(&mut text, label, value);
    }
    text
}

fn describe(entry: &Entry, catalog: &Catalog<'_>) -> String {
    let mut text = format!("{}\n", entry.name);
    let mut row = |label: &str, value: &str| add_row(&mut text, label, value);
    if let Some(doc) = &entry.doc {
        row("About", doc);
    }
    row("Python", &entry.versions());
    if let Some(place) = &entry.in_table {
        row("Place", &place.to_string());
    } else if !entry.exports().is_empty() {
        row("Symbol", &entry.symbols.join(", else "));
    }
    let is_function = matches!(entry.item, Item::Function(_));
    row(
        if is_function { "Signature" } else { "Type" },
        &entry.declaration(),
    );
    let mut otherwise = format!("none; use `symbols().{}()`", entry.name);
    match &entry.item {
        Item::Field(field) => {
            row("Struct", &field.structure);
            row("Member", &field.member.to_string());
            row("Offset", &field.offset.to_string());
        }
        Item::Constant(constant) => {
            row("Value", &constant.value.to_string());
            otherwise = format!("const {}: {}", entry.name, constant.ty);
        }
        Item::Function(_) | Item::Data(_) => {}
    }
    row("Wrapper", &entry.wrapper_signature().unwrap_or(otherwise));
    if let Some(note) = &entry.deprecated {
        row("Deprecated", note);
    }
    if let Some(wrapper) = entry.wrapper() {
        let contract = wrapper.sentences().join(" ");
        if !contract.is_empty() {
            row("Contract", &contract);
        }
        if let Safety::Unsafe(contract) = &wrapper.safety {
            row("Safety", contract);
        }
    }
    if let Some(section) = catalog
        .section(&entry.name)
        .filter(|_| entry.origin == Origin::Catalog)
    {
        text.push('\n');
        for line in section.lines().take_while(|line| !line.is_empty()) {
            _ = writeln!(text, "{line}");
        }
    }
    text
}
