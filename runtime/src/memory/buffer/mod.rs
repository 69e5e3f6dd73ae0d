//! Sharing memory with Python, without copying.

mod array;
mod element;
mod exporter;
mod lend;
mod request;
mod strided;
mod view;

pub use array::Array;
pub use element::Element;
pub use view::Buffer;
