//! C APIs that modules publish in capsules.

use std::sync::Arc;

use crate::{ByBuild, Origin, Span};

/// `[tables.NAME]`: an array or a struct of pointers, or the C API of a Cython module.
#[derive(Clone, Debug)]
pub struct Table {
    /// The table's name.
    pub name: String,
    /// Where the name is written.
    pub span: Span,
    /// Whose table it is.
    pub origin: Origin,
    /// Where to find the capsule, in order: a module, a dot and an attribute.
    pub capsules: Vec<String>,
    /// In place of `capsules`: the modules whose `__pyx_capi__` it is, in order.
    pub cython: Vec<String>,
    /// The headers that describe it, in the order to include them.
    pub headers: Vec<String>,
    /// The struct that it is, where the header has several.
    pub structure: Option<String>,
    /// The index of the function that gives its ABI number, and the numbers accepted.
    pub abi: Option<(u16, Vec<u32>)>,
    /// The index of the function that gives the number which grows as entries are added.
    pub version: Option<u16>,
    /// Plain text that describes it.
    pub doc: Option<String>,
}

/// Where in a table an entry is.
#[derive(Clone, Debug)]
pub struct InTable {
    /// The table.
    pub table: Arc<Table>,
    /// How its pointer is found.
    pub position: Position,
    /// The first version of the table that has it.
    pub since: Option<u32>,
    /// The first version that no longer does.
    pub until: Option<u32>,
}

/// How an entry's pointer is found in its table.
#[derive(Clone, Debug)]
pub enum Position {
    /// By counting from 0.
    Index(ByBuild<u16>),
    /// By the entry's `symbols`, in a Cython module.
    Name {
        /// The C declarations, of which the capsule's name must be one.
        declared: Vec<String>,
    },
}

impl InTable {
    /// Whether this version of the table has the entry.
    pub fn has_version(&self, version: u32) -> bool {
        self.since.is_none_or(|since| version >= since)
            && self.until.is_none_or(|until| version < until)
    }
}
