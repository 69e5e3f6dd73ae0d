//! A module's type stub.

pub(crate) mod description;
pub(crate) mod registry;
