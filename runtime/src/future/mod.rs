//! Awaiting Python from Rust and Rust from Python, on any executor.
//!
//! ```
//! use python_capi::{Python, Result};
//!
//! #[tokio::main(flavor = "current_thread")]
//! async fn main() -> Result<()> {
//!     let task = Python::attach(|py| {
//!         let plugin = py.load_source("plugin", "async def double(x): return 2 * await x")?;
//!         let from_rust = py.awaitable(async { Ok(21) })?;
//!         plugin.call_method("double", (from_rust,))?.into_future()
//!     })?;
//!     let answer = task.await?;
//!     assert_eq!(Python::attach(|py| answer.bind(py).extract::<i32>())?, 42);
//!     Ok(())
//! }
//! ```
//!
//! Start from [`Object::into_future`](crate::Object::into_future),
//! [`Object::into_async_iter`](crate::Object::into_async_iter) and
//! [`Python::awaitable`](crate::Python::awaitable).

mod async_iter;
pub(crate) mod awaitable;
mod bridge;
mod effects;
mod link;
mod relay;
mod signal;
mod task;
mod threads;

pub use async_iter::AsyncIter;
pub use task::Task;
