//! `dict`.

use std::ptr::null_mut;

use crate::api::{IntoPython, Iter};
use crate::capi::CApi;
use crate::error::{Exception, Result};
use crate::object::{Object, Python, collector};

/// A `dict`.
///
/// ```
/// # python_capi::Python::attach(|py| {
/// let ages = python_capi::types::Dict::new(py)?;
/// ages.set("Ada", 36)?;
/// assert!(ages.get("Ada")?.is_some() && ages.get("Bob")?.is_none());
/// for entry in ages.items()? {
///     let (name, age) = entry?;
///     assert_eq!(format!("{name} is {age}"), "Ada is 36");
/// }
/// # Ok(()) }).unwrap();
/// ```
#[derive(Clone)]
#[repr(transparent)]
pub struct Dict<'py>(pub(super) Object<'py>);

impl<'py> Dict<'py> {
    /// `{}`.
    #[inline]
    pub fn new(py: Python<'py>) -> Result<Self> {
        py.empty_dict().map(Self)
    }

    /// `self.get(key)`, with `None` only if the key is absent. A `defaultdict` does not gain it.
    #[inline]
    pub fn get(&self, key: impl IntoPython<'py>) -> Result<Option<Object<'py>>> {
        let key = key.into_python(self.py())?;
        if self.is_exact() {
            return CApi::PyDict_GetItemWithError(self.py(), self, &key);
        }
        let value = self.call_method("get", (&key,))?;
        Ok((!value.is_none() || self.contains(key)?).then_some(value))
    }

    /// `self[key] = value`.
    #[inline]
    pub fn set(&self, key: impl IntoPython<'py>, value: impl IntoPython<'py>) -> Result<()> {
        if !self.is_exact() {
            return self.set_item(key, value);
        }
        let py = self.py();
        collector::poll(py)?;
        CApi::PyDict_SetItem(py, self, &key.into_python(py)?, &value.into_python(py)?)
    }

    /// `self.items()`, as a Rust iterator. It takes no snapshot: as in Python, a change of the
    /// keys meanwhile is a `RuntimeError`.
    pub fn items(&self) -> Result<DictItems<'py>> {
        if !self.is_exact() || self.py().library().is_free_threaded() {
            let iterator = self.call_method("items", ())?.iter()?;
            return Ok(DictItems(Source::Iterator(iterator)));
        }
        let length = CApi::PyDict_Size(self.py(), self)?;
        Ok(DictItems(Source::InPlace(Cursor {
            dict: self.0.clone(),
            position: 0,
            length,
            unread: length,
        })))
    }

    #[inline]
    fn is_exact(&self) -> bool {
        self.is_exactly(CApi::symbols().PyDict_Type())
    }
}

/// The keys and values of a dictionary, from [`Dict::items`]. It ends after an error.
#[derive(Debug)]
pub struct DictItems<'py>(Source<'py>);

#[derive(Debug)]
enum Source<'py> {
    InPlace(Cursor<'py>),
    Iterator(Iter<'py>),
    Ended,
}

/// A place in an exact `dict`, on a build with a GIL. It makes the checks of Python's own iterator.
#[derive(Debug)]
struct Cursor<'py> {
    dict: Object<'py>,
    position: isize,
    length: isize,
    unread: isize,
}

impl<'py> Cursor<'py> {
    #[inline]
    fn next(&mut self) -> Result<Option<(Object<'py>, Object<'py>)>> {
        let py = self.dict.py();
        if CApi::PyDict_Size(py, &self.dict)? != self.length {
            return Err(Exception::RuntimeError.error("dictionary changed size during iteration"));
        }
        let (mut key, mut value) = (null_mut(), null_mut());
        // SAFETY: only this call moves the position, which it checks against the present table.
        // The GIL keeps the borrowed key and value alive until they have references of their own.
        let entry = unsafe {
            if !CApi::PyDict_Next(py, &self.dict, &mut self.position, &mut key, &mut value)? {
                return Ok(None);
            }
            let key = Object::from_borrowed_ptr(py, key)?;
            (key, Object::from_borrowed_ptr(py, value)?)
        };
        self.unread -= 1;
        if self.unread < 0 && py.library().version() >= (3, 8) {
            return Err(Exception::RuntimeError.error("dictionary keys changed during iteration"));
        }
        Ok(Some(entry))
    }
}

impl<'py> Iterator for DictItems<'py> {
    type Item = Result<(Object<'py>, Object<'py>)>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let entry = match &mut self.0 {
            Source::InPlace(cursor) => cursor.next().transpose(),
            Source::Iterator(pairs) => pairs.next().map(|pair| pair?.extract()),
            Source::Ended => return None,
        };
        if !matches!(entry, Some(Ok(_))) {
            self.0 = Source::Ended;
        }
        entry
    }
}

impl std::iter::FusedIterator for DictItems<'_> {}
