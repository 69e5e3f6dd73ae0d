//! The arguments of a call, and how they are matched to parameters.

use std::borrow::Cow;
use std::ptr::NonNull;

use crate::error::{Error, Result};
use crate::ffi::PyObject;
use crate::object::{Object, inline};

/// What a caller gave.
#[derive(Clone, Copy)]
pub(crate) struct Arguments<'a, 'py> {
    pub positional: &'a [Object<'py>],
    /// The keywords' names.
    pub names: &'a [Object<'py>],
    /// One value for each name.
    pub values: &'a [Object<'py>],
}

impl<'a, 'py> Arguments<'a, 'py> {
    /// From a vector call's array, in which the keywords' values come last.
    #[inline]
    pub fn new(all: &'a [Object<'py>], names: &'a [Object<'py>]) -> Self {
        let (positional, values) = all.split_at(all.len().saturating_sub(names.len()));
        Self {
            positional,
            names,
            values,
        }
    }

    /// Each keyword's name and value.
    #[inline]
    pub fn keywords(self) -> impl Iterator<Item = (&'a Object<'py>, &'a Object<'py>)> {
        self.names.iter().zip(self.values)
    }

    /// Puts each argument into the slot of its parameter. The first `limit` can be filled by position.
    ///
    /// `index_of` finds the parameter of a keyword, and `unmatched` is given those that have none.
    #[inline]
    pub fn assign(
        self,
        function: &str,
        limit: usize,
        slots: &mut [Option<&'a Object<'py>>],
        index_of: impl Fn(&str) -> Option<usize>,
        mut unmatched: impl FnMut(&Object<'py>, &Object<'py>) -> Result<()>,
    ) -> Result<()> {
        if self.positional.len() > limit {
            return Err(too_many(function, limit, self.positional.len()));
        }
        for (slot, argument) in slots.iter_mut().zip(self.positional) {
            *slot = Some(argument);
        }
        for (name, value) in self.keywords() {
            let index = name.as_str().ok().and_then(&index_of);
            match index.and_then(|index| slots.get_mut(index)) {
                Some(Some(_)) => return Err(given_twice(function, name)),
                Some(slot) => *slot = Some(value),
                None => unmatched(name, value)?,
            }
        }
        Ok(())
    }
}

/// A vector call's array.
///
/// # Safety
/// `start` points at `count` objects, which live for `'a`. With no objects it may be null.
#[inline]
pub(crate) unsafe fn array<'a, 'py>(
    start: *const *mut PyObject,
    count: usize,
) -> &'a [Object<'py>] {
    let start = NonNull::new(start.cast_mut()).unwrap_or(NonNull::dangling());
    // SAFETY: the caller's promise, and `Object` is a transparent pointer.
    unsafe { std::slice::from_raw_parts(start.as_ptr().cast(), count) }
}

/// The items of a tuple, which are copied only on a build whose layout is unknown.
#[inline]
pub(crate) fn items<'a, 'py>(tuple: &'a Object<'py>) -> Result<Cow<'a, [Object<'py>]>> {
    match inline::tuple_items(tuple) {
        Some(items) => Ok(Cow::Borrowed(items)),
        None => tuple.extract().map(Cow::Owned),
    }
}

#[cold]
fn too_many(function: &str, limit: usize, given: usize) -> Error {
    let plural = if limit == 1 { "" } else { "s" };
    Error::type_error(format!(
        "{function}() takes at most {limit} positional argument{plural} ({given} given)"
    ))
}

#[cold]
fn given_twice(function: &str, name: &Object<'_>) -> Error {
    Error::type_error(format!(
        "{function}() got multiple values for argument {name:?}"
    ))
}

#[cold]
pub(crate) fn unexpected(function: &str, name: &Object<'_>) -> Error {
    Error::type_error(format!(
        "{function}() got an unexpected keyword argument {name:?}"
    ))
}

#[cold]
pub(crate) fn missing(function: &str, parameter: &str) -> Error {
    Error::type_error(format!(
        "{function}() missing required argument '{parameter}'"
    ))
}
