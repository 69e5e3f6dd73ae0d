//! Compiled Python functions as Rust function values, and the reverse.
//!
//! A [`NativeFn`] is the address of a function compiled by numba, Cython or a C compiler, with the
//! Python object that owns it and a signature that was checked against a Rust `fn` type. Any thread
//! can call it, as fast as a function pointer. A [`Callable`] takes plain Python functions too.
//!
//! ```
//! use python_capi::{Python, native::NativeFn};
//!
//! let half: NativeFn<fn(f64) -> f64> = Python::attach(|py| {
//!     py.run("from ctypes import CFUNCTYPE, c_double")?;
//!     py.eval("CFUNCTYPE(c_double, c_double)(lambda x: x / 2)")?.extract()
//! })?;
//! assert_eq!(half.call((3.0,)), 1.5);
//! # Ok::<(), python_capi::Error>(())
//! ```

mod callable;
mod declaration;
mod export;
mod function;
mod prototype;
mod raising;
mod signature;
mod source;
mod value;
mod workqueue;

pub use callable::Callable;
pub use function::NativeFn;
pub use signature::{PointerFree, Signature};

#[doc(inline)]
pub use crate::api::Complex;
