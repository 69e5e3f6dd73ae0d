//! Sharing memory with Python, without copying.

mod element;
mod exporter;
mod lend;
mod request;
mod view;

pub use element::Element;
pub use view::Buffer;
