//! Attribute and keyword names as Python objects, made once.
//!
//! An interned name lets CPython's own caches answer, which makes a look-up several times faster.
//! The caches only grow, and are bounded: once a name's slots are taken, it is made anew each time.

use std::borrow::Cow;

use crate::capi::{CApi, plain};
use crate::error::{Error, Result};
use crate::object::{Handle, Object, Python};
use crate::process::OnceCell;

const SLOT_BITS: u32 = 11;
/// How many neighbouring slots a name may use.
const PROBES: usize = 4;
/// The most bytes that one cached entry's names may have.
const LONGEST: usize = 256;

/// Joins names into one key. This byte is never part of UTF-8.
const SEPARATOR: u8 = 0xff;

struct CachedName {
    /// The names, with `SEPARATOR` between them.
    key: Box<[u8]>,
    object: Handle,
}

struct Cache([OnceCell<CachedName>; 1 << SLOT_BITS]);

static NAMES: Cache = Cache::new();
static KEYWORDS: Cache = Cache::new();

/// Borrowed from a cache, which keeps it for good, or owned if it found no room.
pub(super) type Name<'py> = Cow<'py, Object<'py>>;

/// Calls `f` with `text` as a `str`. Only the check of its first slot is inlined, for speed.
#[inline(always)]
pub(crate) fn with_name<'py, T>(
    py: Python<'py>,
    text: &str,
    f: impl FnOnce(&Object<'py>) -> Result<T>,
) -> Result<T> {
    #[cold]
    #[inline(never)]
    fn search<'py, T>(
        py: Python<'py>,
        text: &str,
        f: impl FnOnce(&Object<'py>) -> Result<T>,
    ) -> Result<T> {
        f(&*NAMES.search(py, &[text], |py, names, keep| string(py, names[0], keep))?)
    }
    // Each arm's own `?` spares the caller a second test of the result.
    Ok(match NAMES.in_first_slot(py, &[text]) {
        Some(name) => f(name)?,
        None => search(py, text, f)?,
    })
}

/// The tuple of keyword names that a vector call takes.
#[inline(always)]
pub(super) fn keywords<'py>(py: Python<'py>, names: &[&str]) -> Result<Name<'py>> {
    if let Some(tuple) = KEYWORDS.in_first_slot(py, names) {
        return Ok(Cow::Borrowed(tuple));
    }
    KEYWORDS.search(py, names, distinct_strings)
}

/// Callees take it on trust that the names differ.
fn distinct_strings<'py>(py: Python<'py>, names: &[&str], intern: bool) -> Result<Object<'py>> {
    let (seen, mut strings) = (CApi::PySet_New(py, None)?, Vec::new());
    for name in names {
        let string = string(py, name, intern)?;
        if CApi::PySet_Contains(py, &seen, &string)? {
            return Err(Error::type_error(format!(
                "the keyword argument '{name}' is given twice"
            )));
        }
        CApi::PySet_Add(py, &seen, &string)?;
        strings.push(string);
    }
    plain::tuple_of(py, strings.into_iter())
}

/// Some versions never free an interned string, so only a name that is kept anyway is interned.
fn string<'py>(py: Python<'py>, text: &str, intern: bool) -> Result<Object<'py>> {
    match intern.then(|| std::ffi::CString::new(text).ok()).flatten() {
        Some(text) => CApi::PyUnicode_InternFromString(py, &text),
        None => plain::string(py, text),
    }
}

/// Makes the object for some names, knowing whether it will be kept.
type Make = for<'py> fn(Python<'py>, &[&str], bool) -> Result<Object<'py>>;

impl Cache {
    const fn new() -> Self {
        Self([const { OnceCell::new() }; 1 << SLOT_BITS])
    }

    /// For literal names, the compiler works out the slot and unrolls the comparison.
    #[inline(always)]
    fn in_first_slot<'py>(&'py self, py: Python<'py>, names: &[&str]) -> Option<&'py Object<'py>> {
        let entry = self.0[first_slot(names)].get()?;
        if entry.is_for(names) {
            Some(entry.object.bind(py))
        } else {
            None
        }
    }

    /// Looks in all the slots of `names`, and fills the first empty one.
    fn search<'py>(&'py self, py: Python<'py>, names: &[&str], make: Make) -> Result<Name<'py>> {
        let first = first_slot(names);
        for slot in (first..first + PROBES).map(|index| &self.0[index % self.0.len()]) {
            if slot.get().is_none()
                && names.iter().map(|name| name.len() + 1).sum::<usize>() <= LONGEST
            {
                let object = Handle::new(make(py, names, true)?);
                let key = Vec::from_iter(names.iter().map(|name| name.as_bytes()));
                let key = key.join(&SEPARATOR).into();
                // Another thread may have taken the slot meanwhile.
                slot.set(CachedName { key, object });
            }
            if let Some(entry) = slot.get().filter(|entry| entry.is_for(names)) {
                return Ok(Cow::Borrowed(entry.object.bind(py)));
            }
        }
        make(py, names, false).map(Cow::Owned)
    }
}

impl CachedName {
    #[inline(always)]
    fn is_for(&self, names: &[&str]) -> bool {
        let mut rest = &*self.key;
        let Some((last, others)) = names.split_last() else {
            return false;
        };
        for name in others {
            let Some([SEPARATOR, tail @ ..]) = rest.strip_prefix(name.as_bytes()) else {
                return false;
            };
            rest = tail;
        }
        rest == last.as_bytes()
    }
}

/// Hashes contents, never addresses: a `String`'s memory is reused for other text.
#[inline(always)]
fn first_slot(names: &[&str]) -> usize {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    let mut hash = 0_u64;
    for name in names {
        let bytes = name.as_bytes();
        let sample = match (bytes.first_chunk(), bytes.last_chunk()) {
            (Some(first), Some(last)) => {
                u64::from_le_bytes(*first) ^ u64::from_le_bytes(*last).rotate_left(29)
            }
            _ => bytes
                .iter()
                .fold(0, |sample, &byte| sample << 8 | u64::from(byte)),
        };
        hash = (hash.rotate_left(23) ^ sample)
            .wrapping_add(bytes.len() as u64)
            .wrapping_mul(GOLDEN_RATIO);
    }
    (hash >> (u64::BITS - SLOT_BITS)) as usize
}
