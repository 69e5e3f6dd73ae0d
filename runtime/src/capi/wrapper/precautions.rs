//! The steps behind the manifest's `copy`, `lock`, `indexes`, `omit_none` and `prefer`.

use std::ffi::CStr;
use std::marker::PhantomData;
use std::mem::MaybeUninit;

use crate::capi::{CApi, plain};
use crate::error::{Error, Exception, Result};
use crate::ffi::PyCriticalSection;
use crate::object::{Object, Python};

/// A shallow copy that no other code can change, or the object itself if C would not borrow from it.
///
/// A subclass of `dict` or `tuple` becomes a plain one, as under `**` and `*`.
#[inline]
pub fn copy<'py>(object: &Object<'py>) -> Result<Object<'py>> {
    if object.is_exactly(CApi::symbols().PyTuple_Type()) {
        Ok(object.clone())
    } else {
        copy_other(object)
    }
}

fn copy_other<'py>(object: &Object<'py>) -> Result<Object<'py>> {
    let (py, symbols) = (object.py(), CApi::symbols());
    if object.is_a(symbols.PyDict_Type()) {
        CApi::PyDict_Copy(py, object)
    } else if object.is_a(symbols.PyTuple_Type()) {
        CApi::PySequence_Tuple(py, object)
    } else if object.is_exactly(symbols.PyList_Type()) {
        CApi::PyList_GetSlice(py, object, 0, isize::MAX)
    } else if object.is_exactly(symbols.PyTraceBack_Type()) {
        copy_tracebacks(object)
    } else {
        Ok(object.clone())
    }
}

/// A new chain through the same frames and lines.
#[cold]
fn copy_tracebacks<'py>(first: &Object<'py>) -> Result<Object<'py>> {
    let (mut links, mut next) = (Vec::new(), first.clone());
    while !next.is_none() {
        let after = plain::attribute(&next, c"tb_next")?;
        links.push(std::mem::replace(&mut next, after));
    }
    let class = first.get_type()?;
    for link in links.iter().rev() {
        let field = |name| plain::attribute(link, name);
        let mut line = field(c"tb_lineno")?;
        // An instruction may have no line, which the constructor takes as -1.
        if line.is_none() {
            line = CApi::PyLong_FromLong(first.py(), -1)?;
        }
        next = plain::call(
            &class,
            &[&next, &field(c"tb_frame")?, &field(c"tb_lasti")?, &line],
        )?;
    }
    Ok(next)
}

/// A critical section on an object, until this is dropped. It does nothing where there is a GIL.
pub struct Lock<'a>(Option<*mut PyCriticalSection>, PhantomData<&'a mut ()>);

impl<'a> Lock<'a> {
    /// # Safety
    /// The result is dropped, and after any section that begins later has ended.
    #[inline]
    pub unsafe fn new(
        section: &'a mut MaybeUninit<PyCriticalSection>,
        object: Option<&'a Object<'_>>,
    ) -> Self {
        let section = section.as_mut_ptr();
        // SAFETY: the borrows keep the section in place, and the object alive and the thread attached.
        let begun = object
            .and_then(|object| unsafe { raw!(PyCriticalSection_Begin(section, object.as_ptr())) });
        Self(begun.map(|()| section), PhantomData)
    }
}

impl Drop for Lock<'_> {
    #[inline]
    fn drop(&mut self) {
        if let Some(section) = self.0 {
            // SAFETY: the caller of `new` promised that this section is the innermost.
            unsafe { raw!(PyCriticalSection_End(section)) };
        }
    }
}

/// The check for `indexes`. C adds the length to a negative index, and if the sum is still
/// negative, a sequence such as `range` adds the length again.
#[inline]
pub fn require_index(
    sequence: &Object<'_>,
    index: i128,
    function: &str,
    parameter: &str,
) -> Result<()> {
    // Without a length, C passes the index on as it is, or raises the same error.
    if index < 0
        && let Ok(length) = CApi::PySequence_Size(sequence.py(), sequence)
        && index + (length as i128) < 0
    {
        let message =
            format!("{function}: `{parameter}` is {index}, out of range for a length of {length}");
        return Err(Error::deferred(Exception::IndexError, message));
    }
    Ok(())
}

/// The step for `omit_none`.
#[inline]
pub fn omit_none(object: Option<Object<'_>>) -> Option<Object<'_>> {
    object.filter(|object| !object.is_none())
}

/// A `str` that is not interned.
#[inline]
pub fn decode<'py>(py: Python<'py>, text: &CStr) -> Result<Object<'py>> {
    CApi::PyUnicode_FromStringAndSize(py, text.to_bytes())
}

/// Makes a failed look-up one that found nothing.
#[inline]
pub fn hide_exception<T>(look_up: impl FnOnce() -> Result<Option<T>>) -> Result<Option<T>> {
    Ok(look_up().unwrap_or(None))
}
