//! The options `mapping` and `sequence`.

use std::ffi::{c_int, c_ulong};

use super::level::Level;
use crate::error::Result;
use crate::ffi;
use crate::object::{Object, Python};

/// A kind of collection, named as its class in `collections.abc` is.
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Collection {
    Mapping,
    Sequence,
}

impl Collection {
    pub(super) fn abstract_class(self, py: Python<'_>) -> Result<Object<'_>> {
        py.import("collections.abc")?.getattr(match self {
            Self::Mapping => "Mapping",
            Self::Sequence => "Sequence",
        })
    }

    /// The flag that `match` tests. Registering sets it only on a class that can be changed.
    pub(super) fn flag(self, py: Python<'_>) -> c_ulong {
        match self {
            _ if py.library().version() < (3, 10) => 0,
            Self::Mapping => ffi::Py_TPFLAGS_MAPPING,
            Self::Sequence => ffi::Py_TPFLAGS_SEQUENCE,
        }
    }

    /// Whether a class has no use for the slot. C code takes one that can be indexed for a sequence.
    pub(super) fn lacks(self, slot: c_int) -> bool {
        self == Self::Mapping && [ffi::Py_sq_item, ffi::Py_sq_ass_item].contains(&slot)
    }

    /// What the abstract class would give a subclass. A mapping's `__hash__` and `__reversed__` are `None`.
    fn mixins(self) -> &'static [&'static str] {
        match self {
            Self::Mapping => &[
                "get",
                "keys",
                "items",
                "values",
                "__contains__",
                "__eq__",
                "__hash__",
                "__reversed__",
            ],
            Self::Sequence => &["index", "count", "__contains__", "__iter__", "__reversed__"],
        }
    }
}

impl Level {
    /// The names of the members that this level takes from its abstract class.
    pub(super) fn mixins(&'static self) -> impl Iterator<Item = &'static str> {
        let all = self.options.collection.map_or(&[][..], Collection::mixins);
        all.iter().copied().filter(|name| !self.has_member(name))
    }
}
