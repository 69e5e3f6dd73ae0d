//! `set`.

use crate::api::IntoPython;
use crate::api::convert::map::set_of;
use crate::capi::CApi;
use crate::error::Result;
use crate::object::{Object, Python, collector};

/// A `set`. A `frozenset` is not one.
///
/// ```
/// # python_capi::Python::attach(|py| {
/// let seen = python_capi::types::Set::new(py, [1, 2])?;
/// seen.add(2)?;
/// assert!(seen.len()? == 2 && seen.contains(1)?);
/// # Ok(()) }).unwrap();
/// ```
#[derive(Clone)]
#[repr(transparent)]
pub struct Set<'py>(pub(super) Object<'py>);

impl<'py> Set<'py> {
    /// `set(members)`.
    pub fn new<T: IntoPython<'py>>(
        py: Python<'py>,
        members: impl IntoIterator<Item = T>,
    ) -> Result<Self> {
        set_of(py, members).map(Self)
    }

    /// `set()`.
    #[inline]
    pub fn empty(py: Python<'py>) -> Result<Self> {
        CApi::PySet_New(py, None).map(Self)
    }

    /// `self.add(member)`.
    #[inline]
    pub fn add(&self, member: impl IntoPython<'py>) -> Result<()> {
        let (py, member) = (self.py(), member.into_python(self.py())?);
        if !self.is_exactly(CApi::symbols().PySet_Type()) {
            return self.call_method("add", (member,)).map(drop);
        }
        collector::poll(py)?;
        CApi::PySet_Add(py, self, &member)
    }
}
