//! `python-capi check`: a manifest against real headers and real exports.

mod claim;
mod entries;
mod layouts;
mod prototype;
mod report;

use std::ffi::OsStr;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use python_capi_manifest::Manifest;

use crate::c::compiler::Compiler;
use crate::target::{self, Pythons, Target};
use crate::{Result, complain, manifest};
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
    /// Fail also if an entry is unproven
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
    let mut status = 0;
    for python in args.pythons.each() {
        match check_one(&manifest, python) {
            Ok(report) => {
                // The status must stand even if the reader has gone, as `head` does.
                _ = io::stdout().write_all(report.render(&source).as_bytes());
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

pub fn check_one(manifest: &Manifest, python: Option<&OsStr>) -> Result<Report> {
    let symbols = manifest.entries.iter().flat_map(|entry| &entry.symbols);
    let target = Target::ask(python, symbols.map(String::as_str))?;
    let compiler = Compiler::new(&target)?;
    let mut report = Report::new(&target);
    entries::check(&manifest.entries, &target, &compiler, &mut report)?;
    layouts::check(&manifest.layouts, &target, &compiler, &mut report)?;
    Ok(report)
}
