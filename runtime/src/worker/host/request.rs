//! One call of a job, with its types erased.

use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};
use crate::worker::Failure;
use crate::worker::job::JobId;
use crate::worker::message::{Message, decode, encode};

/// A job's encoded result.
pub type Outcome = Result<Vec<u8>, Failure>;

#[derive(Clone)]
pub struct Request {
    pub job: JobId,
    pub argument: Message,
    pub timeout: Duration,
}

impl Request {
    pub fn new(
        job: &JobId,
        input: impl Serialize + DeserializeOwned,
        timeout: Duration,
    ) -> Result<Self, Failure> {
        Ok(Self {
            job: job.clone(),
            argument: encode(&input).map_err(|why| job.cannot_cross("argument", why))?,
            timeout,
        })
    }
}

/// What the caller of `job` gets.
pub fn result_of<O: DeserializeOwned>(job: &JobId, outcome: Outcome) -> Result<O> {
    let decoded = |body: Vec<u8>| decode(&body).map_err(|why| job.cannot_cross("result", why));
    outcome.and_then(decoded).map_err(Error::other)
}
