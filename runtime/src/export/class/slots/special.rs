//! Finding a class's special methods at compile time, as Python would find them in it and its bases.

use crate::export::callable::description::Role;
use crate::export::class::call::Body;
use crate::export::class::definition::Base;
use crate::export::class::member::{Run, run};

/// A member whose name begins and ends with two underscores.
pub struct Special {
    name: &'static str,
    /// `None` unless it is a method.
    run: Option<Run>,
}

impl Special {
    /// Member `N` of `B`.
    pub const fn new<B: Body<N>, const N: usize>(name: &'static str) -> Self {
        let run: Option<Run> = match B::DESCRIPTION.role {
            Role::Method => Some(run::<B, N>),
            _ => None,
        };
        Self { name, run }
    }
}

/// A special method of a Rust base, if it has one.
pub struct Inherited(pub(in super::super) Option<Run>);

impl Inherited {
    /// The one of this name in `B`.
    pub const fn from_base<B: Base>(name: &str) -> Self {
        match B::BASE_SPECIALS {
            Some(specials) => Self(specials.method(name)),
            None => Self(None),
        }
    }
}

/// Those of a class and its Rust bases.
pub struct Specials {
    pub(in super::super) own: &'static [Special],
    pub(in super::super) is_extensible: bool,
    pub(in super::super) base: Option<&'static Specials>,
}

impl Specials {
    const fn find(&self, name: &str) -> Option<&Special> {
        if let Some(special) = self.find_own(name) {
            return Some(special);
        }
        // A class with `__eq__` does not inherit `__hash__`.
        let is_hidden = is_same(name, "__hash__") && self.find_own("__eq__").is_some();
        match self.base {
            Some(base) if !is_hidden => base.find(name),
            _ => None,
        }
    }

    const fn find_own(&self, name: &str) -> Option<&Special> {
        let mut specials = self.own;
        while let [special, rest @ ..] = specials {
            if is_same(special.name, name) {
                return Some(special);
            }
            specials = rest;
        }
        None
    }

    /// The method of this name.
    pub(super) const fn method(&self, name: &str) -> Option<Run> {
        match self.find(name) {
            Some(special) => special.run,
            None => None,
        }
    }

    /// Whether the class has some of these names, and each of those is a method.
    pub(super) const fn are_methods(&self, mut names: &[&str]) -> bool {
        let mut has_any = false;
        while let [name, rest @ ..] = names {
            match self.find(name) {
                Some(Special { run: None, .. }) => return false,
                found => has_any |= found.is_some(),
            }
            names = rest;
        }
        has_any
    }

    /// Whether a class that can be extended, among this one and its bases, has a member of this name.
    pub(super) const fn can_be_overridden(&self, name: &str) -> bool {
        self.is_extensible && self.find_own(name).is_some()
            || matches!(self.base, Some(base) if base.can_be_overridden(name))
    }
}

const fn is_same(left: &str, right: &str) -> bool {
    if left.len() != right.len() {
        return false;
    }
    let (mut left, mut right) = (left.as_bytes(), right.as_bytes());
    while let ([first, left_rest @ ..], [second, right_rest @ ..]) = (left, right) {
        if *first != *second {
            return false;
        }
        (left, right) = (left_rest, right_rest);
    }
    true
}
