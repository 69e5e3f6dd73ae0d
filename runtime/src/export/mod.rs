//! What Python calls: functions, modules and buffers.

#[cfg(feature = "arrow")]
mod arrow;
pub(crate) mod buffer;
mod capsule;
#[cfg(feature = "class")]
pub(crate) mod class;
pub(crate) mod function;
pub(crate) mod heap_type;
pub(crate) mod module;
#[cfg(feature = "class")]
pub(crate) mod stub;

pub use buffer::{Array, Buffer, Element};
pub use function::{FunctionBuilder, Params};
