//! Makes the Rust blocks of the manual's page run as doctests.

#[cfg(doctest)]
#[doc = include_str!("../../../../docs/pyo3-programs.md")]
mod manual {}
