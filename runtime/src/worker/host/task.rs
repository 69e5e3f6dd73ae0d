//! A request that another thread runs, and the handle with which its caller waits.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::task::Waker;

use super::request::{Outcome, Request};
use super::{detached, lock};
use crate::error::ErrorKind;
use crate::process::generation;
use crate::worker::Failure;

#[derive(Default)]
pub struct Task {
    state: Mutex<State>,
    finished: Condvar,
    is_dropped: AtomicBool,
}

#[derive(Default)]
struct State {
    request: Option<Request>,
    outcome: Option<Outcome>,
    waker: Option<Waker>,
}

/// Dropping it stops the job, or withdraws it from the queue.
pub struct Pending {
    pub task: Arc<Task>,
    generation: usize,
}

impl Task {
    pub fn take_request(&self) -> Option<Request> {
        lock(&self.state).request.take()
    }

    pub fn is_dropped(&self) -> bool {
        self.is_dropped.load(Relaxed)
    }

    pub fn finish(&self, outcome: Outcome) {
        let mut state = lock(&self.state);
        state.outcome = Some(outcome);
        let waker = state.waker.take();
        drop(state);
        self.finished.notify_one();
        if let Some(waker) = waker {
            waker.wake();
        }
    }
}

impl Pending {
    pub fn new(request: Request) -> Self {
        let (task, generation) = (Arc::<Task>::default(), generation());
        lock(&task.state).request = Some(request);
        Self { task, generation }
    }

    pub fn wait(self) -> Outcome {
        refuse_fork(self.generation)?;
        detached(|| {
            let mut state = lock(&self.task.state);
            loop {
                if let Some(outcome) = state.outcome.take() {
                    return outcome;
                }
                state = (self.task.finished.wait(state)).unwrap_or_else(PoisonError::into_inner);
            }
        })
    }
}

#[cfg(feature = "async")]
impl Future for Pending {
    type Output = Outcome;

    fn poll(
        self: std::pin::Pin<&mut Self>,
        context: &mut std::task::Context<'_>,
    ) -> std::task::Poll<Outcome> {
        refuse_fork(self.generation)?;
        // A waker runs the executor's code, so it is neither cloned nor dropped under the lock.
        let mut waker = Some(context.waker().clone());
        let mut state = lock(&self.task.state);
        std::mem::swap(&mut state.waker, &mut waker);
        (state.outcome.take()).map_or(std::task::Poll::Pending, std::task::Poll::Ready)
    }
}

impl Drop for Pending {
    fn drop(&mut self) {
        self.task.is_dropped.store(true, Relaxed);
    }
}

/// The child of a fork shares its parent's channels, and lacks its threads.
pub fn refuse_fork(made_in: usize) -> Result<(), Failure> {
    let summary = "this pool belongs to the parent of a fork; build another in the child";
    match made_in == generation() {
        true => Ok(()),
        false => Err(Failure::new(ErrorKind::Unsupported, summary)),
    }
}
