//! `python-capi check`: a manifest against real headers and real exports.

mod builds;
mod claim;
mod cython;
mod entries;
mod numbers;
mod prototype;
mod report;
mod tables;

use std::ffi::OsStr;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use python_capi_manifest::{Item, Manifest};

use crate::pythons::Pythons;
use crate::{Result, complain, manifest, target};
pub use builds::{is_unusable, obstacle};
use report::Report;

/// The command line of `check`.
#[derive(clap::Args)]
pub struct Args {
    /// The manifest, or its folder
    #[arg(default_value = manifest::FILE_NAME)]
    manifest: PathBuf,
    /// Check the built-in catalog instead of a manifest
    #[arg(long, conflicts_with = "manifest")]
    catalog: bool,
    #[command(flatten)]
    pythons: Pythons,
    /// Fail also if an entry is unproven, or cannot work on one of the Pythons
    #[arg(long)]
    strict: bool,
    #[arg(long, hide = true)]
    answer_in: Option<PathBuf>,
}

/// Runs the command. The status is 1 if the manifest is at fault, and 2 if a check could not be made.
pub fn run(args: &Args) -> ExitCode {
    let outcome = match &args.answer_in {
        Some(folder) => target::answer(folder).map(|()| 0),
        None => check_all(args),
    };
    ExitCode::from(outcome.unwrap_or_else(|message| {
        complain(&message);
        2
    }))
}

fn check_all(args: &Args) -> Result<u8> {
    let source = if args.catalog {
        manifest::catalog()
    } else {
        manifest::read(&args.manifest)
            .map_err(|message| format!("{message}\nname a manifest, or pass `--catalog`"))?
    };
    let Ok(manifest) = manifest::parse(&source).inspect_err(|faults| complain(faults)) else {
        return Ok(1);
    };
    let is_catalog = Manifest::is_catalog(source.text());
    let mut status = 0;
    for python in args.pythons.each() {
        match check_one(&manifest, is_catalog, &args.pythons, python) {
            Ok(report) => {
                // The status must stand even if the reader has gone, as `head` does.
                _ = io::stdout().write_all(report.render(&source, args.strict).as_bytes());
                status = status.max(u8::from(!report.passes(args.strict)));
            }
            Err(message) => {
                complain(&message);
                status = 2;
            }
        }
    }
    Ok(status)
}

pub fn check_one(
    manifest: &Manifest,
    is_catalog: bool,
    pythons: &Pythons,
    python: Option<&OsStr>,
) -> Result<Report> {
    let all = Vec::from_iter(manifest.entries.iter().chain(&manifest.private));
    let table_headers = manifest::table_headers(manifest);
    let own_headers = all.iter().flat_map(|entry| match &entry.item {
        Item::Field(field) => &field.headers[..],
        Item::Constant(constant) => &constant.headers,
        Item::Function(_) | Item::Data(_) => &[],
    });
    let headers = own_headers.chain(table_headers.iter().copied().flatten());
    let headers = Vec::from_iter(headers.map(String::as_str));
    let symbols = all
        .iter()
        .flat_map(|entry| entry.exports())
        .map(String::as_str);
    let tables = Vec::from_iter(
        all.iter()
            .filter_map(|entry| Some(&*entry.in_table.as_ref()?.table)),
    );
    let (target, compiler) = pythons.open(python, symbols, &headers, &tables)?;

    let mut report = Report::new(&target, manifest.python);
    // A catalog lists what any Python has, not what one program needs.
    for entry in all.iter().filter(|_| !is_catalog) {
        if let Some(obstacle) = obstacle(&target, entry)
            && is_unusable(&target, entry, manifest.python)
        {
            report.unusable(entry, obstacle);
        }
    }
    let exported = Vec::from_iter(
        all.iter()
            .copied()
            .filter(|entry| !entry.exports().is_empty()),
    );
    entries::check(&exported, &target, &compiler, &mut report)?;
    tables::check(&all, &target, &compiler, &mut report)?;
    cython::check(&all, &target, &compiler, &mut report)?;
    numbers::check(&all, &table_headers, &target, &compiler, &mut report)?;
    Ok(report)
}
