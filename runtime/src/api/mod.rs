//! The object API: calls, conversions, operators, typed objects and running code.

pub(crate) mod call;
mod code;
pub(crate) mod convert;
pub(crate) mod embedded;
pub(crate) mod exact_dict;
mod exception;
#[cfg(feature = "embedding")]
mod find;
mod iter;
pub(crate) mod name_cache;
mod operators;
pub(crate) mod packages;
mod protocol;
pub mod types;

pub use call::{Args, Keywords};
pub use convert::{Complex, Extract, FromPython, IntoPython, TypeHint};
pub use iter::Iter;
