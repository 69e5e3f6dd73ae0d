//! Jobs that run in other processes, so that a crash or a hang costs one job and Python uses every core.
//!
//! ```
//! use std::time::Duration;
//! use python_capi::worker::{self, Job, Pool};
//! use python_capi::{ErrorKind, Result};
//!
//! static EVALUATE: Job<String, i64> = Job::new("evaluate", |py, code| py.eval(&code)?.extract());
//!
//! fn main() -> Result<()> {
//!     worker::serve(&[&EVALUATE]); // In a worker process this never returns.
//!     let pool = Pool::builder().size(2).timeout(Duration::from_secs(30)).build()?;
//!     let crash = pool.run(&EVALUATE, "__import__('os')._exit(1)".to_owned());
//!     assert_eq!(crash.unwrap_err().kind(), ErrorKind::Crashed);
//!     assert_eq!(pool.run(&EVALUATE, "6 * 7".to_owned())?, 42);
//!     Ok(())
//! }
//! ```
//!
//! A worker has all the rights of its host: this is no sandbox. [The manual](crate::manual::workers)
//! has the options and the errors.

// `host/` runs in the program that has the pool, `server/` in a worker, and `message/` is what they
// say to each other. A worker's life:
//
// 1. The host runs the program again, with a variable that makes `serve` take over.
// 2. The worker greets with the identity of its executable, and the host compares that.
// 3. The host sends the settings. The worker starts Python, and answers with the list of its jobs.
// 4. The host sends one job at a time, the set-up job first, and waits for each answer.
// 5. The host asks it to exit, or kills it. Either way it then kills what the worker started.

#[cfg(feature = "arrow")]
mod batch;
mod host;
mod identity;
mod job;
mod message;
mod server;

pub use crate::error::failure::Failure;
#[cfg(feature = "arrow")]
pub use batch::Batch;
pub use host::{Pool, PoolBuilder};
pub use job::{AnyJob, Job};

/// It is set in a worker, until Python has started. Its value says where the channel is.
const VARIABLE: &str = "PYTHON_CAPI_WORKER";

/// In a worker process, runs these jobs for the host and never returns. Elsewhere it returns at once.
///
/// Call it first in `main`, and in each test that builds a pool: whatever comes before it runs
/// again in every worker.
pub fn serve(jobs: &[&dyn AnyJob]) {
    match std::env::var_os(VARIABLE) {
        Some(address) => server::run(&address, jobs),
        None => host::note_serve(),
    }
}
