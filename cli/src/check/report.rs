//! What a check found on one interpreter.

use std::collections::BTreeMap;
use std::fmt::Write;

use python_capi_manifest::{Diagnostic, Entry, Source};

use super::prototype::Verdict;
use crate::target::Target;

pub struct Report {
    python: String,
    proven: usize,
    elsewhere: usize,
    /// Names, by the reason why they could not be proven.
    unproven: BTreeMap<String, Vec<String>>,
    warnings: Vec<Diagnostic>,
    /// Each with the lines to show beneath it.
    errors: Vec<(Diagnostic, Vec<String>)>,
}

impl Report {
    pub fn new(target: &Target) -> Self {
        Self {
            python: target.to_string(),
            proven: 0,
            elsewhere: 0,
            unproven: BTreeMap::new(),
            warnings: Vec::new(),
            errors: Vec::new(),
        }
    }

    pub fn proven(&mut self) {
        self.proven += 1;
    }

    /// Counts an entry that is for other builds.
    pub fn elsewhere(&mut self) {
        self.elsewhere += 1;
    }

    pub fn unproven(&mut self, name: String, reason: String) {
        self.unproven.entry(reason).or_default().push(name);
    }

    pub fn warning(&mut self, diagnostic: Diagnostic) {
        self.warnings.push(diagnostic);
    }

    pub fn error(&mut self, diagnostic: Diagnostic, notes: &[String]) {
        self.errors.push((diagnostic, notes.to_vec()));
    }

    /// `faults` has a clause for each part of `entry` that differs from what the headers have `declared`.
    pub fn mismatch(&mut self, entry: &Entry, name: &str, faults: &[String], declared: &str) {
        let message = format!(
            "`{name}` does not match the headers of {}: {}",
            self.python,
            faults.join("; ")
        );
        let notes = [
            format!("manifest: {}", entry.declaration()),
            format!("headers:  {declared}"),
        ];
        self.error(Diagnostic::new(&entry.span, message), &notes);
    }

    pub fn verdict(&mut self, entry: &Entry, verdict: Verdict) {
        match verdict {
            Verdict::Proven => self.proven(),
            Verdict::Unproven(reason) => self.unproven(entry.name.clone(), reason),
            Verdict::Differs { faults, declared } => {
                self.mismatch(entry, &entry.name, &faults, &declared)
            }
        }
    }

    pub fn passes(&self, strict: bool) -> bool {
        self.errors.is_empty() && (!strict || self.unproven.is_empty())
    }

    pub fn render(&self, source: &Source) -> String {
        let mut text = String::new();
        for warning in &self.warnings {
            _ = writeln!(text, "warning: {}\n", source.render(warning));
        }
        for (error, notes) in &self.errors {
            let shown = source.render(error);
            let gutter = shown
                .lines()
                .nth(1)
                .and_then(|place| place.find("-->"))
                .unwrap_or(0);
            let notes = notes
                .iter()
                .map(|note| format!("{:gutter$} = {note}\n", ""));
            _ = writeln!(text, "error: {shown}\n{}", String::from_iter(notes));
        }
        for (reason, names) in &self.unproven {
            _ = writeln!(text, "unproven, as {reason}: {}", names.join(", "));
        }
        let Self {
            python,
            proven,
            elsewhere,
            ..
        } = self;
        let unproven: usize = self.unproven.values().map(Vec::len).sum();
        let wrong = self.errors.len();
        _ = writeln!(
            text,
            "{python}: {proven} proven, {unproven} unproven, {wrong} wrong, {elsewhere} for other builds"
        );
        text
    }
}
