//! One model of whatever Python calls: a closure, a `#[function]` or a member of a class.
//!
//! Each has a [`Description`](description::Description). By it, [`binding`] matches a call to the
//! parameters, [`text`] writes the signature, and stubs declare the types.

pub(crate) mod arguments;
pub(crate) mod binding;
pub(crate) mod builtin;
pub(crate) mod conversion;
pub(crate) mod description;
#[cfg(feature = "class")]
pub(crate) mod record;
pub(crate) mod text;
