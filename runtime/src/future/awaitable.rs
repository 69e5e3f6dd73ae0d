//! A Rust future as a Python coroutine.

use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};

use super::signal::Signal;
use super::{bridge, opaque};
use crate::api::IntoPython;
use crate::error::{Error, Result};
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
    /// may wake it, and does not wait for the GIL to do so. Cancelling the coroutine drops the future.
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
}

impl Awaited {
    fn future(&self, _attached: Python<'_>) -> MutexGuard<'_, Option<Boxed>> {
        self.future.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `None` if the future is pending. One that is ready, or panics, is dropped.
    pub fn poll<'py>(&self, py: Python<'py>) -> Result<Option<Object<'py>>> {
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

    pub fn drop_future(&self, py: Python<'_>) {
        let future = self.future(py).take();
        drop(future);
    }
}
