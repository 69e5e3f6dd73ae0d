//! What a check found on one interpreter.

use std::collections::BTreeMap;
use std::fmt::Write;

use python_capi_manifest::{Diagnostic, Entry, Item, Origin, Source};

use super::prototype::Verdict;
use crate::target::Target;

pub struct Report {
    python: String,
    minor: u8,
    /// Whether this version is below the manifest's `python`.
    is_too_old: bool,
    proven: usize,
    elsewhere: usize,
    /// Names, by the reason why they could not be proven.
    unproven: BTreeMap<String, Vec<String>>,
    /// The entries that cannot work here, although the manifest needs them to.
    unusable: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
    /// Each with the lines to show beneath it.
    errors: Vec<(Diagnostic, Vec<String>)>,
}

impl Report {
    pub fn new(target: &Target, oldest: Option<u8>) -> Self {
        Self {
            python: target.to_string(),
            minor: target.minor,
            is_too_old: oldest.is_some_and(|oldest| target.minor < oldest),
            proven: 0,
            elsewhere: 0,
            unproven: BTreeMap::new(),
            unusable: Vec::new(),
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

    /// Names an entry that cannot work here for want of `obstacle`, which may be the entry itself.
    pub fn unusable(&mut self, entry: &Entry, obstacle: &Entry) {
        let (name, python, versions) = (&entry.name, &self.python, obstacle.versions());
        let subject = match obstacle.name == *name {
            true => "it".to_owned(),
            false => format!("`{}`, which it passes,", obstacle.name),
        };
        let message = format!("`{name}` cannot work on {python}: {subject} is for {versions}");
        let mut remedies = vec!["add `optional = true` and handle the error"];
        if matches!(entry.item, Item::Function(_)) && entry.wrapper().is_some() {
            remedies.push("give it a `fallback`");
        }
        if obstacle.availability.since > Some(self.minor) {
            remedies.push("set `python` to the oldest version that the program is for");
        } else if obstacle.origin == Origin::User {
            remedies.push("list this build too");
        }
        let mut diagnostic = Diagnostic::new(&entry.span, message);
        diagnostic.help(remedies.join(", or "));
        self.unusable.push(diagnostic);
    }

    /// Whether the manifest allows this build to lack the entry.
    pub fn excuses(&self, entry: &Entry) -> bool {
        // A fallback does not excuse the catalog from knowing its versions.
        self.is_too_old
            || entry.optional
            || (entry.may_be_missing() && entry.origin == Origin::User)
    }

    /// An entry that claims this build, but is not in it.
    pub fn absent(&mut self, entry: &Entry, diagnostic: Diagnostic) {
        if self.is_too_old {
            self.elsewhere();
        } else if self.excuses(entry) {
            self.elsewhere();
            // It may as well be misspelt.
            self.warning(diagnostic);
        } else {
            self.error(diagnostic, &[]);
        }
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
        self.errors.is_empty()
            && (!strict || (self.unproven.is_empty() && self.unusable.is_empty()))
    }

    pub fn render(&self, source: &Source, strict: bool) -> String {
        let mut text = String::new();
        for unusable in &self.unusable {
            let level = if strict { "error" } else { "warning" };
            _ = writeln!(text, "{level}: {}\n", source.render(unusable));
        }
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
        let unusable = match self.unusable.len() {
            0 => String::new(),
            count => format!("; {count} cannot work here"),
        };
        _ = writeln!(
            text,
            "{python}: {proven} proven, {unproven} unproven, {wrong} wrong, {elsewhere} for other builds{unusable}"
        );
        text
    }
}
