//! What Python calls: one model of a callable, then functions, classes, modules and stubs.
//!
//! An object can own a Rust value in four ways, which differ in what Python needs of the object:
//!
//! | Way | The object |
//! |---|---|
//! | [`heap_type`] | Has slots of our choosing. With none and any value, it is an `opaque` |
//! | `class::level` | Counts borrows, and may be subclassed, traversed and weakly referred to |
//! | [`callable::builtin`] | Is a module, as a function's `__self__` must be |
//! | `memory::capsule` | Is a capsule, which C code reads |

pub(crate) mod callable;
#[cfg(feature = "class")]
pub(crate) mod class;
pub(crate) mod function;
pub(crate) mod heap_type;
pub(crate) mod module;
#[cfg(any(feature = "async", feature = "class", feature = "patch"))]
pub(crate) mod opaque;
pub(crate) mod pinned;
#[cfg(feature = "class")]
pub(crate) mod stub;
#[cfg(any(feature = "class", feature = "derive"))]
pub(crate) mod traverse;

pub use function::{FunctionBuilder, Params};
