//! Offsets into CPython's structs, and other numbers that a manifest gives by build.

use crate::capi::CApi;
use crate::capi::catalog::layouts;
use crate::error::{Error, ErrorKind, Result};
use crate::library::{Exports, Library};

/// First minor version, last minor version, free-threaded, value.
type Row = (u8, u8, bool, u32);

/// An offset or size that depends on the build.
#[derive(Clone, Copy)]
pub struct Layout {
    pub(crate) name: &'static str,
    /// Empty on a target that the entry is not for.
    rows: &'static [Row],
    /// Whether the length of an object's header may be part of the number.
    after_header: bool,
}

impl Layout {
    /// For generated code.
    pub const fn new(name: &'static str, rows: &'static [Row], after_header: bool) -> Self {
        Self {
            name,
            rows,
            after_header,
        }
    }

    /// The value for the loaded Python, if it has been verified for such a build.
    pub fn get(self) -> Option<usize> {
        let library = Library::current()?;
        self.listed(library)
            .filter(|_| !self.after_header || has_usual_header(library))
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
        let row = self.rows.iter().find(|&&(first, last, free_threaded, _)| {
            (first..=last).contains(&minor) && free_threaded == library.is_free_threaded()
        });
        row.map(|&(.., value)| value as usize)
    }
}

/// `Py_TRACE_REFS` lengthens every object's header, which moves every offset.
fn has_usual_header(library: &Library) -> bool {
    measured_type_offset().is_some_and(|offset| match layouts::OB_TYPE.listed(library) {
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
    let word = |index| unsafe { std::sync::atomic::AtomicUsize::from_ptr(words.add(index)) };
    let index = (1..8)
        .find(|&index| word(index).load(std::sync::atomic::Ordering::Relaxed) == words.addr())?;
    Some(index * size_of::<usize>())
}
