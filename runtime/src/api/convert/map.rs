//! Maps and sets.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fmt::Arguments;
use std::hash::{BuildHasher, Hash};

#[cfg(feature = "indexmap")]
use indexmap::{IndexMap, IndexSet};

use super::sequence::{read_items, with_capacity};
use super::{FromPython, Internal, IntoPython, TypeHint};
use crate::api::exact_dict::{ExactDict, Pair};
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::ffi::PyTypeObject;
use crate::object::{Object, Python};
use crate::symbol::Symbol;

impl<'py> Python<'py> {
    /// A new `dict` of the pairs. As in `{…}`, a later pair replaces one with an equal key.
    /// For an empty one, see [`Python::empty_dict`].
    pub fn dict<K: IntoPython<'py>, V: IntoPython<'py>>(
        self,
        pairs: impl IntoIterator<Item = (K, V)>,
    ) -> Result<Object<'py>> {
        let dict = self.empty_dict()?;
        for (key, value) in pairs {
            key.lend_as_key(self, |key| insert(&dict, key, value), Internal)?;
        }
        Ok(dict)
    }

    /// A new, empty `dict`.
    #[inline]
    pub fn empty_dict(self) -> Result<Object<'py>> {
        CApi::PyDict_New(self)
    }
}

/// Converts `value`, and puts it in a new `dict`.
#[inline(always)]
fn insert<'py>(dict: &Object<'py>, key: &Object<'py>, value: impl IntoPython<'py>) -> Result<()> {
    let value =
        (value.into_python(dict.py())).map_err(|error| error.at(format_args!("[{key:?}]")))?;
    CApi::PyDict_SetItem(dict.py(), dict, key, &value)
}

/// The keys of a map are data, so unlike [`Python::dict`] this does not cache them.
fn dict<'py, K: IntoPython<'py>, V: IntoPython<'py>>(
    py: Python<'py>,
    pairs: impl ExactSizeIterator<Item = (K, V)>,
) -> Result<Object<'py>> {
    let (expected, dict) = (pairs.len(), py.empty_dict()?);
    for (key, value) in pairs {
        insert(&dict, &key.into_python(py)?, value)?;
    }
    check_distinct(dict.len()?, expected).map(|()| dict)
}

fn set<'py, T: IntoPython<'py>>(
    py: Python<'py>,
    items: impl ExactSizeIterator<Item = T>,
) -> Result<Object<'py>> {
    let (expected, set) = (items.len(), set_of(py, items)?);
    check_distinct(set.len()?, expected).map(|()| set)
}

/// `set(items)`.
pub(crate) fn set_of<'py, T: IntoPython<'py>>(
    py: Python<'py>,
    items: impl IntoIterator<Item = T>,
) -> Result<Object<'py>> {
    let set = CApi::PySet_New(py, None)?;
    for (index, item) in items.into_iter().enumerate() {
        let member = (item.into_python(py)).map_err(move |error| error.at_index(index))?;
        CApi::PySet_Add(py, &set, &member)?;
    }
    Ok(set)
}

/// Whether the object is a `collections.abc.Mapping`. `PyMapping_Check` says yes to every sequence.
#[inline]
pub(crate) fn is_mapping(object: &Object<'_>) -> Result<bool> {
    is_collection(object, CApi::symbols().PyDict_Type(), "Mapping")
}

/// Whether the object is a `collections.abc.Set`.
#[inline]
pub(crate) fn is_set(object: &Object<'_>) -> Result<bool> {
    is_collection(object, CApi::symbols().PySet_Type(), "Set")
}

fn is_collection(
    object: &Object<'_>,
    builtin: &Symbol<*mut PyTypeObject>,
    abstract_class: &str,
) -> Result<bool> {
    let symbols = CApi::symbols();
    if object.is_exactly(builtin) {
        return Ok(true);
    } else if object.is_a(symbols.PyList_Type()) || object.is_a(symbols.PyTuple_Type()) {
        return Ok(false);
    }
    Ok(object.is_a(builtin) || is_abstract(object, abstract_class)?)
}

/// Whether the object is an instance of this class of `collections.abc`.
pub(super) fn is_abstract(object: &Object<'_>, class: &str) -> Result<bool> {
    // `collections.abc` re-exports this module, which start-up has already imported.
    object.is_instance(&object.py().import("_collections_abc")?.getattr(class)?)
}

fn distinct<T, C: FromIterator<T>>(items: Vec<T>, len: fn(&C) -> usize) -> Result<C> {
    let (expected, collection) = (items.len(), C::from_iter(items));
    check_distinct(len(&collection), expected).map(|()| collection)
}

/// Keys that differ on one side can be equal on the other: `"a"` and `b"a"` as paths, or two times
/// once they are cut to microseconds. `found` is how many of them the new collection has.
pub(super) fn check_distinct(found: usize, expected: usize) -> Result<()> {
    match found == expected {
        true => Ok(()),
        false => Err(keys_merged(format_args!(
            "only {found} of {expected} differ"
        ))),
    }
}

