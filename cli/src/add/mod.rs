//! `python-capi add`: entries appended to a manifest, drafted from real headers and real exports.

mod file;
mod rust_type;
mod symbols;
mod versions;

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use python_capi::__private::CATALOG;
use python_capi_manifest::{Catalog, Manifest, Source, c_macro_help, is_c_identifier, nearest};

use crate::c::compiler::Compiler;
use crate::target::{Pythons, Target};
use crate::{check, complain, manifest};
use file::File;

/// The command line of `add`.
#[derive(clap::Args)]
pub struct Args {
    /// A function or a variable
    #[arg(value_name = "NAME", required_unless_present = "missing")]
    names: Vec<String>,
    /// The manifest, or its folder; it is created if need be
    #[arg(long, value_name = "PATH", default_value = manifest::FILE_NAME)]
    manifest: PathBuf,
    #[command(flatten)]
    pythons: Pythons,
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
    let catalog = Catalog::new(if manifest::is_catalog(&file.source) {
        ""
    } else {
        CATALOG
    });

    let mut names = Vec::from_iter(args.names.iter().map(|name| name.trim().to_owned()));
    if let Some(name) = names.iter().find(|name| !is_c_identifier(name)) {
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

    let (present, new): (Vec<_>, Vec<_>) = names
        .iter()
        .map(String::as_str)
        .partition(|name| is_present(name, &own));
    let mut report = String::from_iter(
        present
            .iter()
            .map(|name| format!("{name}: already there\n")),
    );
    let unknown = Vec::from_iter(
        new.iter()
            .copied()
            .filter(|name| catalog.get(name).is_none()),
    );

    // The catalog's entries can be added with no Python at hand.
    let mut interpreters = Vec::new();
    for python in args
        .pythons
        .each()
        .filter(|python| python.is_some() || !unknown.is_empty())
    {
        let target = Target::ask(python, unknown.iter().copied())?;
        let compiler = Compiler::new(&target)?;
        interpreters.push(Interpreter { target, compiler });
    }
    interpreters.sort_by_key(|each| (each.target.minor, each.target.free_threaded));

    let mut drafted = symbols::draft(&unknown, &interpreters)?.into_iter();
    let (mut texts, mut refusals) = (Vec::new(), Vec::new());
    for name in new {
        let draft = match catalog.section(name) {
            Some(section) => Ok(from_catalog(name, section)),
            None => (drafted.next().flatten())
                .unwrap_or_else(|| Err(not_found(name, &catalog, &interpreters))),
        };
        match draft {
            Ok(draft) => {
                report += &format!("{name}: {}\n", draft.report);
                texts.push(draft.text);
            }
            Err(reason) => refusals.push(format!("cannot add `{name}`: {reason}")),
        }
    }
    if !refusals.is_empty() {
        return Err(Failure::Refused(refusals.join("\nerror: ")));
    }
    if !texts.is_empty() {
        let addition = file.addition(&texts);
        prove(&file.source_with(&addition), &own, &args.pythons, &unknown)?;
        file.append(&addition)?;
    }
    Ok(report)
}

fn is_present(name: &str, own: &Manifest) -> bool {
    let mut entries = own.entries.iter();
    entries.any(|entry| entry.name == name || entry.symbols.iter().any(|symbol| symbol == name))
}

fn from_catalog(name: &str, section: &str) -> Draft {
    Draft {
        text: format!("{}\n", section.lines().next().unwrap_or_default()),
        report: format!("added from the catalog; `python-capi show {name}` describes it"),
    }
}

fn not_found(name: &str, catalog: &Catalog<'_>, interpreters: &[Interpreter]) -> String {
    if let Some(help) = c_macro_help(name) {
        return help;
    }
    let fix = match nearest(name, catalog.names()) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => "a function-like macro or an inline function has no symbol".to_owned(),
    };
    format!(
        "it is not in the catalog, nor in {}; {fix}",
        versions::list(interpreters)
    )
}

/// Holds the drafted entries to `check --strict`, so that a misread header is never written.
fn prove(
    source: &Source,
    before: &Manifest,
    pythons: &Pythons,
    drafted: &[&str],
) -> Result<(), Failure> {
    let refuse = |faults| {
        Failure::Refused(format!(
            "the new entries would not pass `check`\nerror: {faults}"
        ))
    };
    let mut manifest = manifest::parse(source).map_err(refuse)?;
    manifest.entries.drain(..before.entries.len());
    manifest
        .entries
        .retain(|entry| drafted.contains(&entry.c_name()));
    manifest.layouts.clear();
    for python in pythons.each().filter(|_| !manifest.entries.is_empty()) {
        let report = check::check_one(&manifest, python)?;
        if !report.passes(true) {
            let shown = report.render(source);
            return Err(refuse(
                shown.trim_start_matches("error: ").trim_end().to_owned(),
            ));
        }
    }
    Ok(())
}
