//! What Rust and Python share, in both directions: buffers, capsules and Arrow.

#[cfg(feature = "arrow")]
mod arrow;
mod buffer;
mod capsule;

pub use buffer::{Array, Buffer, Element};
