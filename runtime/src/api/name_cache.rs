//! Attribute names, keyword names and repeated keys as Python objects, made once.
//!
//! An interned name lets CPython's own caches answer, which makes a look-up several times faster.
//! The caches only grow, and are bounded: once a name's slots are taken, it is made anew each time.
//!
//! Keys may be a user's data. So they have a cache of their own, where they cannot crowd out names,
//! and it takes only those that a thread keeps asking for.

use std::borrow::Cow;
use std::cell::Cell;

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
static KEYS: Cache = Cache::new();

/// How often a key must have come, with no other in its counter meanwhile, before it is cached.
const REPEATS: u8 = 8;
const COUNTERS: usize = 1024;

thread_local! {
    /// For the uncached keys that came last: a byte of the hash, and how often it came.
    static SEEN: [Cell<[u8; 2]>; COUNTERS] = const { [const { Cell::new([0; 2]) }; COUNTERS] };
}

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
        f(&*name(py, text)?)
    }
    // Each arm's own `?` spares the caller a second test of the result.
    Ok(match NAMES.in_first_slot(py, &[text], hash(&[text])) {
        Some(name) => f(name)?,
        None => search(py, text, f)?,
    })
}

/// The whole search of [`with_name`], of which a program has one copy.
#[inline(never)]
fn name<'py>(py: Python<'py>, text: &str) -> Result<Name<'py>> {
    NAMES.search(py, &[text], hash(&[text]), |_| true, one_string)
}

/// As [`with_name`], for a text that may never come again.
#[inline(always)]
pub(super) fn with_key<'py, T>(
    py: Python<'py>,
    text: &str,
    f: impl FnOnce(&Object<'py>) -> Result<T>,
) -> Result<T> {
    let hash = hash(&[text]);
    let made;
    f(match KEYS.in_first_slot(py, &[text], hash) {
        Some(key) => key,
        None => {
            made = key(py, text, hash)?;
            &made
        }
    })
}

/// The rest of [`with_key`]. The search is apart, so that a new key does not pay for setting it up.
#[inline(never)]
fn key<'py>(py: Python<'py>, text: &str, hash: u64) -> Result<Object<'py>> {
    #[inline(never)]
    fn search<'py>(py: Python<'py>, text: &str, hash: u64) -> Result<Object<'py>> {
        let key = KEYS.search(py, &[text], hash, keeps_coming, one_string);
        key.map(Cow::into_owned)
    }
    match KEYS.0[first_slot(hash)].get().is_some() || keeps_coming(hash) {
        true => search(py, text, hash),
        false => plain::string(py, text),
    }
}

/// Counts this coming of a key.
#[inline]
fn keeps_coming(hash: u64) -> bool {
    let (index, mark) = ((hash >> 40) as usize % COUNTERS, (hash >> 32) as u8);
    SEEN.with(|seen| {
        let count = match seen[index].get() {
            [earlier, count] if earlier == mark => count.saturating_add(1),
            _ => 1,
        };
        seen[index].set([mark, count]);
        count >= REPEATS
    })
}

/// The tuple of keyword names that a vector call takes.
#[inline(always)]
pub(super) fn keywords<'py>(py: Python<'py>, names: &[&str]) -> Result<Name<'py>> {
    #[inline(never)]
    fn search<'py>(py: Python<'py>, names: &[&str]) -> Result<Name<'py>> {
        KEYWORDS.search(py, names, hash(names), |_| true, distinct_strings)
    }
    if let Some(tuple) = KEYWORDS.in_first_slot(py, names, hash(names)) {
        return Ok(Cow::Borrowed(tuple));
    }
    search(py, names)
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

#[inline]
fn one_string<'py>(py: Python<'py>, names: &[&str], intern: bool) -> Result<Object<'py>> {
    string(py, names[0], intern)
}

/// Some versions never free an interned string, so only a name that is kept anyway is interned.
#[inline]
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
    fn in_first_slot<'py>(
        &'py self,
        py: Python<'py>,
        names: &[&str],
        hash: u64,
    ) -> Option<&'py Object<'py>> {
        let entry = self.0[first_slot(hash)].get()?;
        if entry.is_for(names) {
            Some(entry.object.bind(py))
        } else {
            None
        }
    }

    /// Looks in the slots of `names` up to the first empty one, and fills that if they deserve it.
    #[inline(always)]
    fn search<'py>(
        &'py self,
        py: Python<'py>,
        names: &[&str],
        hash: u64,
        deserves_slot: fn(u64) -> bool,
        make: Make,
    ) -> Result<Name<'py>> {
        let first = first_slot(hash);
        for slot in (first..first + PROBES).map(|index| &self.0[index % self.0.len()]) {
            if slot.get().is_none() {
                let size: usize = names.iter().map(|name| name.len() + 1).sum();
                if size > LONGEST || !deserves_slot(hash) {
                    break;
                }
                CachedName::fill(slot, py, names, make)?;
            }
            if let Some(entry) = slot.get().filter(|entry| entry.is_for(names)) {
                return Ok(Cow::Borrowed(entry.object.bind(py)));
            }
        }
        make(py, names, false).map(Cow::Owned)
    }
}

impl CachedName {
    #[cold]
    #[inline(never)]
    fn fill(slot: &OnceCell<Self>, py: Python<'_>, names: &[&str], make: Make) -> Result<()> {
        let object = Handle::new(make(py, names, true)?);
        let key = Vec::from_iter(names.iter().map(|name| name.as_bytes()));
        let key = key.join(&SEPARATOR).into();
        // Another thread may have taken the slot meanwhile.
        slot.set(Self { key, object });
        Ok(())
    }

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

#[inline(always)]
fn first_slot(hash: u64) -> usize {
    (hash >> (u64::BITS - SLOT_BITS)) as usize
}

/// Hashes contents, never addresses: a `String`'s memory is reused for other text.
#[inline(always)]
fn hash(names: &[&str]) -> u64 {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    let mut hash = 0_u64;
    for name in names {
        hash = (hash.rotate_left(23) ^ ends(name.as_bytes()))
            .wrapping_add(name.len() as u64)
            .wrapping_mul(GOLDEN_RATIO);
    }
    hash
}

/// Up to eight bytes from each end, read with no loop.
#[inline(always)]
fn ends(bytes: &[u8]) -> u64 {
    if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        u64::from_le_bytes(first) ^ u64::from_le_bytes(last).rotate_left(29)
    } else if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        u64::from(u32::from_le_bytes(first)) << 32 | u64::from(u32::from_le_bytes(last))
    } else {
        let byte = |index| bytes.get(index).copied().map_or(0, u64::from);
        byte(0) << 24 | byte(1) << 16 | byte(2) << 8
    }
}
