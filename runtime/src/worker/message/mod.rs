//! What a host and a worker send each other: a header of fixed size, and a body in MessagePack.

mod contents;
mod encoding;
mod survey;

use std::io::{self, ErrorKind, Read, Write};

pub use contents::{Failed, Start};
pub use encoding::{decode, encode};

/// What a greeting starts with, before the identity of the executable.
pub const VERSION: &str = concat!("python-capi ", env!("CARGO_PKG_VERSION"), " ");

/// Messages that are no argument or result may be this long, whatever the pool's limit is.
pub const LEAST_LIMIT: usize = 1 << 20;

/// MessagePack gives each length in 32 bits, and its encoder cuts a longer one in silence.
pub const GREATEST_LIMIT: usize = u32::MAX as usize;

/// The number of the greeting. No text or run of zeros starts with these bytes.
pub const FIRST_NUMBER: u32 = 0xfe70_c1a9;

const HEADER_SIZE: usize = 16;

/// What a message is. The codes below these are requests for the job at that index.
pub mod code {
    pub const GREETING: u32 = u32::MAX;
    pub const START: u32 = u32::MAX - 1;
    pub const VALUE: u32 = u32::MAX - 2;
    pub const FAILED: u32 = u32::MAX - 3;
    pub const EXIT: u32 = u32::MAX - 4;
}

/// A body, after room for its header, so that one write sends both.
#[derive(Clone)]
pub struct Message(Vec<u8>);

impl Message {
    pub fn new(body: &[u8]) -> Self {
        Self([&[0; HEADER_SIZE], body].concat())
    }

    /// The error is the reason to refuse it.
    pub fn check_size(&self, limit: usize) -> Result<(), String> {
        let size = self.0.len() - HEADER_SIZE;
        let remedy = match limit {
            _ if size <= limit => return Ok(()),
            GREATEST_LIMIT => "send it in parts",
            _ => "raise `PoolBuilder::message_limit`",
        };
        Err(format!(
            "it takes {size} bytes, and the limit is {limit}; {remedy}"
        ))
    }

    /// Each request has the next `number`, and its answer repeats that. So neither stray bytes nor
    /// a second answer can pass for the answer to a later request.
    pub fn send(&mut self, channel: &mut impl Write, number: u32, code: u32) -> io::Result<()> {
        let size = (self.0.len() - HEADER_SIZE) as u64;
        let header = u128::from(number) | u128::from(code) << 32 | u128::from(size) << 64;
        self.0[..HEADER_SIZE].copy_from_slice(&header.to_le_bytes());
        channel.write_all(&self.0)
    }
}

/// The code and the body of message `number`. Anything else is `InvalidData`.
pub fn receive(channel: &mut impl Read, number: u32, limit: usize) -> io::Result<(u32, Vec<u8>)> {
    let mut header = [0; HEADER_SIZE];
    // The number is checked first, since the rest of a header may never follow stray bytes.
    let mut filled = 0;
    while filled < HEADER_SIZE {
        match channel.read(&mut header[filled..]) {
            Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
            Ok(count) => filled += count,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
        if !number.to_le_bytes().starts_with(&header[..filled.min(4)]) {
            return Err(malformed("bytes that are no message"));
        }
    }
    let header = u128::from_le_bytes(header);
    let (code, size) = ((header >> 32) as u32, (header >> 64) as u64);
    if size > limit.max(LEAST_LIMIT) as u64 {
        let fault = format!("a message of {size} bytes, which is over the limit");
        return Err(malformed(&fault));
    }
    let mut body = Vec::new();
    body.try_reserve_exact(size as usize)?;
    match channel.take(size).read_to_end(&mut body)? as u64 == size {
        true => Ok((code, body)),
        false => Err(ErrorKind::UnexpectedEof.into()),
    }
}

/// `what` says what arrived.
pub fn malformed(what: &str) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, what)
}
