//! The expanded catalog, and what its wrappers stand on.
//!
//! This folder, `object` and `error` need one another, and are one layer.

#[macro_use]
pub(crate) mod catalog;

pub(crate) mod binder;
#[cfg_attr(not(feature = "catalog"), allow(dead_code))]
mod c_macros;
#[cfg_attr(not(feature = "catalog"), allow(dead_code))]
mod datetime;
pub mod fallbacks;
pub(crate) mod field;
mod lookup;
pub(crate) mod offsets;
pub(crate) mod plain;
pub(crate) mod table;
pub(crate) mod wrapper;

pub use catalog::{CApi, CApiSymbols};
pub use field::Field;
