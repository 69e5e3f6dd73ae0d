//! The pool, and the three ways to run jobs on it.

use std::collections::VecDeque;
use std::fmt;
use std::iter::Fuse;
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::PoolBuilder;
use super::request::{Request, result_of};
use super::scheduler::Scheduler;
use super::task::Pending;
use crate::error::Result;
use crate::worker::job::{JobId, Untyped};
use crate::worker::{Failure, Job};

/// Worker processes, each with a Python of its own, that run one job at a time.
///
/// Any number of threads may use it, and its clones share the workers. Dropping the last clone lets
/// them exit as Python would, and waits for that for at most the [grace period](PoolBuilder::grace_period).
///
/// ```
/// use python_capi::worker::{self, Job, Pool};
///
/// static FACTORIAL: Job<u32, u64> =
///     Job::new("factorial", |py, n| py.import("math")?.call_method("factorial", (n,))?.extract());
///
/// worker::serve(&[&FACTORIAL]);
/// let pool = Pool::builder().size(2).build()?;
/// assert_eq!(pool.run(&FACTORIAL, 5)?, 120);
/// assert_eq!(pool.map(&FACTORIAL, 1..5).collect::<Result<Vec<_>, _>>()?, [1, 2, 6, 24]);
/// # Ok::<(), python_capi::Error>(())
/// ```
#[derive(Clone)]
pub struct Pool {
    owner: Arc<Owner>,
    timeout: Duration,
}

/// The scheduler's threads share it too, so its own drop would come too late to close it.
struct Owner(Arc<Scheduler>);

impl Drop for Owner {
    fn drop(&mut self) {
        self.0.close();
    }
}

impl Pool {
    /// Options for a new pool.
    pub fn builder() -> PoolBuilder {
        PoolBuilder::default()
    }

    pub(super) fn new(scheduler: Scheduler, timeout: Duration) -> Self {
        let owner = Arc::new(Owner(Arc::new(scheduler)));
        Self { owner, timeout }
    }

    /// How many jobs can run at once.
    pub fn size(&self) -> usize {
        self.owner.0.plan.size
    }

    /// A clone whose calls have another time limit. `Duration::MAX` is none.
    #[must_use]
    pub fn with_timeout(&self, timeout: Duration) -> Self {
        let owner = Arc::clone(&self.owner);
        Self { owner, timeout }
    }

    /// Runs the job on the next free worker, at most once. An attached thread detaches while it waits.
    ///
    /// # Errors
    /// The job's own, `Crashed` or `TimedOut`, or the reason why no worker could start. Each holds a
    /// [`Failure`]. [The manual](crate::manual::workers#errors) lists them.
    pub fn run<I, O>(&self, job: &Job<I, O>, input: I) -> Result<O>
    where
        I: Serialize + DeserializeOwned,
        O: Serialize + DeserializeOwned,
    {
        let request = Request::new(job.id(), input, self.timeout);
        result_of(job.id(), request.and_then(|it| self.owner.0.run(it)))
    }

    /// Runs the job on each input, and gives the results in the same order. An error ends nothing.
    ///
    /// Inputs are taken as results are, with at most twice the pool's size in flight. Dropping the
    /// iterator stops those.
    pub fn map<I, O, Inputs>(
        &self,
        job: &Job<I, O>,
        inputs: Inputs,
    ) -> impl Iterator<Item = Result<O>> + use<I, O, Inputs>
    where
        I: Serialize + DeserializeOwned,
        O: Serialize + DeserializeOwned,
        Inputs: IntoIterator<Item = I>,
    {
        Results {
            in_flight: VecDeque::new(),
            pool: self.clone(),
            job: job.id().clone(),
            inputs: inputs.into_iter().fuse(),
            output: PhantomData,
        }
    }

    /// Queues the job at once, and gives a future of what [`run`](Self::run) returns, for any executor.
    ///
    /// Dropping the future stops the job: if it has begun, its worker is killed and replaced.
    #[cfg(feature = "async")]
    pub fn run_async<I, O>(
        &self,
        job: &Job<I, O>,
        input: I,
    ) -> impl Future<Output = Result<O>> + Send + use<I, O>
    where
        I: Serialize + DeserializeOwned,
        O: Serialize + DeserializeOwned,
    {
        let (pending, job) = (self.submit(job.id(), input), job.id().clone());
        async move { result_of(&job, async { pending?.await }.await) }
    }

    fn submit(
        &self,
        job: &JobId,
        input: impl Serialize + DeserializeOwned,
    ) -> Result<Pending, Failure> {
        (self.owner.0).submit(Request::new(job, input, self.timeout)?)
    }
}

/// The iterator of [`Pool::map`].
struct Results<Inputs, O> {
    // These are dropped first: dropping the pool waits for the jobs that are still wanted.
    in_flight: VecDeque<Result<Pending, Failure>>,
    pool: Pool,
    job: JobId,
    inputs: Fuse<Inputs>,
    output: PhantomData<fn() -> O>,
}

impl<Inputs, O> Iterator for Results<Inputs, O>
where
    Inputs: Iterator<Item: Serialize + DeserializeOwned>,
    O: DeserializeOwned,
{
    type Item = Result<O>;

    fn next(&mut self) -> Option<Result<O>> {
        let room = 2 * self.pool.size() - self.in_flight.len();
        let more = self.inputs.by_ref().take(room);
        (self.in_flight).extend(more.map(|input| self.pool.submit(&self.job, input)));
        let outcome = self.in_flight.pop_front()?.and_then(Pending::wait);
        Some(result_of(&self.job, outcome))
    }
}

impl fmt::Debug for Pool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Pool").field("size", &self.size())).finish_non_exhaustive()
    }
}
