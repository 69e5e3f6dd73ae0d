//! What a member gives back. A slot that wants a number or a truth gets it with no object between.

use crate::api::IntoPython;
use crate::error::{Exception, Result};
use crate::object::{Object, Python};

/// The result of a call. Each caller is inlined, so this never exists as the program runs.
pub enum Reply<'py> {
    /// Any object.
    Object(Object<'py>),
    /// An `int` of at most 64 bits.
    Integer(i128),
    /// A `bool`.
    Truth(bool),
    /// `None`.
    Nothing,
    /// The end of an iteration.
    Exhausted,
}

impl<'py> Reply<'py> {
    /// The object, or `StopIteration`.
    #[inline(always)]
    pub fn into_object(self, py: Python<'py>) -> Result<Object<'py>> {
        match self {
            Self::Object(object) => Ok(object),
            Self::Integer(integer) => integer.into_python(py),
            Self::Truth(truth) => truth.into_python(py),
            Self::Nothing => py.none(),
            Self::Exhausted => Err(Exception::StopIteration.error(())),
        }
    }

    #[inline(always)]
    pub(super) fn into_truth(self, py: Python<'py>) -> Result<bool> {
        match self {
            Self::Truth(truth) => Ok(truth),
            other => other.into_object(py)?.is_truthy(),
        }
    }

    #[inline(always)]
    pub(super) fn is_not_implemented(&self, py: Python<'py>) -> bool {
        matches!(self, Self::Object(object) if py.not_implemented().is_ok_and(|it| it.is(object)))
    }
}
