//! What Python calls: functions, modules and buffers.

pub(crate) mod buffer;
#[cfg(feature = "class")]
pub(crate) mod class;
pub(crate) mod function;
pub(crate) mod heap_type;
pub(crate) mod module;
#[cfg(feature = "class")]
pub(crate) mod stub;

pub use buffer::{Buffer, Element};
pub use function::{FunctionBuilder, Params};
