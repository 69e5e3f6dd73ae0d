//! Shares a pool's workers among its calls, in the order in which those arrive.
//!
//! A call that finds a free slot talks to the worker on its own thread, which saves two switches of
//! thread. Any other becomes a task, and threads that last while the queue does run those.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError, Weak};
use std::thread;
use std::time::Duration;

use super::builder::Plan;
use super::deadline::Deadline;
use super::request::{Outcome, Request};
use super::task::{Pending, Task, refuse_fork};
use super::watch::{CHECK_INTERVAL, Stop, stopped};
use super::worker::{Lost, Worker, cannot_start};
use super::{detached, lock};
use crate::process::generation;
use crate::worker::Failure;

/// After so many starts in a row have failed, only one is tried in each [`START_PAUSE`].
const START_ATTEMPTS: u32 = 3;
const START_PAUSE: Duration = Duration::from_secs(1);

/// The right to run one job: an idle worker, or room for a new one.
type Slot = Option<Worker>;

pub struct Scheduler {
    pub plan: Plan,
    state: Mutex<State>,
    slot_returned: Condvar,
    /// The end of the grace period, once the pool is dropped.
    closing: OnceLock<Deadline>,
    generation: usize,
}

#[derive(Default)]
struct State {
    idle: Vec<Worker>,
    /// How many slots are taken. While the queue has a task, this is not zero for long.
    busy: usize,
    /// How many of those are starting a worker.
    starting: usize,
    /// How many of those wait for another's worker, since none can start.
    waiting: usize,
    queue: VecDeque<Weak<Task>>,
    failed_starts: u32,
    pause: Option<(Deadline, Failure)>,
}

impl State {
    /// Why no worker may be started now. If one may, the next pause begins.
    fn refuse_start(&mut self) -> Option<Failure> {
        let (end, failure) = self.pause.as_mut()?;
        if !end.has_passed() {
            return Some(failure.clone());
        }
        *end = Deadline::after(START_PAUSE);
        None
    }

    fn note_start(&mut self, failure: Option<&Failure>) {
        match failure {
            None => (self.failed_starts, self.pause) = (0, None),
            Some(_) if self.failed_starts + 1 < START_ATTEMPTS => self.failed_starts += 1,
            Some(failure) => self.pause = Some((Deadline::after(START_PAUSE), failure.clone())),
        }
    }

    /// Whether a caller whose own slot has no worker may hope for another's. One that has failed to
    /// start its own counts on no other start, or two could take turns at failing for ever.
    fn has_worker_elsewhere(&self, has_tried: bool) -> bool {
        let hopeless = self.waiting + if has_tried { self.starting } else { 0 };
        !self.idle.is_empty() || self.busy > hopeless + 1
    }

    fn take_slot(&mut self, size: usize) -> Option<Slot> {
        // Those that wait came earlier, so idle workers are theirs first.
        let slot = (self.idle.len() > self.waiting)
            .then(|| self.idle.pop())
            .flatten();
        if slot.is_none() && self.busy + self.idle.len() >= size {
            return None;
        }
        self.busy += 1;
        Some(slot)
    }
}

impl Scheduler {
    /// Starts all the workers side by side. The first that fails stops the others.
    pub fn start(plan: Plan) -> Result<Self, Failure> {
        let (state, failure) = (Mutex::<State>::default(), OnceLock::new());
        let has_failed = || failure.get().is_some();
        let start = || match Worker::start(&plan, &has_failed) {
            Ok(worker) => lock(&state).idle.push(worker),
            Err(error) => _ = failure.set(error),
        };
        thread::scope(|scope| {
            for _ in (0..plan.size).take_while(|_| !has_failed()) {
                if let Err(error) = new_thread().spawn_scoped(scope, start) {
                    _ = failure.set(cannot_start(error));
                }
            }
        });
        failure.into_inner().map_or(Ok(()), Err)?;
        Ok(Self {
            plan,
            state,
            slot_returned: Condvar::new(),
            closing: OnceLock::new(),
            generation: generation(),
        })
    }

    pub fn run(self: &Arc<Self>, request: Request) -> Outcome {
        refuse_fork(self.generation)?;
        let mut state = lock(&self.state);
        let is_first = state.queue.is_empty();
        let slot = is_first.then(|| state.take_slot(self.plan.size)).flatten();
        drop(state);
        match slot {
            None => self.submit(request)?.wait(),
            Some(slot) => detached(|| {
                let outcome = self.execute(slot, request, &|| false);
                self.dispatch();
                outcome
            }),
        }
    }

    pub fn submit(self: &Arc<Self>, request: Request) -> Result<Pending, Failure> {
        refuse_fork(self.generation)?;
        let pending = Pending::new(request);
        let task = Arc::downgrade(&pending.task);
        lock(&self.state).queue.push_back(task);
        self.dispatch();
        Ok(pending)
    }

    /// The first task that is still wanted, if there is a slot for it.
    fn next_task(&self) -> Option<(Arc<Task>, Slot)> {
        loop {
            // It is dropped after the lock, since its waker may go with it.
            let task;
            let mut state = lock(&self.state);
            task = state.queue.front()?.upgrade();
            let slot = match task {
                Some(_) => state.take_slot(self.plan.size)?,
                None => None,
            };
            state.queue.pop_front();
            if let Some(task) = task {
                return Some((task, slot));
            }
        }
    }

