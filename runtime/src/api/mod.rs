//! The object API: calls, conversions, operators and running code.

pub(crate) mod call;
mod code;
pub(crate) mod convert;
pub(crate) mod embedded;
mod find;
pub(crate) mod name_cache;
pub(crate) mod packages;
mod protocol;

pub use call::{Args, Keywords};
pub use convert::{Complex, FromPython, IntoPython, TypeHint};
pub use protocol::Iter;
