//! Offsets into CPython's structs, from the catalog's `[layouts]`.

use crate::capi::CApi;
use crate::capi::catalog::layouts;
use crate::error::{Error, ErrorKind, Result};
use crate::library::{Exports, Library};

/// First minor version, last minor version, free-threaded, value.
type Row = (u8, u8, bool, u32);

/// An offset or size that depends on the build.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    name: &'static str,
    rows: &'static [Row],
}

impl Layout {
    pub const fn new(name: &'static str, rows: &'static [Row]) -> Self {
        Self { name, rows }
    }

    /// The value for the loaded Python, if it has been verified for such a build.
    pub fn get(self) -> Option<usize> {
        let library = Library::current()?;
        self.listed(library).filter(|_| has_usual_header(library))
    }

    /// As [`get`](Self::get), with an error that says `feature` cannot work here.
    pub fn require(self, feature: &str) -> Result<usize> {
        self.get().ok_or_else(|| {
            let python = Library::current().map_or("this Python".to_owned(), Exports::describe);
            let message = format!(
                "{feature} needs the memory layout of {python} (`{}`), which is not known for this build and \
                 target; use a newer python-capi or another Python",
                self.name
            );
            Error::with_kind(ErrorKind::Unsupported, message)
        })
    }

    fn listed(self, library: &Library) -> Option<usize> {
        let minor = library.version().minor();
        let mut rows = self
            .rows
            .iter()
            .filter(|_| cfg!(all(target_pointer_width = "64", target_endian = "little")));
        rows.find(|&&(first, last, free_threaded, _)| {
            (first..=last).contains(&minor) && free_threaded == library.is_free_threaded()
        })
        .map(|&(.., value)| value as usize)
    }
}

/// `Py_TRACE_REFS` lengthens every object's header, which moves every offset.
fn has_usual_header(library: &Library) -> bool {
    measured_type_offset().is_some_and(|offset| Some(offset) == layouts::OB_TYPE.listed(library))
}

/// Where objects keep their type, on any build: `type` is its own type. The header ends one word later.
pub(crate) fn measured_type_offset() -> Option<usize> {
    let words = CApi::symbols().PyType_Type().find()?.cast::<usize>();
    // SAFETY: a type object is far longer than eight words. The search starts past the first
    // word, which other threads may be counting references in, and the load is atomic.
    let word = |index| unsafe { std::sync::atomic::AtomicUsize::from_ptr(words.add(index)) };
    let index = (1..8)
        .find(|&index| word(index).load(std::sync::atomic::Ordering::Relaxed) == words.addr())?;
    Some(index * size_of::<usize>())
}
