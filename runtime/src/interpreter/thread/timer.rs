//! The thread that waits, for a deadline or for the GIL, on behalf of an `Interrupt`.
//!
//! It starts when it is needed and ends when it is idle. Nothing joins it.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use super::background;
use super::interrupt::State;
use crate::error::{Error, Result};
use crate::process::PerProcess;

/// How often the thread looks whether it is still needed.
const LONGEST_SLEEP: Duration = Duration::from_secs(1);

static TIMER: PerProcess<Timer> = PerProcess::new();

#[derive(Default)]
struct Timer {
    /// Never held while waiting for the GIL.
    schedule: Mutex<Schedule>,
    changed: Condvar,
}

#[derive(Default)]
struct Schedule {
    deadlines: Vec<(Instant, Weak<State>)>,
    has_thread: bool,
}

/// Has the switch fired after `delay`, unless it is dropped first.
pub(crate) fn schedule(switch: Weak<State>, delay: Duration) -> Result<()> {
    // A time that the clock cannot hold never comes.
    let Some(due) = Instant::now().checked_add(delay) else {
        return Ok(());
    };
    let timer = TIMER.get();
    let mut schedule = timer.lock();
    if !schedule.has_thread {
        background::spawn(Box::new(|| timer.run())).map_err(|error| {
            Error::other(format!("cannot start a thread for interrupts: {error}"))
        })?;
        schedule.has_thread = true;
    }
    schedule.deadlines.push((due, switch));
    timer.changed.notify_one();
    Ok(())
}

impl Timer {
    /// Also forgets the switches that have been dropped.
    fn lock(&self) -> MutexGuard<'_, Schedule> {
        let mut schedule = self.schedule.lock().unwrap_or_else(PoisonError::into_inner);
        schedule.deadlines.retain(|(_, it)| it.strong_count() > 0);
        schedule
    }

    fn run(&self) {
        let mut has_slept = false;
        loop {
            let (mut schedule, now) = (self.lock(), Instant::now());
            if has_slept && schedule.deadlines.is_empty() {
                schedule.has_thread = false;
                return;
            }
            let due = schedule.deadlines.extract_if(.., |(due, _)| *due <= now);
            let due = Vec::from_iter(due.filter_map(|(_, switch)| switch.upgrade()));
            if due.is_empty() {
                let delays = schedule.deadlines.iter().map(|(due, _)| *due - now);
                let delay = delays.fold(LONGEST_SLEEP, Duration::min);
                let woken = self.changed.wait_timeout(schedule, delay);
                has_slept = woken.is_ok_and(|(_, wait)| wait.timed_out());
            } else {
                drop(schedule);
                due.iter().for_each(State::fire);
            }
        }
    }
}
