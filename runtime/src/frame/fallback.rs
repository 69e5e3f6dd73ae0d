//! Reading through `f_locals`, on a Python whose layout is not known.

use super::slot_names::slot_names;
use super::threads;
use crate::capi::CApi;
use crate::error::{Error, Exception, Result};
use crate::object::Object;

pub(super) struct Fallback<'py> {
    pub frame: Object<'py>,
    pub names: Vec<Object<'py>>,
}

impl<'py> Fallback<'py> {
    /// The fallback for `frame`, and the frame's code object.
    #[cold]
    pub fn new(frame: &Object<'py>) -> Result<(Self, Object<'py>)> {
        if frame.py().library().is_free_threaded() && !is_on_this_thread(frame)? {
            return Err(threads::refusal());
        }
        let code = frame.getattr("f_code")?;
        let names = slot_names(&code)?.extract()?;
        Ok((
            Self {
                frame: frame.clone(),
                names,
            },
            code,
        ))
    }

    pub fn mapping(&self) -> Result<Object<'py>> {
        self.frame.getattr("f_locals")
    }

    /// `is_function` is false for a module or class body, whose `f_locals` is its namespace.
    pub fn read(&self, index: usize, is_function: bool) -> Result<Option<Object<'py>>> {
        let name = &self.names[index];
        // Before 3.12 two slots with one name are one variable. Names are interned.
        let is_ambiguous = self.frame.py().library().version() >= (3, 12)
            && self.names.iter().filter(|other| other.is(name)).count() > 1;
        if is_ambiguous || !is_function {
            let message = format!(
                "the slot of {name:?} cannot be read through `f_locals`, and the frame layout of this \
                 Python is not known; use a newer python-capi or another Python"
            );
            return Err(Error::unsupported(message));
        }
        match self.mapping()?.get_item(name) {
            Err(error) if error.is(self.frame.py(), Exception::KeyError) => Ok(None),
            value => value.map(Some),
        }
    }
}

fn is_on_this_thread(frame: &Object<'_>) -> Result<bool> {
    let py = frame.py();
    let mut next = CApi::PyEval_GetFrame(py)?;
    while let Some(candidate) = next {
        if candidate.is(frame) {
            return Ok(true);
        }
        // SAFETY: every candidate is on this thread's own stack.
        next = unsafe { CApi::PyFrame_GetBack(py, &candidate) }?;
    }
    Ok(false)
}
