//! Replacing and restoring the attributes of types, special methods of C types included.
//!
//! ```
//! use python_capi::{Python, patch::Patch};
//!
//! Python::attach(|py| {
//!     py.run("from collections import deque")?;
//!     let patch = Patch::builder(&py.eval("deque")?, "__len__")
//!         .replace_with(|py, original, args, keywords| {
//!             Ok(original.call(py, args, keywords)?.extract::<usize>()? + 100)
//!         })?;
//!     assert_eq!(py.eval("len(deque('ab'))")?.extract::<usize>()?, 102);
//!     patch.revert(py)?;
//!     assert_eq!(py.eval("len(deque('ab'))")?.extract::<usize>()?, 2);
//!     Ok(())
//! })?;
//! # Ok::<(), python_capi::Error>(())
//! ```
//!
//! Operators, methods and subclasses all see a patch. `docs/patching.md` lists what is refused,
//! and the limits.

// Python finds `x.__len__()` in the type's dict, but `len(x)` in a *slot*: a C function pointer in
// the type. In a Python class the slot holds a *dispatcher*, CPython's function that looks the name
// up in the dict. A patch makes any type work that way.
//
// To apply a patch:
// 1. `builder` checks it against `rules`, and wraps the replacement into an entry for the dict
//    (`closure`, `adapters`, `method`).
// 2. `registry` takes its lock, and asks `plan` what the name's `slots` must hold in the type and
//    its `descendants`: a dispatcher or, where C code calls a base's slot, a `forwarder`.
// 3. It pushes the entry on the attribute's `stack`, stores it in the dict, and writes the slots
//    (`tables`), saving their old values. `original` calls what lies beneath, by way of `direct`.
//
// To revert one, `revert` has `registry` take it out of its stack. If it was on top, the dict gets
// the entry beneath, and a new plan restores each slot that no other patch needs.
//
// Each group of modules uses only the groups before it.
mod class;
mod special_methods;

mod method;
mod slots;
mod tables;

mod descendants;
mod forwarder;

mod claims;
mod direct;
mod plan;
mod rules;

mod stack;

mod original;
mod registry;

mod adapters;
mod closure;
mod revert;

mod builder;

pub use builder::PatchBuilder;
pub use original::Original;
pub use revert::Patch;
