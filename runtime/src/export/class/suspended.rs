//! A call of an `async fn`, as the future that the macros write for it sees it.
//!
//! That future lives inside a coroutine, so only attached threads poll it or drop it.

use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;

use super::borrow::Claim;
use super::borrowed::{Borrowed, Checked};
use super::call::Call;
use super::lock::{self, Section};
use super::peer::PeerLock;
use super::reply::Reply;
use crate::error::Result;
use crate::export::callable::arguments::Arguments;
use crate::export::callable::description::Description;
use crate::object::{Handle, Object, Python};

/// What is left of a [`Call`] once its arguments are converted.
pub struct Suspended {
    description: &'static Description,
    /// As in a [`Call`].
    pub receiver: Handle,
}

impl Suspended {
    /// Keeps what `finish` needs.
    pub fn new(call: Call<'_, '_>) -> Self {
        Self {
            description: call.description,
            receiver: call.receiver.clone().unbind(),
        }
    }

    /// The function's name, with that of its class.
    pub fn full_name(&self) -> &'static str {
        &self.description.full_name
    }

    /// Converts the function's result with `convert`.
    pub fn finish(
        &self,
        convert: impl for<'py> FnOnce(Call<'_, 'py>) -> Result<Reply<'py>>,
    ) -> Result<Handle> {
        Python::attach(|py| {
            let call = Call {
                description: self.description,
                receiver: self.receiver.bind(py),
                arguments: Arguments::default(),
            };
            convert(call)?.into_object(py).map(Object::unbind)
        })
    }
}

/// Borrows the value of `instance` across `await`.
///
/// # Safety
/// The instance outlives the claim.
pub unsafe fn hold<'a, B>(instance: &'a Handle, claim: &'a Claim) -> Result<B>
where
    B: for<'py> Borrowed<'a, 'py>,
{
    // SAFETY: the instance outlives the claim.
    Python::attach(|py| unsafe { Checked::require(instance.bind(py))?.borrow_in_turn(claim) })
}

/// Handles of the instances that [`in_turns`] locks, on a build where threads take turns.
pub fn to_lock<const N: usize>(instances: [Option<&Object<'_>>; N]) -> [Option<Handle>; N] {
    instances.map(|it| it.filter(|_| lock::is_needed()).cloned().map(Handle::new))
}

/// Polls `future` inside a lock on `instances`, as a method that is not `async` runs.
pub async fn in_turns<const N: usize>(
    instances: [Option<Handle>; N],
    future: impl Future<Output = Result<Handle>>,
) -> Result<Handle> {
    let mut future = pin!(future);
    poll_fn(|context| {
        if instances.iter().all(Option::is_none) {
            return future.as_mut().poll(context);
        }
        let polled = Python::attach(|py| {
            let objects = instances
                .each_ref()
                .map(|it| it.as_ref().map(|it| it.bind(py)));
            let mut section = Section::uninit();
            // SAFETY: they are instances, and any section that the future begins ends within its poll.
            let _lock = unsafe { PeerLock::new(&mut section, objects) };
            Ok(future.as_mut().poll(context))
        });
        polled.unwrap_or_else(|error| Poll::Ready(Err(error)))
    })
    .await
}
