//! A channel whose reads and writes give up when the worker ends, or its time or its caller is gone.

use std::io::{self, Read, Write};
use std::time::Duration;

use super::deadline::Deadline;
use super::os::{Channel, Process};
use crate::error::ErrorKind;
use crate::worker::Failure;

/// How often a wait looks at [`Stop`], and at the process, whose children may keep the channel open.
pub const CHECK_INTERVAL: Duration = Duration::from_millis(10);

/// Says whether the caller has given up.
pub type Stop<'a> = &'a dyn Fn() -> bool;

pub struct Watch<'a> {
    pub process: &'a mut Process,
    pub deadline: Deadline,
    pub stop: Stop<'a>,
}

impl Watch<'_> {
    /// How many milliseconds to wait before asking again, or why to wait no more.
    ///
    /// A channel tries once more after an error, so that what arrived before it is not lost.
    pub fn next_wait(&mut self) -> io::Result<u16> {
        match self.deadline.left() {
            _ if self.process.has_ended() => Err(io::ErrorKind::UnexpectedEof.into()),
            _ if (self.stop)() => Err(io::Error::other(stopped())),
            Duration::ZERO => Err(io::ErrorKind::TimedOut.into()),
            left => Ok(left.min(CHECK_INTERVAL).as_micros().div_ceil(1000) as u16),
        }
    }
}

pub struct Watched<'a> {
    pub channel: &'a mut Channel,
    pub watch: Watch<'a>,
}

impl Read for Watched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.channel.read(buffer, &mut self.watch)
    }
}

impl Write for Watched<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.channel.write(bytes, &mut self.watch)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Whether the worker has ended, or closed its end.
pub fn is_closed(error: &io::Error) -> bool {
    use io::ErrorKind::{BrokenPipe, ConnectionReset, UnexpectedEof};
    matches!(error.kind(), BrokenPipe | ConnectionReset | UnexpectedEof)
}

/// Of the callers that give up, only those whose pool was dropped are left to see this.
pub fn stopped() -> Failure {
    Failure::new(
        ErrorKind::Other,
        "the pool was dropped before the job ended",
    )
}