#[cold]
pub(super) fn keys_merged(how: Arguments<'_>) -> Error {
    Error::value_error(format!(
        "expected keys that stay distinct when converted, but {how}"
    ))
}

/// A snapshot of a mapping's items, so that converting them may change it.
pub(crate) fn items<'py>(object: &Object<'py>) -> Result<Vec<Pair<'py>>> {
    match ExactDict::of(object) {
        Some(dict) => dict.snapshot(),
        None if is_mapping(object)? => CApi::PyMapping_Items(object.py(), object)?
            .iter()?
            .map(|item| item?.extract())
            .collect(),
        None => Err(Error::expected("a mapping", object)),
    }
}

pub(crate) fn pairs<'py, K: FromPython<'py>, V: FromPython<'py>>(
    object: &Object<'py>,
) -> Result<Vec<(K, V)>> {
    let items = items(object)?;
    let mut pairs = with_capacity(items.len())?;
    for (key, value) in &items {
        pairs.push((
            (key.extract()).map_err(|error| error.at(format_args!("[key {key:?}]")))?,
            (value.extract()).map_err(|error| error.at(format_args!("[{key:?}]")))?,
        ));
    }
    Ok(pairs)
}

fn members<'py, T: FromPython<'py>>(object: &Object<'py>) -> Result<Vec<T>> {
    if !is_set(object)? {
        return Err(Error::expected("a set", object));
    }
    let snapshot = CApi::PySequence_List(object.py(), object)?;
    read_items(&snapshot, |error, _, item| {
        error.at(format_args!("[member {item:?}]"))
    })
}

macro_rules! into_python {
    ($([$($generics:tt)*] $ty:ty => $class:ident[$($item:ty),*];)*) => {$(
        impl<'py, $($generics)*> IntoPython<'py> for $ty
        where
            $($item: IntoPython<'py>),*
        {
            const TYPE_HINT: TypeHint = TypeHint::generic(stringify!($class), &[$(<$item>::TYPE_HINT),*]);

            fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
                // The item types are spelt out, since inference would chase `&&&…` for ever.
                $class::<$($item),*>(py, self.into_iter())
            }
        }
    )*};
}

into_python! {
    [K, V, S] HashMap<K, V, S> => dict[K, V];
    [K, V] BTreeMap<K, V> => dict[K, V];
    ['a, K, V, S] &'a HashMap<K, V, S> => dict[&'a K, &'a V];
    ['a, K, V] &'a BTreeMap<K, V> => dict[&'a K, &'a V];
    [T, S] HashSet<T, S> => set[T];
    [T] BTreeSet<T> => set[T];
    ['a, T, S] &'a HashSet<T, S> => set[&'a T];
    ['a, T] &'a BTreeSet<T> => set[&'a T];
}

macro_rules! from_python {
    ($([$($generics:tt)*] $ty:ty => $read:ident if $is_one:ident, $class:literal[$($item:ident),*];)*) => {$(
        impl<'py, $($generics)*> FromPython<'py> for $ty
        where
            $($item: FromPython<'py>),*
        {
            const TYPE_HINT: TypeHint = TypeHint::generic($class, &[$($item::TYPE_HINT),*]);

            #[inline]
            fn refuses(object: &Object<'py>) -> bool {
                $is_one(object).is_ok_and(|is_one| !is_one)
            }

            fn from_python(object: &Object<'py>) -> Result<Self> {
                distinct($read(object)?, Self::len)
            }
        }
    )*};
}

from_python! {
    [K: Eq + Hash, V, S: BuildHasher + Default] HashMap<K, V, S> => pairs if is_mapping, "collections.abc.Mapping"[K, V];
    [K: Ord, V] BTreeMap<K, V> => pairs if is_mapping, "collections.abc.Mapping"[K, V];
    [T: Eq + Hash, S: BuildHasher + Default] HashSet<T, S> => members if is_set, "collections.abc.Set"[T];
    [T: Ord] BTreeSet<T> => members if is_set, "collections.abc.Set"[T];
}

#[cfg(feature = "indexmap")]
into_python! {
    [K, V, S] IndexMap<K, V, S> => dict[K, V];
    ['a, K, V, S] &'a IndexMap<K, V, S> => dict[&'a K, &'a V];
    [T, S] IndexSet<T, S> => set[T];
    ['a, T, S] &'a IndexSet<T, S> => set[&'a T];
}

#[cfg(feature = "indexmap")]
from_python! {
    [K: Eq + Hash, V, S: BuildHasher + Default] IndexMap<K, V, S> => pairs if is_mapping, "collections.abc.Mapping"[K, V];
    [T: Eq + Hash, S: BuildHasher + Default] IndexSet<T, S> => members if is_set, "collections.abc.Set"[T];
}
