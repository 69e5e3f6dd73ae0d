//! Iterating over an object.

use crate::capi::CApi;
use crate::error::Result;
use crate::object::{Object, inline};

impl<'py> Object<'py> {
    /// `iter(self)`, as a Rust iterator. It takes no snapshot, so it sees changes as a `for` loop does.
    #[inline]
    pub fn iter(&self) -> Result<Iter<'py>> {
        Ok(Iter(match self.item_in_place(0) {
            Some(_) => Source::InPlace(self.clone(), 0),
            None => Source::Iterator(CApi::PyObject_GetIter(self.py(), self)?),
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
    /// A list or a tuple, and the next index.
    InPlace(Object<'py>, usize),
    Iterator(Object<'py>),
    Ended,
}

impl<'py> Iterator for Iter<'py> {
    type Item = Result<Object<'py>>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let item = match &mut self.0 {
            Source::InPlace(sequence, index) => {
                *index += 1;
                sequence.item_in_place(*index - 1).flatten().map(Ok)
            }
            Source::Iterator(iterator) => CApi::PyIter_Next(iterator.py(), iterator).transpose(),
            Source::Ended => return None,
        };
        if !matches!(item, Some(Ok(_))) {
            self.0 = Source::Ended;
        }
        item
    }
}

impl std::iter::FusedIterator for Iter<'_> {}
