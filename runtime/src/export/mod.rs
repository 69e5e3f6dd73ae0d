//! What Python calls.

pub(crate) mod heap_type;
