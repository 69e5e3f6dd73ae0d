//! Handing serde the items of a sequence and the pairs of a map.

use std::cell::RefCell;
use std::collections::HashMap;

use serde::de::{self, DeserializeSeed};

use super::Fault;
use super::de::{Read, Reader};
use crate::api::convert::map::keys_merged;
use crate::error::Error;
use crate::object::Object;

/// The keys so far, by what serde was given for each. A map or a set keeps only one of two keys
/// that were given alike, and serde has no way to ask for its length.
type Keys<'py> = HashMap<String, Object<'py>>;

/// Reads `key`, which lies in `parent`. Also gives the earlier key that reads the same, if any.
#[inline(always)]
fn read_key<'de, 'py, T: DeserializeSeed<'de>>(
    parent: Reader<'_, 'py>,
    (seed, key): (T, &Object<'py>),
    place: impl FnOnce(Error) -> Error,
    keys: Option<&mut Keys<'py>>,
) -> Read<(T::Value, Option<Object<'py>>)> {
    let Some(keys) = keys else {
        return Ok((read(parent, seed, key, place)?, None));
    };
    let given = RefCell::default();
    let value = read(parent.noting_in(&given), seed, key, place)?;
    let given = given.into_inner();
    parent.note(&given);
    // Nothing is given for a key that is ignored.
    let earlier = (!given.is_empty()).then(|| keys.insert(given, key.clone()));
    Ok((value, earlier.flatten()))
}

#[inline(always)]
fn read<'de, 'py, T: DeserializeSeed<'de>>(
    parent: Reader<'_, 'py>,
    seed: T,
    object: &Object<'py>,
    place: impl FnOnce(Error) -> Error,
) -> Read<T::Value> {
    let value = parent.inner(object)?.read(seed);
    value.map_err(|Fault(error)| Fault(place(error)))
}

fn merged(earlier: &Object<'_>, later: &Object<'_>) -> Fault {
    keys_merged(format_args!("{earlier:?} and {later:?} become equal")).into()
}

pub(super) struct Items<'a, 'py> {
    pub parent: Reader<'a, 'py>,
    pub items: &'a [Object<'py>],
    pub taken: usize,
    /// `None` unless the items must stay distinct.
    pub members: Option<Keys<'py>>,
}

impl<'de> de::SeqAccess<'de> for Items<'_, '_> {
    type Error = Fault;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Read<Option<T::Value>> {
        let (index, members) = (self.taken, self.members.as_mut());
        let Some(item) = self.items.get(index) else {
            return Ok(None);
        };
        self.taken += 1;
        match read_key(
            self.parent,
            (seed, item),
            move |error| error.at_index(index),
            members,
        )? {
            // A list may repeat an item, which Python's `set()` would drop too.
            (_, Some(earlier)) if earlier.ne(item)? => Err(merged(&earlier, item)),
            (value, _) => Ok(Some(value)),
        }
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.items.len() - self.taken)
    }
}

pub(super) struct Pairs<'a, 'py> {
    pub parent: Reader<'a, 'py>,
    pub pairs: std::vec::IntoIter<(Object<'py>, Object<'py>)>,
    /// Whether a place is written `.key`, and not `['key']`.
    pub are_attributes: bool,
    pub current: Option<(Object<'py>, Object<'py>)>,
    /// `None` for a struct, which itself refuses a field that comes twice.
    pub keys: Option<Keys<'py>>,
}

impl<'de> de::MapAccess<'de> for Pairs<'_, '_> {
    type Error = Fault;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Read<Option<K::Value>> {
        self.current = self.pairs.next();
        let Some((key, _)) = &self.current else {
            return Ok(None);
        };
        let keys = self.keys.as_mut();
        match read_key(
            self.parent,
            (seed, key),
            |error| error.at(format_args!("[key {key:?}]")),
            keys,
        )? {
            (_, Some(earlier)) => Err(merged(&earlier, key)),
            (value, None) => Ok(Some(value)),
        }
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Read<V::Value> {
        let (key, value) = self
            .current
            .as_ref()
            .ok_or_else(|| Error::value_error("a value was asked for before its key"))?;
        read(self.parent, seed, value, |error| {
            match self.are_attributes {
                true => error.at(format_args!(".{key}")),
                false => error.at(format_args!("[{key:?}]")),
            }
        })
    }
}
