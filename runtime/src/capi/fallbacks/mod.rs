//! What the catalog's `fallback = "runtime::…"` names: each function of the C API that some Python
//! lacks, made of what that Python has.
//!
//! Each has the name and the type of its wrapper, which has checked the arguments.
//! `tests/catalog/fallbacks.rs` compares every one with the real function.
//!
//! All are `#[inline]`, so that only a crate that calls one generates its code.
#![allow(
    non_snake_case,
    missing_docs,
    reason = "each is named and described by its entry"
)]

mod builtin;
mod calls;
mod classes;
mod containers;
mod exceptions;
mod frames;
mod integers;
mod iteration;
mod memory;
mod modules;
mod objects;
mod system;
mod text;

pub use calls::*;
pub use classes::*;
pub use containers::*;
pub use exceptions::*;
pub use frames::*;
pub use integers::*;
pub use iteration::*;
pub use memory::*;
pub use modules::*;
pub use objects::*;
pub use system::*;
pub use text::*;
