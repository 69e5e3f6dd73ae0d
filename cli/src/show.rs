//! `python-capi show`: an entry, its versions and its wrapper.

use std::fmt::Write as _;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use python_capi::__private::CATALOG;
use python_capi_manifest::{Catalog, Entry, Item, Origin, Safety, c_macro_help, nearest};

use crate::{complain, manifest};

/// The command line of `show`.
#[derive(clap::Args)]
pub struct Args {
    /// An entry's name, or a C name that it binds
    name: String,
    /// A manifest to look in before the catalog [default: symbols.toml, if there is one]
    #[arg(long, value_name = "PATH")]
    manifest: Option<PathBuf>,
}

/// Runs the command.
pub fn run(args: &Args) -> ExitCode {
    match find(args) {
        Ok(entries) => {
            let catalog = Catalog::new(CATALOG);
            let shown = Vec::from_iter(entries.iter().map(|entry| describe(entry, &catalog)));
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
fn find(args: &Args) -> Result<Vec<Entry>, String> {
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
        let entries = manifest::parse(&source)?.entries.into_iter();
        let (found, others): (Vec<_>, Vec<_>) = entries.partition(|entry| {
            entry.name == name || entry.symbols.iter().any(|symbol| symbol == name)
        });
        if !found.is_empty() {
            return Ok(found);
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

fn describe(entry: &Entry, catalog: &Catalog<'_>) -> String {
    let mut text = format!("{}\n", entry.name);
    let mut row = |label: &str, value: &str| {
        // A manifest's text must not steer the terminal.
        _ = writeln!(
            text,
            "  {label:<10} {}",
            value.replace(char::is_control, " ")
        );
    };
    if let Some(doc) = &entry.doc {
        row("About", doc);
    }
    row("Python", &entry.availability.to_string());
    row("Symbol", &entry.symbols.join(", else "));
    match &entry.item {
        Item::Function(function) => row("Signature", &function.signature.to_string()),
        Item::Data(data) => row("Type", &data.ty.to_string()),
    }
    let slot = || format!("none; use `symbols().{}()`", entry.name);
    row("Wrapper", &entry.wrapper_signature().unwrap_or_else(slot));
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
