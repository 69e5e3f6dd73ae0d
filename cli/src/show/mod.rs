//! `python-capi show`: an entry, a table or a type; or the names that contain a word.

mod entry;
mod types;

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use python_capi::__private::CATALOG;
use python_capi_manifest::{C_MACROS, Catalog, Entry, Manifest, c_macro_help, nearest};

use crate::{Result, complain, manifest};

const WHAT_ADD_DRAFTS: &str = "if it is an exported symbol, an integer constant or a `Struct.member`, \
    `python-capi add` drafts it; a macro with arguments or an inline function can have no entry";

/// The command line of `show`.
#[derive(clap::Args)]
pub struct Args {
    /// The name of an entry, a table or a type, a C name that an entry binds, or a part of one
    name: String,
    /// A manifest to look in before the catalog [default: symbols.toml, if there is one]
    #[arg(long, value_name = "PATH")]
    manifest: Option<PathBuf>,
}

/// Runs the command.
pub fn run(args: &Args) -> ExitCode {
    match find(args) {
        Ok(shown) => {
            _ = io::stdout().write_all(shown.as_bytes());
            ExitCode::SUCCESS
        }
        Err(message) => {
            complain(&message);
            ExitCode::FAILURE
        }
    }
}

fn find(args: &Args) -> Result<String> {
    let nearby = Some(Path::new(manifest::FILE_NAME)).filter(|path| path.exists());
    let own = args.manifest.as_deref().or(nearby).map(manifest::read);
    let name = args.name.trim();
    let mut manifests = Vec::new();
    for source in own.transpose()?.into_iter().chain([manifest::catalog()]) {
        let manifest = manifest::parse(&source)?;
        if let Some(shown) = describe(name, &manifest) {
            return Ok(shown);
        }
        manifests.push(manifest);
    }
    if let Some(shown) = types::describe(name, &manifests) {
        return Ok(shown);
    }

    let summaries = summaries(&manifests);
    let help = match (c_macro_help(name), search(name, &summaries)) {
        (Some(help), _) => help,
        (None, Some(list)) => return Ok(list),
        (None, None) => match nearest(name, summaries.keys().copied()) {
            Some(guess) => format!("did you mean `{guess}`?"),
            None => WHAT_ADD_DRAFTS.to_owned(),
        },
    };
    Err(format!(
        "no entry is named `{}`; {help}",
        name.escape_debug()
    ))
}

/// One C name has several entries if its signature has changed.
fn describe(
    name: &str,
    Manifest {
        entries, tables, ..
    }: &Manifest,
) -> Option<String> {
    let is_it =
        |entry: &&Entry| entry.name == name || entry.symbols.iter().any(|symbol| symbol == name);
    let catalog = Catalog::new(CATALOG);
    let tables = tables.iter().filter(|table| table.name == name);
    let mut shown = Vec::from_iter(tables.map(|table| entry::describe_table(table, entries)));
    shown.extend(
        entries
            .iter()
            .filter(is_it)
            .map(|found| entry::describe(found, &catalog)),
    );
    (!shown.is_empty()).then(|| shown.join("\n"))
}

/// Every name that `show` knows, with a sentence on it.
fn summaries(manifests: &[Manifest]) -> BTreeMap<&str, String> {
    let mut all = BTreeMap::from_iter(types::summaries());
    all.extend(
        C_MACROS
            .iter()
            .map(|(name, _)| (*name, "A macro in C, and a function of `CApi`.".to_owned())),
    );
    // The user's come last, and replace the catalog's.
    for Manifest {
        entries, tables, ..
    } in manifests.iter().rev()
    {
        all.extend(
            tables
                .iter()
                .map(|table| (table.name.as_str(), table.doc.clone().unwrap_or_default())),
        );
        for entry in entries {
            let doc = entry.doc.clone().unwrap_or_default();
            for symbol in &entry.symbols {
                all.entry(symbol).or_insert_with(|| doc.clone());
            }
            all.insert(&entry.name, doc);
        }
    }
    all
}

/// A line for each name that contains `part`, in either case.
fn search(part: &str, summaries: &BTreeMap<&str, String>) -> Option<String> {
    let part = part.to_ascii_lowercase();
    let found = || {
        summaries
            .iter()
            .filter(|(name, _)| name.to_ascii_lowercase().contains(&part))
    };
    let width = found().map(|(name, _)| name.len()).max()?;
    let lines =
        found().map(|(name, summary)| plain(format!("{name:width$}  {summary}").trim_end()) + "\n");
    Some(lines.collect())
}

fn add_row(text: &mut String, label: &str, value: &str) {
    _ = writeln!(text, "  {label:<10} {}", plain(value));
}

/// A manifest's text must not steer the terminal.
fn plain(text: &str) -> String {
    text.replace(char::is_control, " ")
}
