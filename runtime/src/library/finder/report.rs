//! The errors of a search.

use std::path::Path;

use super::Plan;
use crate::library::candidate::Candidate;
use crate::library::choice::Choice;
use crate::library::error::LoadError;
use crate::library::origin::Origin;
use crate::library::rejection::Rejection;

const NOWHERE: &str = if cfg!(windows) {
    "VIRTUAL_ENV and CONDA_PREFIX are not set, PATH has no python3 or python, and neither the registry, pyenv nor uv has one"
} else {
    "VIRTUAL_ENV and CONDA_PREFIX are not set, PATH has no python3 or python, and neither pyenv nor uv has one"
};

/// A candidate with its origin and its problem, on one line.
pub(super) fn explain(candidate: &Candidate) -> String {
    let problem = candidate.problem().unwrap_or_default();
    format!(
        "{} ({}): {problem}",
        candidate.path.display(),
        candidate.origin
    )
}

pub(super) fn not_found(plan: &Plan, rejected: &[Candidate]) -> LoadError {
    let (mut message, nothing) = match &plan.chosen {
        Some(chosen) => (
            format!("{} gives no usable Python", chosen.description),
            match chosen.choice {
                Choice::Unknown(why) => why,
                Choice::Version(_) => NOWHERE,
                _ => "there is none such on PATH",
            },
        ),
        None => ("no usable Python was found".to_owned(), NOWHERE),
    };
    if rejected.is_empty() {
        message += &format!("\n  {nothing}\nremedy: {}", plan.limits.choose_another());
    }
    let mut remedies = Vec::new();
    for candidate in rejected {
        message += &format!("\n  {}", explain(candidate));
        remedies.extend(candidate.remedy().filter(|it| !remedies.contains(it)));
    }
    for remedy in remedies {
        message += &format!("\nremedy: {remedy}");
    }
    LoadError::NotFound(message)
}

pub(super) fn unusable_environment(origin: Origin, candidate: &Candidate) -> LoadError {
    LoadError::NotFound(format!(
        "the environment {} ({origin}) cannot be used: {}\nremedy: {}",
        candidate.path.display(),
        candidate.problem().unwrap_or_default(),
        candidate.remedy().unwrap_or_default()
    ))
}

pub(super) fn already_loaded(python: &str, file: &Path, why: &Rejection) -> LoadError {
    let message = format!(
        "this process already has {python} from {}, but {}; a process can have only one Python, so \
         choose before the first use, or use another process",
        file.display(),
        why.reason
    );
    LoadError::AlreadyLoaded(message)
}
