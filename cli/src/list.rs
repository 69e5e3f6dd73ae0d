//! `python-capi list`.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use python_capi::{Candidate, Finder};
use serde::Serialize;

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Also look for .venv and .python-version in and above the working folder
    #[arg(long)]
    local_venv: bool,
}

/// A candidate, as both `list` and `doctor` print it.
#[derive(Serialize)]
pub struct Row {
    pub chosen: bool,
    pub version: Option<String>,
    pub tag: Option<String>,
    pub origin: String,
    pub path: String,
    pub executable: Option<String>,
    pub library: Option<String>,
    pub problem: Option<String>,
    pub remedy: Option<String>,
}

impl From<&Candidate> for Row {
    fn from(candidate: &Candidate) -> Self {
        let text = |path: &Path| path.display().to_string();
        Self {
            chosen: candidate.is_chosen(),
            version: candidate.version().map(|version| version.to_string()),
            tag: candidate.tag(),
            origin: candidate.origin().to_string(),
            path: text(candidate.path()),
            executable: candidate.executable().map(text),
            library: candidate.library().map(text),
            problem: candidate.problem().map(str::to_owned),
            remedy: candidate.remedy().map(str::to_owned),
        }
    }
}

pub fn run(args: &Args) -> ExitCode {
    let finder = Finder::new().local_venv(args.local_venv);
    let rows = Vec::from_iter(finder.candidates().iter().map(Row::from));
    let works = rows.iter().any(|row| row.chosen);
    let status = finish(&if args.json { json(&rows) } else { table(&rows) }, works);
    if !works {
        eprintln!("no Python would be loaded; `python-capi doctor` says what to do");
    }
    status
}

fn table(rows: &[Row]) -> String {
    let mut lines =
        vec![["", "VERSION", "TAG", "ORIGIN", "EXECUTABLE", "LIBRARY"].map(str::to_owned)];
    lines.extend(rows.iter().map(|row| {
        let or_dash = |cell: &Option<String>| cell.clone().unwrap_or_else(|| "-".to_owned());
        [
            if row.chosen { "*" } else { "" }.to_owned(),
            or_dash(&row.version),
            or_dash(&row.tag),
            row.origin.clone(),
            row.executable.clone().unwrap_or_else(|| row.path.clone()),
            row.problem.as_ref().map_or_else(
                || or_dash(&row.library),
                |problem| format!("unusable: {problem}"),
            ),
        ]
    }));
    let widths: [usize; 5] = std::array::from_fn(|column| {
        lines
            .iter()
            .map(|line| line[column].chars().count())
            .max()
            .unwrap_or(0)
    });
    let format = |line: &[String; 6]| {
        let padded = line
            .iter()
            .zip(widths)
            .map(|(cell, width)| format!("{cell:width$}  "));
        String::from_iter(padded) + &line[5]
    };
    Vec::from_iter(lines.iter().map(format)).join("\n")
}

pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("reports hold only text and flags")
}

/// Prints `text`. A reader that has stopped reading, as `head` does, is no failure.
pub fn finish(text: &str, works: bool) -> ExitCode {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            eprintln!("cannot print: {error}");
            ExitCode::FAILURE
        }
        _ => ExitCode::from(u8::from(!works)),
    }
}
