//! The process's one libpython: finding it, opening it, and saying why that failed.
//!
//! `host` finds a Python that is already in the process, which is all that an extension needs.
//!
//! The rest is the feature `embedding`. `search` names the places to look, `installation` reads one
//! from its files, `query` asks an executable when files are not enough, `open` loads a library, and
//! `finder` drives them. Where there is no library, `static_python` may open the executable instead.
//!
//! Nothing here needs Python to run, so failures are a plain [`LoadError`].
#![cfg_attr(
    not(feature = "embedding"),
    allow(
        dead_code,
        unused_imports,
        reason = "the first group of modules serves the search too"
    )
)]

mod error;
mod exports;
pub(crate) mod files;
pub(crate) mod host;
pub(crate) mod importer;
mod loaded;
mod names;
mod origin;
pub(crate) mod os;
mod probe;
pub(crate) mod process_lock;
mod time_limit;
mod version;

#[cfg(feature = "embedding")]
mod binary;
#[cfg(feature = "embedding")]
mod candidate;
#[cfg(feature = "embedding")]
mod choice;
#[cfg(feature = "embedding")]
mod finder;
#[cfg(feature = "embedding")]
mod installation;
#[cfg(feature = "embedding")]
pub(crate) mod interposer;
#[cfg(feature = "embedding")]
mod open;
#[cfg(feature = "embedding")]
pub(crate) mod query;
#[cfg(feature = "embedding")]
mod rejection;
#[cfg(feature = "embedding")]
mod search;
#[cfg(feature = "embedding")]
pub(crate) mod static_python;

pub(crate) use error::LoadError;
pub(crate) use exports::cast;
pub use exports::{Address, Exports, from_address};
pub use loaded::Library;
pub(crate) use loaded::Wrapper;
pub use origin::Origin;
pub use version::Version;
#[cfg(feature = "embedding")]
pub use {candidate::Candidate, finder::Finder};
#[cfg(feature = "environment")]
pub(crate) use {choice::Wanted, finder::base, search::path::first as first_on_path};