    /// Starts a thread for each task that can have a slot.
    fn dispatch(self: &Arc<Self>) {
        while let Some((task, slot)) = self.next_task() {
            let (scheduler, first) = (Arc::clone(self), (Arc::clone(&task), slot));
            if let Err(error) = new_thread().spawn(move || scheduler.run_tasks(first)) {
                self.return_slot(None);
                task.finish(Err(cannot_start(error)));
            }
        }
    }

    fn run_tasks(self: &Arc<Self>, first: (Arc<Task>, Slot)) {
        let mut next = Some(first);
        while let Some((task, slot)) = next {
            match task.take_request() {
                Some(request) => task.finish(self.execute(slot, request, &|| task.is_dropped())),
                None => self.return_slot(slot),
            }
            drop(task);
            next = self.next_task();
            self.dispatch();
        }
    }

    /// Runs the request, and returns the slot.
    fn execute(
        self: &Arc<Self>,
        mut slot: Slot,
        mut request: Request,
        is_dropped: Stop<'_>,
    ) -> Outcome {
        let stop = || is_dropped() || self.is_closed();
        let outcome = loop {
            let filled = slot.take().map(|worker| Ok((worker, false)));
            let (mut worker, is_new) = match filled.unwrap_or_else(|| self.find_worker(&stop)) {
                Ok(found) => found,
                Err(failure) => break Err(failure),
            };
            match worker.run(&self.plan, &mut request, &stop) {
                Ok(outcome) => {
                    slot = Some(worker);
                    break outcome;
                }
                // The worker ended while it was idle, so the job has not run.
                Err(Lost {
                    is_unread: true,
                    failure,
                }) if !is_new => {
                    log::warn!("replacing a worker that never read its job: {failure}");
                }
                Err(lost) => break Err(lost.failure),
            }
        };
        self.return_slot(slot);
        outcome
    }

    /// A worker for an empty slot, and whether it is new. While none can start, this waits for one
    /// that another job gives back, and fails only if there is none.
    fn find_worker(self: &Arc<Self>, stop: Stop<'_>) -> Result<(Worker, bool), Failure> {
        let (mut state, mut has_tried) = (lock(&self.state), false);
        loop {
            if let Some(worker) = state.idle.pop() {
                drop(state);
                // The slot that it came from is free now.
                self.dispatch();
                return Ok((worker, false));
            }
            let failure = match state.refuse_start() {
                Some(failure) => failure,
                None => {
                    has_tried = true;
                    state.starting += 1;
                    drop(state);
                    let started = Worker::start(&self.plan, &|| self.is_closed());
                    state = lock(&self.state);
                    state.starting -= 1;
                    state.note_start(started.as_ref().err());
                    match started {
                        Ok(worker) => return Ok((worker, true)),
                        Err(failure) => failure,
                    }
                }
            };
            if stop() || !state.has_worker_elsewhere(has_tried) {
                return Err(failure);
            }
            state.waiting += 1;
            let waited = (self.slot_returned)
                .wait_timeout_while(state, CHECK_INTERVAL, |it| it.idle.is_empty());
            state = waited.unwrap_or_else(PoisonError::into_inner).0;
            state.waiting -= 1;
        }
    }

    /// A worker that is to run no more jobs exits first, so that the pool never exceeds its size.
    fn return_slot(&self, mut slot: Slot) {
        let mut state = lock(&self.state);
        let closing = self.closing.get().copied();
        if let Some(worker) =
            slot.take_if(|it| closing.is_some() || it.jobs_run >= self.plan.max_jobs)
        {
            drop(state);
            let deadline =
                closing.unwrap_or_else(|| Deadline::after(self.plan.settings.grace_period));
            Worker::retire(vec![worker], deadline);
            state = lock(&self.state);
        }
        state.idle.extend(slot);
        state.busy -= 1;
        if self.closing.get().is_some() || state.waiting > 0 {
            self.slot_returned.notify_all();
        }
    }

    fn is_closed(&self) -> bool {
        self.closing.get().is_some_and(|end| end.has_passed())
    }

    /// Fails the tasks that have not begun, and returns when every worker has ended.
    pub fn close(self: &Arc<Self>) {
        if refuse_fork(self.generation).is_err() {
            // The workers are the parent's, so they must not be killed.
            return std::mem::forget(Arc::clone(self));
        }
        detached(|| {
            let deadline = Deadline::after(self.plan.settings.grace_period);
            let mut state = lock(&self.state);
            _ = self.closing.set(deadline);
            let idle = std::mem::take(&mut state.idle);
            let queue = std::mem::take(&mut state.queue);
            drop(state);
            for task in queue.iter().filter_map(Weak::upgrade) {
                task.finish(Err(stopped()));
            }
            Worker::retire(idle, deadline);
            let waited = (self.slot_returned).wait_while(lock(&self.state), |state| state.busy > 0);
            drop(waited.unwrap_or_else(PoisonError::into_inner));
        });
    }
}

fn new_thread() -> thread::Builder {
    thread::Builder::new().name("python-capi-pool".to_owned())
}
