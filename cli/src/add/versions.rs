//! From what each interpreter has to `since`, `until`, `except` and `only`.
//!
//! A bound is written only where an interpreter shows one. It then hugs the versions that were
//! seen: one that lies between two different answers gets no entry, rather than a guess.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::RangeInclusive;

use python_capi_manifest::{Builds, Only};

use super::Interpreter;
use crate::Result;

const DISAGREEMENT: &str =
    "two builds of one version disagree on it, which an entry cannot say; name just one of them";

/// Neighbouring versions that one entry serves.
pub struct Run<'a, T> {
    /// The newest run has the plain name. An older one ends in its first version, as in the catalog.
    pub name: String,
    pub minors: RangeInclusive<u8>,
    /// What the newest of them says.
    pub newest: &'a T,
    /// The entry's lines on versions.
    pub keys: String,
}

/// `row` has what each interpreter says, oldest first. Answers with one `key` share an entry.
pub fn runs<'a, T>(
    name: &str,
    row: &'a [Option<T>],
    interpreters: &[Interpreter],
    key: impl Fn(&T) -> String,
) -> Result<Vec<Run<'a, T>>> {
    let kinds = [
        (None, ""),
        (Some(Only::FreeThreaded), "only = \"free-threaded\"\n"),
        (Some(Only::Debug), "only = \"debug\"\n"),
    ];
    let agreed = |(only, line)| Some((by_minor(row, interpreters, only, &key)?, line));
    let (answers, only) = kinds.into_iter().find_map(agreed).ok_or(DISAGREEMENT)?;

    let present = Vec::from_iter(
        answers
            .iter()
            .filter_map(|(&minor, answer)| Some((minor, (*answer)?))),
    );
    let groups = Vec::from_iter(present.chunk_by(|a, b| key(a.1) == key(b.1)));
    let run = |(index, group): (usize, &&[(u8, &'a T)])| {
        let (&(first, _), &(last, newest)) = (group.first()?, group.last()?);
        let mut keys = String::new();
        if answers.range(..first).next().is_some() {
            _ = writeln!(keys, "since = \"3.{first}\"");
        }
        if answers.range(last + 1..).next().is_some() {
            _ = writeln!(keys, "until = \"3.{}\"", last + 1);
        }
        let holes = answers
            .range(first..last)
            .filter(|(_, answer)| answer.is_none());
        let holes = Vec::from_iter(holes.map(|(minor, _)| format!("\"3.{minor}\"")));
        if !holes.is_empty() {
            _ = writeln!(keys, "except = [{}]", holes.join(", "));
        }
        let name = match index + 1 == groups.len() {
            true => name.to_owned(),
            false => format!("{name}_3_{first}"),
        };
        Some(Run {
            name,
            minors: first..=last,
            newest,
            keys: keys + only,
        })
    };
    Ok(groups.iter().enumerate().filter_map(run).collect())
}

/// Each version's answer, if the builds of the kind `only` agree on it and no other build has one.
fn by_minor<'a, T>(
    row: &'a [Option<T>],
    interpreters: &[Interpreter],
    only: Option<Only>,
    key: impl Fn(&T) -> String,
) -> Option<BTreeMap<u8, Option<&'a T>>> {
    let mut answers = BTreeMap::new();
    for (answer, Interpreter { target, .. }) in row.iter().map(Option::as_ref).zip(interpreters) {
        let agrees = match only.is_none_or(|only| target.is(only)) {
            true => answers
                .insert(target.minor, answer)
                .is_none_or(|other| other.map(&key) == answer.map(&key)),
            false => answer.is_none(),
        };
        agrees.then_some(())?;
    }
    Some(answers)
}

/// An inline table of the numbers. Only versions that were seen are in it.
pub fn by_build(
    numbers: impl Iterator<Item = Option<i128>>,
    interpreters: &[Interpreter],
    wanted: impl Fn(u8) -> bool,
) -> Result<String> {
    let seen = numbers
        .zip(interpreters)
        .filter(|(_, each)| wanted(each.target.minor));
    let mut seen = Vec::from_iter(seen.filter_map(|(number, each)| {
        Some((each.target.free_threaded, each.target.minor, number?))
    }));
    seen.sort_unstable();
    seen.dedup();
    if seen
        .windows(2)
        .any(|pair| (pair[0].0, pair[0].1) == (pair[1].0, pair[1].1))
    {
        return Err(DISAGREEMENT.to_owned());
    }
    let runs = seen.chunk_by(|a, b| (a.0, a.1 + 1, a.2) == *b).map(|run| {
        let ((free_threaded, first, number), (_, last, _)) = (run[0], run[run.len() - 1]);
        format!(
            "\"{}\" = {number}",
            Builds {
                first,
                last,
                free_threaded
            }
        )
    });
    Ok(format!("{{ {} }}", Vec::from_iter(runs).join(", ")))
}

/// Such as `Python 3.9 and 3.14t`.
pub fn list(interpreters: &[Interpreter]) -> String {
    let mut names = Vec::from_iter(interpreters.iter().map(|each| each.target.build_name()));
    names.dedup();
    match names.split_last() {
        Some((last, others)) if !others.is_empty() => {
            format!("Python {} and {last}", others.join(", "))
        }
        _ => format!("Python {}", names.concat()),
    }
}

/// Where the entries came from.
pub fn summary<T>(runs: &[Run<'_, T>], interpreters: &[Interpreter]) -> String {
    let mut text = format!("drafted from {}", list(interpreters));
    if runs.len() > 1 {
        let names = Vec::from_iter(runs.iter().map(|run| run.name.as_str()));
        _ = write!(text, ", as {}, since it has changed", names.join(", "));
    }
    text
}
