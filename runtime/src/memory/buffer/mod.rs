//! Sharing memory with Python, without copying.

mod array;
mod contiguous;
mod element;
mod exporter;
mod lend;
mod request;
mod strided;
mod view;

pub use array::Array;
pub use contiguous::Buffer;
pub use element::Element;
