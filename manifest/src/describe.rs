//! Entries and their contracts in words, for rustdoc and for `python-capi show`.

use std::fmt;

use crate::{
    Argument, Builds, ByBuild, Entry, Expected, Fixed, InTable, Item, OLDEST_MINOR, Passing,
    Position, Returns, Wrapper,
};

impl Entry {
    /// Its signature or its type.
    pub fn declaration(&self) -> String {
        match &self.item {
            Item::Function(function) => function.signature.to_string(),
            Item::Data(data) => data.ty.to_string(),
            Item::Field(field) => field
                .ty
                .as_ref()
                .map(ToString::to_string)
                .unwrap_or_default(),
            Item::Constant(constant) => constant.ty.to_string(),
        }
    }

    /// The versions of Python that have it.
    pub fn versions(&self) -> String {
        match self.listed_builds() {
            Some((_, runs)) => Vec::from_iter(runs.iter().map(Builds::to_string)).join(", "),
            None => self.availability.to_string(),
        }
    }

    /// Who gets its fallback, if it has one.
    pub fn fallback_builds(&self) -> Option<String> {
        self.fallback()?;
        let versions = self.gaps(OLDEST_MINOR);
        let is_confined = !self.availability.only.is_empty() || self.in_table.is_some();
        Some(match (versions.is_empty(), is_confined) {
            (true, _) => "any Python that lacks it".to_owned(),
            (false, true) => format!("Python {versions}, and any other that lacks it"),
            (false, false) => format!("Python {versions}"),
        })
    }
}

impl fmt::Display for InTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let table = &self.table.name;
        match &self.position {
            Position::Index(ByBuild::Every(index)) => {
                write!(f, "entry {index} of the table `{table}`")
            }
            Position::Index(index) => write!(f, "an entry ({index}) of the table `{table}`"),
            Position::Name { .. } => write!(f, "an entry of the Cython table `{table}`"),
        }?;
        if let Some(since) = self.since {
            write!(f, ", from its version {since:#x}")?;
        }
        self.until
            .map_or(Ok(()), |until| write!(f, ", before its version {until:#x}"))
    }
}

impl Wrapper {
    /// What the wrapper does that its signature does not show.
    pub fn sentences(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        for argument in &self.arguments {
            let name = format!("`{}`", argument.parameter.rust_name());
            describe_passing(&name, &argument.passing, &mut sentences);
            self.describe_precautions(&name, argument, &mut sentences);
        }
        if let Some(preferred) = &self.preferred {
            let name = &preferred.entry.name;
            sentences.push(match preferred.entry.in_runtime() {
                Some(_) => {
                    "Takes further steps on the versions where C alone could crash.".to_owned()
                }
                None => format!("Calls `{name}` instead where Python has it."),
            });
        }
        if let Returns::Object { borrowed: true, .. } = self.returns {
            sentences.push("Adds a reference to the borrowed result.".to_owned());
        }
        if self.returns.is_optional() {
            sentences.push("NULL with no exception is `None`.".to_owned());
        }
        sentences
    }

    fn describe_precautions(&self, name: &str, argument: &Argument, sentences: &mut Vec<String>) {
        let precautions = &argument.precautions;
        let other = |index: usize| self.arguments[index].parameter.rust_name();
        if precautions.copy {
            sentences.push(format!(
                "Passes a copy of {name} if it is a `dict`, a `list`, a traceback or of a subclass of `tuple`."
            ));
        }
        for condition in &precautions.ensure {
            sentences.push(condition.sentence.replace("{}", name));
        }
        if precautions.lock {
            sentences.push(format!("Locks {name} on free-threaded builds."));
        }
        if let Some(sequence) = precautions.indexes.map(other) {
            sentences.push(format!(
                "Checks that {name} is not before the start of `{sequence}`."
            ));
        }
        if let Some(initial) = precautions.initial.map(other) {
            sentences.push(format!("{name} is `{initial}` unless C sets it."));
        }
        if precautions.omit_none {
            sentences.push(format!("Python's `None` in {name} is Rust's."));
        }
    }
}

fn describe_passing(name: &str, passing: &Passing, sentences: &mut Vec<String>) {
    match passing {
        Passing::Value { range } | Passing::InOut { range } => {
            sentences.extend(range.map(|range| match range {
                (low, i64::MAX) => format!("Checks that {name} is at least {low}."),
                (low, high) => format!("Checks that {name} is from {low} to {high}."),
            }));
            if matches!(passing, Passing::InOut { .. }) {
                sentences.push(format!("Returns {name} as C leaves it."));
            }
        }
        Passing::Object { steals, is, .. } => {
            let kinds = Vec::from_iter(is.iter().map(|expected| match expected {
                Expected::Iterator => "an iterator".to_owned(),
                Expected::Instance(entry) => format!("an instance of `{}`", entry.label()),
            }));
            if !kinds.is_empty() {
                sentences.push(format!("Checks that {name} is {}.", kinds.join(" or ")));
            }
            if *steals {
                sentences.push(format!("Consumes {name}, even on failure."));
            }
        }
        Passing::Fixed(fixed) => sentences.push(match fixed {
            // A backtick would end the code span in rustdoc.
            Fixed::Text(text) => format!(
                "Passes `{}` as {name}.",
                format!("{text:?}").replace('`', "\\x60")
            ),
            Fixed::Number(number) => format!("Passes {number} as {name}."),
            Fixed::Null => format!("Passes NULL as {name}."),
            Fixed::Object(entry) => format!("Passes `{}` as {name}.", entry.name),
        }),
        _ => {}
    }
}
