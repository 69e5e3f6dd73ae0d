//! Reading a frame's variables by index, without touching the frame.
//!
//! Look a variable's index up once with [`slot_index`], and read it with [`Locals::get`] ever after.
//! A [`Hook`] gets such a view of every frame that is about to run.
//!
//! ```
//! use python_capi::frame::{self, Locals};
//!
//! # python_capi::Python::attach(|py| {
//! py.run("def countdown(n):\n    while n:\n        yield n\n        n -= 1")?;
//! let generator = py.eval("countdown(3)")?;
//! let locals = Locals::of(&generator.getattr("gi_frame")?)?;
//! let n = frame::slot_index(locals.code(), "n")?.unwrap();
//! assert_eq!(locals.get(n)?.value().unwrap().extract::<i64>()?, 3);
//! # Ok(()) }).unwrap();
//! ```

mod callbacks;
mod chain;
mod dict;
mod evaluator;
mod fallback;
mod hook;
mod locals;
pub(crate) mod offsets;
mod reader;
mod slot_names;
mod threads;

pub use dict::locals_to_dict;
pub use hook::Hook;
pub use locals::{Locals, Slot};
pub use slot_names::{slot_index, slot_names};
