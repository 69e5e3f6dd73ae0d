//! Values of the whole process, which the child of a fork must never find locked or half set.

mod cell;
mod fork;

pub use cell::OnceCell;
pub(crate) use fork::{PerProcess, generation};
