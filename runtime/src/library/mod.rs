//! The process's one libpython: finding it, opening it, and saying why that failed.
//!
//! `search` names the places to look, `installation` reads one from its files, `query` asks an
//! executable when files are not enough, `open` loads a library, and `finder` drives them.
//! Where there is no library, `static_python` may open the executable instead.
//! Nothing here needs Python to run, so failures are a plain [`LoadError`].

mod binary;
mod candidate;
mod choice;
mod error;
mod exports;
pub(crate) mod files;
mod finder;
mod host;
pub(crate) mod importer;
mod installation;
pub(crate) mod interposer;
mod loaded;
mod open;
mod origin;
pub(crate) mod os;
pub(crate) mod process_lock;
pub(crate) mod query;
mod rejection;
mod search;
pub(crate) mod static_python;
mod time_limit;
mod version;

pub use candidate::Candidate;
pub(crate) use error::LoadError;
pub(crate) use exports::cast;
pub use exports::{Address, Exports, from_address};
pub use finder::Finder;
pub use loaded::Library;
pub(crate) use loaded::Wrapper;
pub use origin::Origin;
pub use version::Version;
#[cfg(feature = "environment")]
pub(crate) use {choice::Wanted, finder::base, search::path::first as first_on_path};
