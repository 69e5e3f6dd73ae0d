//! One worker, as its host sees it.

use std::fmt::Display;
use std::io;
use std::thread;
use std::time::Duration;

use super::builder::Plan;
use super::crash_log::CrashLog;
use super::deadline::Deadline;
use super::os::{self, Channel, Process};
use super::request::{Outcome, Request};
use super::watch::{Stop, Watch, Watched, is_closed, stopped};
use crate::error::ErrorKind;
use crate::worker::Failure;
use crate::worker::job::JobId;
use crate::worker::message::{self, FIRST_NUMBER, Failed, Message, Start, code, malformed};

/// How long a worker whose channel has closed has to end by itself, so that its status is its own.
const TIME_TO_END: Duration = Duration::from_secs(1);
const EXIT_INTERVAL: Duration = Duration::from_millis(1);

/// Dropping it kills the process.
pub struct Worker {
    process: Process,
    channel: Channel,
    crash_log: Option<CrashLog>,
    jobs: Vec<JobId>,
    /// That of the last request.
    number: u32,
    pub jobs_run: u64,
}

/// A worker ended or must be killed.
pub struct Lost {
    pub failure: Failure,
    /// It certainly had not read the whole request.
    pub is_unread: bool,
}

impl Worker {
    /// Gives a worker that has started Python and run the set-up job.
    pub fn start(plan: &Plan, stop: Stop<'_>) -> Result<Self, Failure> {
        let deadline = Deadline::after(plan.start_timeout);
        let inherited = os::inheritable_descriptors();
        let (process, channel) = plan
            .program
            .spawn(plan.settings.memory_limit)
            .map_err(cannot_start)?;
        let mut worker = Self {
            process,
            channel,
            crash_log: CrashLog::create(),
            jobs: Vec::new(),
            number: FIRST_NUMBER,
            jobs_run: 0,
        };
        let prepared = worker.prepare(plan, inherited, deadline, stop);
        prepared.map(|()| worker).map_err(|failure| {
            let remedy = match failure.kind {
                ErrorKind::TimedOut => "; `PoolBuilder::start_timeout` sets that limit",
                _ => "",
            };
            Failure {
                kind: match failure.kind {
                    ErrorKind::NotFound => ErrorKind::NotFound,
                    _ => ErrorKind::Start,
                },
                summary: cannot_start(failure.summary).summary + remedy,
                ..failure
            }
        })
    }

    fn prepare(
        &mut self,
        plan: &Plan,
        inherited: Vec<i32>,
        deadline: Deadline,
        stop: Stop<'_>,
    ) -> Result<(), Failure> {
        let greeting = message::receive(&mut self.watched(deadline, stop), FIRST_NUMBER, 0);
        let when = "before it called `worker::serve`, which must come first in its `main` or test";
        let (_, greeting) = greeting.map_err(|error| self.explain(&error, when, deadline))?;
        plan.program.check_greeting(&greeting).map_err(other)?;

        let settings = Start {
            inherited,
            crash_log: self.crash_log.as_ref().and_then(CrashLog::path),
            ..plan.settings.clone()
        };
        let mut settings = message::encode(&settings).map_err(other)?;
        let when = "while it started Python";
        let answer = self.exchange(code::START, &mut settings, 0, deadline, stop);
        let jobs = answer.map_err(|(error, _)| self.explain(&error, when, deadline))??;
        self.jobs = message::decode(&jobs).map_err(other)?;
        self.crash_log.iter_mut().for_each(CrashLog::unlink);

        if let Some(mut setup) = plan.setup.clone() {
            let outcome = self.run_until(plan, &mut setup, deadline, stop);
            outcome
                .map_err(|lost| lost.failure)?
                .map_err(|failure| Failure {
                    summary: format!("its set-up, {}, failed: {failure}", setup.job),
                    ..failure
                })?;
        }
        self.jobs_run = 0;
        Ok(())
    }

    /// After an `Ok` the worker can run another job, even if this one failed.
    pub fn run(
        &mut self,
        plan: &Plan,
        request: &mut Request,
        stop: Stop<'_>,
    ) -> Result<Outcome, Lost> {
        self.run_until(plan, request, Deadline::after(request.timeout), stop)
    }

