//! A function that a worker can run, and its name.

use std::borrow::Cow;
use std::fmt;
use std::panic::Location;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Failure;
use super::message::{Message, decode, encode};
use crate::error::{Error, ErrorKind, Result};
use crate::object::Python;

/// A Rust function that runs in a worker, attached to that worker's Python.
///
/// Its argument and its result cross by serde. It captures nothing: keep a worker's state in a
/// `static`, or in Python.
///
/// ```
/// use python_capi::worker::Job;
///
/// static GCD: Job<(u64, u64), u64> =
///     Job::new("gcd", |py, pair| py.import("math")?.call_method("gcd", pair)?.extract());
/// ```
pub struct Job<I, O> {
    id: JobId,
    function: fn(Python<'_>, I) -> Result<O>,
}

/// The place tells apart two jobs that were given one name.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct JobId {
    pub name: Cow<'static, str>,
    place: (Cow<'static, str>, u32, u32),
}

impl<I, O> Job<I, O>
where
    I: Serialize + DeserializeOwned,
    O: Serialize + DeserializeOwned,
{
    /// The name appears in errors. No other job in the list of [`serve`](super::serve) may have it.
    #[track_caller]
    pub const fn new(name: &'static str, function: fn(Python<'_>, I) -> Result<O>) -> Self {
        let place = Location::caller();
        let id = JobId {
            name: Cow::Borrowed(name),
            place: (Cow::Borrowed(place.file()), place.line(), place.column()),
        };
        Self { id, function }
    }
}

impl<I, O> fmt::Debug for Job<I, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Job").field(&self.id.name).finish()
    }
}

/// A [`Job`] of any types, for the list that [`serve`](super::serve) takes.
pub trait AnyJob: Untyped + Sync {}

impl<I, O> AnyJob for Job<I, O> where Self: Untyped {}

#[doc(hidden)]
pub trait Untyped {
    fn id(&self) -> &JobId;

    /// Decodes the argument, calls the function, and encodes its result.
    fn call(&self, py: Python<'_>, argument: Vec<u8>) -> Result<Message>;
}

impl<I, O> Untyped for Job<I, O>
where
    I: Serialize + DeserializeOwned,
    O: Serialize + DeserializeOwned,
{
    fn id(&self) -> &JobId {
        &self.id
    }

    fn call(&self, py: Python<'_>, argument: Vec<u8>) -> Result<Message> {
        let refuse = |what, why| Error::other(self.id.cannot_cross(what, why));
        let input = decode(&argument).map_err(|why| refuse("argument", why))?;
        drop(argument);
        encode(&(self.function)(py, input)?).map_err(|why| refuse("result", why))
    }
}

impl JobId {
    /// `what` is `argument`, `result` or `error`.
    pub fn cannot_cross(&self, what: &str, why: impl fmt::Display) -> Failure {
        let summary = format!("the {what} of {self} cannot cross between processes: {why}");
        Failure::new(ErrorKind::Unsupported, summary)
    }
}

impl fmt::Display for JobId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the job {:?}", self.name)
    }
}
