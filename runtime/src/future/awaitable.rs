//! A Rust future as a Python coroutine.

use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};

use super::bridge;
use super::effects::{self, Starter};
use super::relay::Key;
use super::signal::Signal;
use crate::api::IntoPython;
use crate::error::{Error, Result};
use crate::export::opaque;
use crate::object::{Object, Python};

impl<'py> Python<'py> {
    /// Makes a coroutine of `future`, for `await`, `asyncio.run`, `create_task` and the like.
    ///
    /// ```
    /// # python_capi::Python::attach(|py| {
    /// let seven = py.awaitable(async { Ok(7) })?;
    /// assert!(py.import("asyncio")?.call_method("run", (seven,))?.eq(7)?);
    /// # Ok(()) }).unwrap();
    /// ```
    ///
    /// The event loop that awaits it polls the future, attached, so a poll must be short. Any thread
    /// may wake it, and does not wait for the GIL to do so. Cancelling the coroutine drops the future;
    /// if that is awaiting the one [`Task`](super::Task) that it started, the task is cancelled first.
    /// An error is raised, and so is a panic, as `RuntimeError`.
    ///
    /// Python's collector cannot see the handles that the future holds.
    pub fn awaitable<T>(
        self,
        future: impl Future<Output = Result<T>> + Send + 'static,
    ) -> Result<Object<'py>>
    where
        T: for<'any> IntoPython<'any>,
    {
        named(self, "awaitable", future)
    }
}

/// `name` is the coroutine's `__qualname__`, which tasks and warnings show.
pub fn named<'py, T: for<'any> IntoPython<'any>>(
    py: Python<'py>,
    name: &str,
    future: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<Object<'py>> {
    fn erased<'py>(py: Python<'py>, name: &str, future: Boxed) -> Result<Object<'py>> {
        let awaited = Awaited {
            future: Mutex::new(Some(future)),
            signal: Signal::new(),
            starter: Starter::default(),
        };
        let class = bridge::get(py)?.coroutine_class.bind(py);
        class.call((opaque::wrap(py, awaited)?, name))
    }
    erased(py, name, Box::pin(future))
}

/// A future whose output is converted as soon as it is ready, and so need not be `Send`.
trait Converting: Send {
    fn poll_into<'py>(
        self: Pin<&mut Self>,
        py: Python<'py>,
        waker: &Waker,
    ) -> Poll<Result<Object<'py>>>;
}

impl<T: for<'py> IntoPython<'py>, F: Future<Output = Result<T>> + Send> Converting for F {
    fn poll_into<'py>(
        self: Pin<&mut Self>,
        py: Python<'py>,
        waker: &Waker,
    ) -> Poll<Result<Object<'py>>> {
        (self.poll(&mut Context::from_waker(waker))).map(|output| output?.into_python(py))
    }
}

type Boxed = Pin<Box<dyn Converting>>;

/// What a `RustCoroutine` of `bridge.py` holds.
pub(super) struct Awaited {
    /// Empty during a poll, and after the last one. Locked only by attached threads that run no
    /// Python meanwhile, so a fork never finds it held.
    future: Mutex<Option<Boxed>>,
    pub signal: Arc<Signal>,
    starter: Starter,
}

/// The output if there is one; whether the future has to do with tasks; and the task that it
/// awaits, if that is the only one that it has started.
type Polled<'py> = (Option<(Object<'py>,)>, bool, Option<Key>);

impl Awaited {
    fn future(&self, _attached: Python<'_>) -> MutexGuard<'_, Option<Boxed>> {
        self.future.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn poll<'py>(&self, py: Python<'py>) -> Result<Polled<'py>> {
        let (output, effects) = effects::record(py, Some(&self.starter), || self.advance(py))?;
        let started = Arc::strong_count(&self.starter) - 1;
        let only = (effects.awaited).filter(|key| started == 1 && !effects.notified.contains(key));
        let has_tasks = started > 0 || effects.awaits_python;
        Ok((output.map(|output| (output,)), has_tasks, only))
    }

    /// `None` if the future is pending. One that is ready, or panics, is dropped.
    fn advance<'py>(&self, py: Python<'py>) -> Result<Option<Object<'py>>> {
        let future = self.future(py).take();
        let mut future = future.ok_or_else(|| Error::value_error("coroutine already executing"))?;
        self.signal.reset();
        let waker = Waker::from(Arc::clone(&self.signal));
        match future.as_mut().poll_into(py, &waker) {
            Poll::Ready(output) => output.map(Some),
            Poll::Pending => {
                *self.future(py) = Some(future);
                Ok(None)
            }
        }
    }

    /// Gives the keys of what the future's destructor has notified.
    pub fn drop_future(&self, py: Python<'_>) -> Result<Vec<Key>> {
        let future = self.future(py).take();
        let ((), effects) = effects::record(py, None, || {
            drop(future);
            Ok(())
        })?;
        Ok(effects.notified)
    }
}
