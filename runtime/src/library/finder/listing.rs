//! Lists candidates without committing the process to any.

use super::{Finder, Plan};
use crate::library::candidate::Candidate;
use crate::library::choice::Limits;
use crate::library::installation::Identity;
use crate::library::loaded::Library;
use crate::library::origin::Origin;
use crate::library::rejection::Rejection;
use crate::library::{host, os, process_lock, query};

impl Finder {
    /// Every Python that a search comes across, in order, including those after the chosen one.
    ///
    /// This runs each executable once, and leaves the process free to choose afterwards.
    pub fn candidates(&self) -> Vec<Candidate> {
        os::keep_this_code_loaded();
        let mut all = Vec::from_iter(self.in_process());
        let mut decided = !all.is_empty();
        let Plan {
            mut search,
            limits,
            chosen,
        } = self.plan();
        let chosen_origin = chosen.map(|it| it.origin);
        let mut found = Vec::from_iter(&mut search);
        search.everywhere(None);
        found.extend(search);
        for mut candidate in found {
            let eligible = chosen_origin.is_none_or(|origin| origin == candidate.origin);
            if let Err(rejection) = examine(&mut candidate, &limits) {
                candidate.reject(rejection, &limits);
            }
            candidate.chosen = !decided && eligible && candidate.rejection.is_none();
            decided |= candidate.chosen || eligible && candidate.required_by(&limits).is_some();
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

    /// The Python that the process already has.
    fn in_process(&self) -> Option<Candidate> {
        let limits = self.limits();
        let (mut own, checked) = match Library::current() {
            Some(library) => (Candidate::of(library), limits.check_build(library.build)),
            None => {
                // A library that the holder of the lock is only trying out is no host.
                let _lock = process_lock::acquire().ok()?;
                let host = host::find()?;
                let mut own = Candidate::at(Origin::Process, host.path.clone());
                (own.build, own.version) = (Some(host.build), Some(host.version));
                own.library = Some(host.path.clone());
                (own, self.environment_for(&host).map(drop))
            }
        };
        match checked {
            Ok(()) => own.chosen = true,
            Err(rejection) => own.reject(rejection, &limits),
        }
        Some(own)
    }
}

/// Checks a candidate by running its executable where it has one, since not every library can be
/// closed again.
pub(super) fn examine(candidate: &mut Candidate, limits: &Limits) -> Result<(), Rejection> {
    let located = candidate.locate(limits);
    if let (None, Some(executable)) = (candidate.version, candidate.executable()) {
        match query::ask(executable) {
            Ok((_, version)) => candidate.version = Some(version),
            Err(rejection) => return located.and(Err(rejection)),
        }
    }
    let library = located?;
    if let Some(version) = candidate.version {
        return limits.check_micro(version);
    }
    let lock = Library::current().is_none().then(process_lock::acquire);
    if !matches!(lock, Some(Ok(Some(_)))) || host::find().is_some() {
        return Err(Rejection::new(
            "a library cannot be examined once the process has a Python",
            "name its executable instead",
        ));
    }
    candidate
        .open(&library, limits)
        .map(|opened| opened.discard())
}
