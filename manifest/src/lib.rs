//! Parses and checks a python-capi manifest (`symbols.toml`).
//!
//! This crate serves `python-capi-macros` and `python-capi-cli`, which pin its exact version.
//! Its Rust API is not stable; the file format is.

mod availability;
mod c_macros;
mod catalog;
mod check;
mod describe;
mod diagnostic;
mod entry;
mod layout;
mod names;
mod parse;
mod precautions;
mod prefixes;
mod source;
mod type_names;
mod types;
mod wrapper;

pub use availability::{Availability, Only};
pub use c_macros::{C_MACROS, c_macro_help};
pub use catalog::Catalog;
pub use diagnostic::{Diagnostic, Span};
pub use entry::{Data, DataKind, Entry, Function, Item, Manifest, Origin, SizeCheck};
pub use layout::{Builds, Layout};
pub use names::{is_c_identifier, nearest, reserved_reason};
pub use precautions::{Condition, Precautions, Preferred};
pub use source::Source;
pub use type_names::{Class, TYPE_NAMES, Width};
pub use types::{Parameter, Signature, Type};
pub use wrapper::{Argument, Expected, Failure, Out, Passing, Returns, Safety, Wrapper};
