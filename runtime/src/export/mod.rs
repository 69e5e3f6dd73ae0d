//! What Python calls: functions, classes and modules.

#[cfg(feature = "class")]
pub(crate) mod class;
pub(crate) mod function;
pub(crate) mod heap_type;
pub(crate) mod module;
#[cfg(feature = "class")]
pub(crate) mod stub;

pub use function::{FunctionBuilder, Params};
