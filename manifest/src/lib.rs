//! Parses and checks a python-capi manifest (`symbols.toml`).
//!
//! This crate serves `python-capi-macros` and `python-capi-cli`, which pin its exact version.
//! Its Rust API is not stable; the file format is.

mod availability;
mod builds;
mod c_macros;
mod catalog;
mod check;
mod describe;
mod diagnostic;
mod entry;
mod fallback;
mod first_catalog;
mod names;
mod numbers;
mod parse;
mod precautions;
#[cfg(feature = "schema")]
mod schema;
mod source;
mod tables;
mod type_names;
mod types;
mod versions;
mod wrapper;

pub use availability::{Availability, Only};
pub use builds::{Builds, ByBuild, Targets};
pub use c_macros::{C_MACROS, CMacro, c_macro_help};
pub use catalog::Catalog;
pub use diagnostic::{Diagnostic, Span};
pub use entry::{Data, DataKind, Entry, Function, Item, Manifest, Origin, SizeCheck};
pub use fallback::Fallback;
pub use names::{is_c_identifier, is_header_name, nearest, reserved_reason};
pub use numbers::{Constant, Field, Number};
pub use precautions::{Condition, Precautions, Preferred};
#[cfg(feature = "schema")]
pub use schema::schema;
pub use source::Source;
pub use tables::{InTable, Position, Table};
pub use type_names::{Class, TYPE_NAMES, Width};
pub use types::{Parameter, Signature, Type};
pub use versions::{NEWEST_MINOR, OLDEST_MINOR, Versions};
pub use wrapper::{Argument, Expected, Failure, Fixed, Out, Passing, Returns, Safety, Wrapper};
