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
mod first_catalog;
mod names;
mod numbers;
mod parse;
mod precautions;
mod source;
mod tables;
mod type_names;
mod types;
mod wrapper;

pub use availability::{Availability, Only};
pub use builds::{Builds, ByBuild, Targets};
pub use c_macros::{C_MACROS, CMacro, c_macro_help};
pub use catalog::Catalog;
pub use diagnostic::{Diagnostic, Span};
pub use entry::{Data, DataKind, Entry, Function, Item, Manifest, Origin, SizeCheck};
pub use names::{is_c_identifier, is_header_name, nearest, reserved_reason};
pub use numbers::{Constant, Field, Number};
pub use precautions::{Condition, Precautions, Preferred};
pub use source::Source;
pub use tables::{InTable, Table};
pub use type_names::{Class, TYPE_NAMES, Width};
pub use types::{Parameter, Signature, Type};
pub use wrapper::{Argument, Expected, Failure, Fixed, Out, Passing, Returns, Safety, Wrapper};