    fn run_until(
        &mut self,
        plan: &Plan,
        request: &mut Request,
        deadline: Deadline,
        stop: Stop<'_>,
    ) -> Result<Outcome, Lost> {
        let (job, limit) = (&request.job, plan.settings.message_limit);
        // A helper is built apart from its host, so its jobs are known only by name.
        let is_it = |it: &JobId| it == job || plan.program.is_helper() && it.name == job.name;
        let Some(index) = self.jobs.iter().position(is_it) else {
            let summary =
                format!("{job} is not in the list that `worker::serve` was given; add it");
            return Ok(Err(Failure::new(ErrorKind::Unsupported, summary)));
        };
        if let Err(why) = request.argument.check_size(limit) {
            return Ok(Err(job.cannot_cross("argument", why)));
        }
        if stop() {
            return Ok(Err(stopped()));
        }
        self.jobs_run += 1;
        let answer = self.exchange(index as u32, &mut request.argument, limit, deadline, stop);
        answer.map_err(|(error, is_unread)| Lost {
            failure: self.explain(&error, &format!("during {job}"), deadline),
            is_unread,
        })
    }

    /// Sends a request and waits for its answer. An error comes with [`Lost::is_unread`].
    fn exchange(
        &mut self,
        code: u32,
        request: &mut Message,
        limit: usize,
        deadline: Deadline,
        stop: Stop<'_>,
    ) -> Result<Outcome, (io::Error, bool)> {
        self.number = self.number.wrapping_add(1);
        let (number, channel) = (self.number, &mut self.watched(deadline, stop));
        if let Err(error) = request.send(channel, number, code) {
            let is_unread = is_closed(&error);
            return Err((error, is_unread));
        }
        let answer = message::receive(channel, number, limit).and_then(|answer| match answer {
            (code::VALUE, body) => Ok(Ok(body)),
            (code::FAILED, body) => match message::decode(&body) {
                Ok(Failed(failure)) => Ok(Err(failure)),
                Err(_) => Err(malformed("an error that cannot be read")),
            },
            _ => Err(malformed("a message that is no answer")),
        });
        answer.map_err(|error| {
            // Linux resets a socket only if its other end was closed with bytes left to read.
            let is_reset = error.kind() == io::ErrorKind::ConnectionReset;
            (error, is_reset && cfg!(target_os = "linux"))
        })
    }

    /// What a fault of the channel means for the caller. `when` says what the worker was doing.
    fn explain(&mut self, error: &io::Error, when: &str, deadline: Deadline) -> Failure {
        let killed =
            |kind, why: String| Failure::new(kind, format!("the worker was killed {when}, {why}"));
        match error.kind() {
            _ if is_closed(error) => {}
            io::ErrorKind::TimedOut => {
                return killed(
                    ErrorKind::TimedOut,
                    format!("at its time limit of {:?}", deadline.limit),
                );
            }
            io::ErrorKind::InvalidData => {
                return killed(ErrorKind::Crashed, format!("since it sent {error}"));
            }
            _ if error.get_ref().is_some_and(|it| it.is::<Failure>()) => return stopped(),
            _ => {
                return killed(
                    ErrorKind::Crashed,
                    format!("since its channel failed: {error}"),
                );
            }
        }
        if !self.wait_for_end(Deadline::after(TIME_TO_END)) {
            return killed(ErrorKind::Crashed, "since it closed its channel".to_owned());
        }
        // There is none if other code in the host waits for all children, or ignores them.
        let status = self.process.kill();
        let how = status.map_or("an unknown status".to_owned(), |it| it.to_string());
        let stack = self.crash_log.as_mut().and_then(CrashLog::read);
        let place = stack
            .as_ref()
            .map_or(String::new(), |it| CrashLog::place(&it.0));
        Failure {
            status,
            traceback: stack,
            ..Failure::new(
                ErrorKind::Crashed,
                format!("the worker ended with {how} {when}{place}"),
            )
        }
    }

    /// Lets the workers exit as Python would, and kills those that are left at the deadline.
    pub fn retire(mut workers: Vec<Self>, deadline: Deadline) {
        for worker in &mut workers {
            let number = worker.number.wrapping_add(1);
            _ = Message::new(&[]).send(
                &mut worker.watched(deadline, &|| false),
                number,
                code::EXIT,
            );
        }
        for mut worker in workers {
            if !worker.wait_for_end(deadline) {
                log::warn!(
                    "killing a worker that has not exited in {:?}",
                    deadline.limit
                );
            }
        }
    }

    fn wait_for_end(&mut self, deadline: Deadline) -> bool {
        while !self.process.has_ended() {
            if deadline.has_passed() {
                return false;
            }
            thread::sleep(EXIT_INTERVAL);
        }
        true
    }

    fn watched<'a>(&'a mut self, deadline: Deadline, stop: Stop<'a>) -> Watched<'a> {
        let (channel, process) = (&mut self.channel, &mut self.process);
        let watch = Watch {
            process,
            deadline,
            stop,
        };
        Watched { channel, watch }
    }
}

pub fn cannot_start(why: impl Display) -> Failure {
    Failure::new(ErrorKind::Start, format!("a worker could not start: {why}"))
}

fn other(why: String) -> Failure {
    Failure::new(ErrorKind::Other, why)
}
