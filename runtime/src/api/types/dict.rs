//! `dict`.

use crate::api::convert::sealed::Internal;
use crate::api::exact_dict::{Cursor, ExactDict, Pair};
use crate::api::{IntoPython, Iter};
use crate::error::Result;
use crate::object::{Object, Python};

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
    #[inline(always)]
    pub fn get(&self, key: impl IntoPython<'py>) -> Result<Option<Object<'py>>> {
        key.lend_as_key(self.py(), |key| self.get_by(key), Internal)
    }

    fn get_by(&self, key: &Object<'py>) -> Result<Option<Object<'py>>> {
        if let Some(dict) = ExactDict::of(self) {
            return dict.get(key);
        }
        let value = self.call_method("get", (key,))?;
        Ok((!value.is_none() || self.contains(key)?).then_some(value))
    }

    /// `self[key] = value`.
    #[inline(always)]
    pub fn set(&self, key: impl IntoPython<'py>, value: impl IntoPython<'py>) -> Result<()> {
        self.set_item(key, value)
    }

    /// `self.items()`, as a Rust iterator. It takes no snapshot: as in Python, a change of the
    /// keys meanwhile is a `RuntimeError`.
    #[inline]
    pub fn items(&self) -> Result<DictItems<'py>> {
        Ok(DictItems(match ExactDict::of(self) {
            Some(dict) => Source::InPlace(dict.cursor()?),
            None => Source::Iterator(self.call_method("items", ())?.iter()?),
        }))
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

impl<'py> Iterator for DictItems<'py> {
    type Item = Result<(Object<'py>, Object<'py>)>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        #[inline(never)]
        fn unpack<'py>(pairs: &mut Iter<'py>) -> Option<Result<Pair<'py>>> {
            pairs.next().map(|pair| pair?.extract())
        }
        let entry = match &mut self.0 {
            Source::InPlace(cursor) => cursor.next(),
            Source::Iterator(pairs) => unpack(pairs),
            Source::Ended => return None,
        };
        if !matches!(entry, Some(Ok(_))) {
            self.0 = Source::Ended;
        }
        entry
    }
}

impl std::iter::FusedIterator for DictItems<'_> {}
