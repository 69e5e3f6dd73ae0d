//! `python-capi doctor`.

mod trial;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use python_capi::{Candidate, Finder, Origin};
use serde::Serialize;

use crate::list::{Row, finish, json};
use trial::Check;

#[derive(clap::Args)]
pub struct Args {
    /// An executable, an environment's folder, a libpython file, or versions such as 3.12, 3.14t or ">=3.10"
    python: Option<OsString>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Also look for .venv and .python-version in and above the working folder
    #[arg(long)]
    local_venv: bool,
    /// Be the process that starts Python, and write the checks to this file
    #[arg(long, hide = true)]
    trial: Option<PathBuf>,
}

#[derive(Serialize)]
struct Report {
    ok: bool,
    /// Why the chosen candidate comes first.
    reason: Option<&'static str>,
    candidates: Vec<Row>,
    /// The nearest `.venv`, if the search never came to it.
    unused_venv: Option<String>,
    checks: Vec<Check>,
}

pub fn run(args: &Args) -> ExitCode {
    let finder = args
        .python
        .iter()
        .fold(Finder::new().local_venv(args.local_venv), Finder::python);
    if let Some(file) = &args.trial {
        return trial::perform(&finder, file);
    }
    let report = examine(args, &finder);
    finish(
        &if args.json {
            json(&report)
        } else {
            prose(&report)
        },
        report.ok,
    )
}

fn examine(args: &Args, finder: &Finder) -> Report {
    let candidates = finder.candidates();
    let mut rows = Vec::from_iter(candidates.iter().map(Row::from));
    let trial = trial::supervise(args.python.as_deref(), args.local_venv);
    // Listing loads no library, so only the trial knows whether the first one really loads.
    let listed = rows.iter().position(|row| row.chosen);
    let same = |row: &Row| row.problem.is_none() && row.executable == trial.executable;
    let chosen = trial
        .executable
        .as_ref()
        .and_then(|_| rows.iter().position(same).or(listed));
    for (index, row) in rows.iter_mut().enumerate() {
        let passed_over = chosen.map_or(row.chosen, |chosen| index < chosen);
        if passed_over && row.problem.is_none() {
            let own = trial::supervise(Some(candidates[index].path().as_os_str()), false);
            if let Some(check) = own.checks.into_iter().next() {
                (row.problem, row.remedy) = (check.problem, check.remedy);
            }
        }
        row.chosen = chosen == Some(index);
    }
    Report {
        ok: trial.checks.iter().all(|check| check.ok),
        reason: chosen.map(|index| reason(candidates[index].origin())),
        candidates: rows,
        unused_venv: unused_venv(&candidates).map(|venv| venv.display().to_string()),
        checks: trial.checks,
    }
}

/// Only looks at the folder: the user has not agreed to run what is in it.
fn unused_venv(candidates: &[Candidate]) -> Option<PathBuf> {
    let working = std::env::current_dir().ok()?;
    let mut venvs = working.ancestors().map(|folder| folder.join(".venv"));
    let venv = venvs.find(|venv| venv.is_dir())?;
    let real = venv.canonicalize().ok()?;
    let is_inside = |candidate: &Candidate| {
        let path = candidate.executable().unwrap_or(candidate.path());
        (path.ancestors()).any(|folder| folder.canonicalize().is_ok_and(|it| it == real))
    };
    (!candidates.iter().any(is_inside)).then_some(venv)
}

fn reason(origin: Origin) -> &'static str {
    match origin {
        Origin::Process => "it is already in the process",
        Origin::Program => "the command line names it",
        Origin::Variable => "PYTHON_CAPI_PYTHON names it",
        Origin::VirtualEnv => "VIRTUAL_ENV names it",
        Origin::LocalVenv => "it is the nearest .venv",
        Origin::CondaPrefix => "CONDA_PREFIX names it",
        Origin::VersionFile => "the nearest .python-version asks for it",
        Origin::Path => "it is the first usable one on PATH",
        Origin::Registry => "PATH has no usable one, and it is the newest in the registry",
        Origin::Installed => "PATH has no usable one, and it is the newest that is installed",
        _ => "it is the first usable one",
    }
}

fn prose(report: &Report) -> String {
    let mut lines = Vec::new();
    let mut add = |label: &str, text: &str| {
        lines.push(format!("{label:9}{}", text.replace('\n', "\n         ")));
    };
    for row in &report.candidates {
        let version = row
            .version
            .as_ref()
            .map_or(String::new(), |version| format!("Python {version}, "));
        let name = format!(
            "{} ({version}{})",
            row.executable.as_ref().unwrap_or(&row.path),
            row.origin
        );
        match (&row.problem, report.reason.filter(|_| row.chosen)) {
            (Some(problem), _) => add("rejected", &format!("{name}\n{problem}")),
            (None, Some(reason)) => {
                let library = row.library.as_deref().unwrap_or_default();
                add(
                    "chosen",
                    &format!("{name}\nbecause {reason}\nlibrary: {library}"),
                );
            }
            (None, None) => add(
                "unused",
                &format!("{name}\nusable, but another takes precedence"),
            ),
        }
        row.remedy
            .iter()
            .for_each(|remedy| add("", &format!("remedy: {remedy}")));
    }
    if let Some(venv) = &report.unused_venv {
        let remedy = "activate it, or name it in PYTHON_CAPI_PYTHON; a program finds it unasked only \
                      with Finder::local_venv(true), which --local-venv shows";
        add("note", &format!("{venv} is not used\nremedy: {remedy}"));
    }
    for check in &report.checks {
        add(if check.ok { "ok" } else { "FAILED" }, &check.name);
        check.problem.iter().for_each(|problem| add("", problem));
        check
            .remedy
            .iter()
            .for_each(|remedy| add("", &format!("remedy: {remedy}")));
    }
    lines.join("\n")
}
