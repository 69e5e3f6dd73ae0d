//! A Python async iterator, one future for each item.

use std::fmt;
use std::future::poll_fn;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, ready};

use super::link::{Link, Received};
use super::signal::Signal;
use super::{Task, bridge};
use crate::error::Result;
use crate::export::opaque;
use crate::object::{Handle, Object};

/// The items of an `async for`. See [`Object::into_async_iter`].
///
/// ```
/// use python_capi::{Python, Result};
///
/// #[tokio::main(flavor = "current_thread")]
/// async fn main() -> Result<()> {
///     let mut words = Python::attach(|py| {
///         let plugin = py.load_source("plugin", "async def words(): yield 'a'; yield 'b'")?;
///         plugin.call_method("words", ())?.into_async_iter()
///     })?;
///     let mut text = String::new();
///     while let Some(word) = words.next().await.transpose()? {
///         text += &Python::attach(|py| word.bind(py).extract::<String>())?;
///     }
///     assert_eq!(text, "ab");
///     Ok(())
/// }
/// ```
///
/// One asyncio task fetches all the items, each when it is asked for. Dropping this cancels that
/// task, and closes the iterator if it is an async generator.
#[must_use = "dropping an async iterator ends it"]
pub struct AsyncIter {
    task: Task,
    /// Wakes the task to fetch one item.
    request: Arc<Signal>,
    has_asked: bool,
}

#[allow(
    clippy::wrong_self_convention,
    reason = "a bound handle is a `&Object`"
)]
impl<'py> Object<'py> {
    /// Begins an `async for` over this object, on the loop that
    /// [`into_future`](Self::into_future) would choose. See [`AsyncIter`] for an example.
    ///
    /// # Errors
    /// The object has no `__aiter__`, that method fails, or Python is shutting down.
    pub fn into_async_iter(&self) -> Result<AsyncIter> {
        AsyncIter::start(self, None)
    }

    /// As [`into_async_iter`](Self::into_async_iter), on `event_loop`.
    pub fn into_async_iter_on(&self, event_loop: &Object<'py>) -> Result<AsyncIter> {
        AsyncIter::start(self, Some(event_loop))
    }
}

impl AsyncIter {
    fn start<'py>(iterable: &Object<'py>, event_loop: Option<&Object<'py>>) -> Result<Self> {
        let py = iterable.py();
        let (link, request) = (Link::new(), Signal::new());
        let coroutine = bridge::get(py)?.iterate.bind(py).call((
            iterable,
            opaque::wrap(py, Arc::clone(&link))?,
            opaque::wrap(py, Arc::clone(&request))?,
        ))?;
        Ok(Self {
            task: Task::start(link, &coroutine, event_loop)?,
            request,
            has_asked: false,
        })
    }

    /// The next item. After the last one, or an error, it is `None`.
    ///
    /// Dropping the future loses nothing: the item that was asked for goes to the next call.
    pub async fn next(&mut self) -> Option<Result<Handle>> {
        poll_fn(|context| self.poll_next(context)).await
    }

    /// [`next`](Self::next) in the form that a `Stream` needs.
    pub fn poll_next(&mut self, context: &mut Context<'_>) -> Poll<Option<Result<Handle>>> {
        if !self.has_asked {
            self.has_asked = true;
            self.request.wake_by_ref();
        }
        Poll::Ready(match ready!(self.task.receive(context)) {
            Some(Received::Item(item)) => {
                self.has_asked = false;
                Some(Ok(item))
            }
            Some(Received::End(Err(error))) => Some(Err(error)),
            Some(Received::End(Ok(_))) | None => None,
        })
    }

    /// Ends the iteration even if it spins, as [`Task::interrupt`] does.
    pub fn interrupt(&self) {
        self.task.interrupt();
    }
}

impl fmt::Debug for AsyncIter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("AsyncIter").field(&self.task).finish()
    }
}
