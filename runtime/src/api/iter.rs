//! Iterating over an object.

use std::mem::replace;

use crate::capi::{CApi, wrapper};
use crate::error::{Error, Result};
use crate::object::Object;
use crate::object::inline::{self, ListReader};

impl<'py> Object<'py> {
    /// `iter(self)`, as a Rust iterator. It takes no snapshot, so it sees changes as a `for` loop does.
    #[inline]
    pub fn iter(&self) -> Result<Iter<'py>> {
        Ok(Iter(if let Some(list) = ListReader::new(self) {
            Source::List(list, 0)
        } else if inline::tuple_items(self).is_some() {
            Source::Tuple(self.clone(), 0)
        } else {
            Source::Iterator(CApi::PyObject_GetIter(self.py(), self)?)
        }))
    }

    /// The item at `index`, if there is one, of an exact `tuple`, or of an exact `list` under a
    /// GIL. The outer `None` is for any other object, and for a build with no inline paths.
    #[inline]
    pub(super) fn item_in_place(&self, index: usize) -> Option<Option<Self>> {
        let items = inline::tuple_items(self).or_else(|| {
            let has_gil = !self.py().library().is_free_threaded();
            // SAFETY: the build has the GIL, and only a reference is added while the slice is in use.
            has_gil.then(|| unsafe { inline::list_items(self) })?
        })?;
        Some(items.get(index).cloned())
    }
}

/// A Python iterator, from [`Object::iter`]. It ends after an error.
///
/// ```
/// # python_capi::Python::attach(|py| {
/// let mut total = 0;
/// for item in py.eval("(n * n for n in range(4))")?.iter()? {
///     total += item?.extract::<i32>()?;
/// }
/// assert_eq!(total, 14);
/// # Ok(()) }).unwrap();
/// ```
#[derive(Debug)]
pub struct Iter<'py>(Source<'py>);

#[derive(Debug)]
enum Source<'py> {
    /// These two are read in place, and have the next index.
    List(ListReader<'py>, usize),
    Tuple(Object<'py>, usize),
    Iterator(Object<'py>),
    Ended,
}

impl<'py> Iterator for Iter<'py> {
    type Item = Result<Object<'py>>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let item = match &mut self.0 {
            Source::List(list, index) => list.get(replace(index, *index + 1)),
            Source::Tuple(tuple, index) => inline::tuple_items(tuple)
                .and_then(|items| items.get(replace(index, *index + 1)).cloned()),
            // SAFETY: `iter()` has checked that this is an iterator, which is all that a `for` loop
            // checks, and the call gives a new reference or null.
            Source::Iterator(iterator) => unsafe {
                raw!(PyIter_Next(iterator.as_ptr()))
                    .and_then(|item| wrapper::owned(iterator.py(), item))
            },
            Source::Ended => return None,
        };
        match item {
            Some(item) => Some(Ok(item)),
            None => replace(&mut self.0, Source::Ended).end().map(Err),
        }
    }
}

impl Source<'_> {
    /// The exception that ended the iteration, if one did.
    fn end(self) -> Option<Error> {
        match self {
            Self::Iterator(iterator) => wrapper::ask(iterator.py()).err(),
            _ => None,
        }
    }
}

impl std::iter::FusedIterator for Iter<'_> {}
