//! Lists candidates without committing the process to any.

use std::sync::PoisonError;

use super::{Finder, OPENING, Plan};
use crate::library::candidate::Candidate;
use crate::library::choice::Limits;
use crate::library::installation::Identity;
use crate::library::loaded::Library;
use crate::library::origin::Origin;
use crate::library::rejection::Rejection;
use crate::library::{host, os, query};

impl Finder {
    /// Every Python that a search comes across, in order, including those after the chosen one.
    ///
    /// This runs each executable once, and leaves the process free to choose afterwards.
    pub fn candidates(&self) -> Vec<Candidate> {
        os::keep_this_code_loaded();
        let _opening = OPENING.lock().unwrap_or_else(PoisonError::into_inner);
        let mut all = Vec::from_iter(Library::current().map(Candidate::of).or_else(hosted));
        let loaded = !all.is_empty();
        if let Some(own) = all.first_mut() {
            own.rejection = own
                .build
                .and_then(|build| self.limits().check_build(build).err());
            own.chosen = own.rejection.is_none();
        }
        let Plan {
            mut search,
            limits,
            choice,
        } = self.plan();
        let chosen_origin = choice.map(|(origin, _)| origin);
        let mut found = Vec::from_iter(&mut search);
        search.usual_places();
        found.extend(search);
        let mut decided = loaded;
        for (origin, path) in found {
            let mut candidate = Candidate::at(origin, path);
            let eligible = chosen_origin.is_none_or(|origin| origin == candidate.origin);
            candidate.rejection = examine(&mut candidate, &limits, loaded).err();
            candidate.chosen = !decided && eligible && candidate.rejection.is_none();
            decided |= candidate.chosen;
            // A shim may lead to one that is already listed.
            let identity = |it: &Candidate| it.executable().map(Identity::of);
            let repeated = all
                .iter()
                .any(|it| identity(it).is_some() && identity(it) == identity(&candidate));
            if candidate.chosen || !repeated {
                all.push(candidate);
            }
        }
        all
    }
}

fn hosted() -> Option<Candidate> {
    let host = host::find()?;
    let mut candidate = Candidate::at(Origin::Process, host.path.clone());
    (candidate.build, candidate.version) = (Some(host.build), Some(host.version));
    candidate.library = Some(host.path);
    Some(candidate)
}

/// Checks a candidate by running its executable where it has one, since not every library can be
/// closed again.
fn examine(candidate: &mut Candidate, limits: &Limits, loaded: bool) -> Result<(), Rejection> {
    let located = candidate.locate(limits);
    if let (None, Some(executable)) = (candidate.version, candidate.executable()) {
        match query::ask(executable) {
            Ok((_, version)) => candidate.version = Some(version),
            Err(rejection) => return located.and(Err(rejection)),
        }
    }
    let library = located?;
    match candidate.version {
        Some(version) => limits.check_micro(version),
        None if loaded => Err(Rejection::new(
            "a library cannot be examined once the process has a Python",
            "name its executable instead",
        )),
        None => candidate
            .open(&library, limits)
            .map(|opened| opened.discard()),
    }
}
