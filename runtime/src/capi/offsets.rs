//! Offsets into CPython's structs, and other numbers that a manifest gives by build.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::capi::CApi;
use crate::capi::catalog::offsets;
use crate::error::{Error, Result};
use crate::library::{Exports, Library};

/// First minor version, last minor version, free-threaded, value.
pub(super) type Row = (u8, u8, bool, u32);

const UNKNOWN: usize = usize::MAX;

/// An offset or size that depends on the build.
pub struct Offset {
    pub(crate) name: &'static str,
    /// Empty on a target that the entry is not for.
    rows: &'static [Row],
    /// Whether the length of an object's header may be part of the number.
    after_header: bool,
    /// The value for the loaded Python, once it has been looked up.
    found: AtomicUsize,
    /// The value while the path of `object::inline` that uses it is switched on, and else zero.
    pub(crate) inline: AtomicUsize,
}

impl Offset {
    /// For generated code.
    pub const fn new(name: &'static str, rows: &'static [Row], after_header: bool) -> Self {
        Self {
            name,
            rows,
            after_header,
            found: AtomicUsize::new(UNKNOWN),
            inline: AtomicUsize::new(0),
        }
    }

    /// The value for the loaded Python, if it has been verified for such a build.
    #[inline]
    pub fn get(&self) -> Option<usize> {
        match self.found.load(Relaxed) {
            UNKNOWN => self.look_up(),
            value => Some(value),
        }
    }

    #[cold]
    fn look_up(&self) -> Option<usize> {
        let library = Library::current()?;
        listed(self.rows, library)
            .filter(|_| !self.after_header || has_usual_header(library))
            .inspect(|&value| self.found.store(value, Relaxed))
    }

    /// # Safety
    /// `base` is a live struct with a `T` at this offset, which no other thread is writing.
    #[inline]
    pub(crate) unsafe fn read<T>(&self, base: *mut impl Sized) -> Option<T> {
        // SAFETY: the offset is verified for this build, and the caller vouches for the member.
        Some(unsafe { base.byte_add(self.get()?).cast::<T>().read() })
    }

    /// As [`get`](Self::get), with an error that says `feature` cannot work here.
    pub fn require(&self, feature: &str) -> Result<usize> {
        self.get().ok_or_else(|| {
            let python = Library::current().map_or("this Python".to_owned(), Exports::describe);
            let message = format!(
                "{feature} needs the memory layout of {python} (`{}`), which is not known for this build and \
                 target; use a newer python-capi or another Python",
                self.name
            );
            Error::unsupported(message)
        })
    }
}

/// The number that `rows` give for this build.
pub(super) fn listed(rows: &[Row], library: &Library) -> Option<usize> {
    let minor = library.version().minor();
    let row = rows.iter().find(|&&(first, last, free_threaded, _)| {
        (first..=last).contains(&minor) && free_threaded == library.is_free_threaded()
    });
    row.map(|&(.., value)| value as usize)
}

/// `Py_TRACE_REFS` lengthens every object's header, which moves every offset.
fn has_usual_header(library: &Library) -> bool {
    measured_type_offset().is_some_and(|offset| match listed(offsets::OB_TYPE.rows, library) {
        Some(usual) => offset == usual,
        // A user's entry may list a build or a target that the catalog does not.
        None => library.is_free_threaded() || offset == size_of::<usize>(),
    })
}

/// Where objects keep their type, on any build: `type` is its own type. The header ends one word later.
pub(crate) fn measured_type_offset() -> Option<usize> {
    let words = CApi::symbols().PyType_Type().find()?.cast::<usize>();
    // SAFETY: a type object is far longer than eight words. The search starts past the first
    // word, which other threads may be counting references in, and the load is atomic.
    let word = |index| unsafe { AtomicUsize::from_ptr(words.add(index)) };
    let index = (1..8).find(|&index| word(index).load(Relaxed) == words.addr())?;
    Some(index * size_of::<usize>())
}
