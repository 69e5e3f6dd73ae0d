//! The two threads of this feature: the relay, and the one that runs our own event loop.
//!
//! Each starts when it is first needed, and again in the child of a fork. Both are like daemon
//! threads: nothing joins them, and finalisation stops them where they are.

use std::io;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, Ordering::SeqCst};
use std::sync::mpsc;

use super::bridge;
use super::relay::Relay;
use crate::error::{Error, Result};
use crate::interpreter::{OnceCell, fork};
use crate::object::{Handle, Object, Python};

/// What Python gives its own threads on macOS, and twice what its recursion limits assume on Linux.
const STACK_SIZE: usize = 16 << 20;

/// Null, or a leaked box. A parent's is leaked in the child too: closing its event loop there would
/// change the `epoll` set that the two processes share.
static THREADS: AtomicPtr<Threads> = AtomicPtr::new(null_mut());

#[derive(Default)]
pub(super) struct Threads {
    generation: usize,
    pub relay: OnceCell<Relay>,
    /// An `OwnLoop` of `own_loop.py`.
    pub own_loop: OnceCell<Handle>,
}

/// The threads of this process, started or not. This takes no lock.
pub(super) fn current() -> &'static Threads {
    let generation = fork::generation();
    loop {
        let seen = THREADS.load(SeqCst);
        // SAFETY: the pointer is null or a leaked box.
        if let Some(threads) = unsafe { seen.as_ref() }.filter(|it| it.generation == generation) {
            return threads;
        }
        let new = Box::leak(Box::new(Threads {
            generation,
            ..Threads::default()
        }));
        _ = THREADS.compare_exchange(seen, new, SeqCst, SeqCst);
    }
}

/// The event loop for callers that have none.
pub(super) fn own_loop(py: Python<'_>) -> Result<Object<'_>> {
    let own_loop = current().own_loop.get_or_try_init(py, || {
        start(py, |py| {
            // Made on its own thread: on the main one, a loop of Windows takes over signals.
            let own_loop = bridge::get(py)?.own_loop_class.bind(py).call(())?.unbind();
            let run = own_loop.bind(py).getattr("run")?.unbind();
            Ok((own_loop, move |py: Python<'_>| {
                run.bind(py).call(()).map(drop)
            }))
        })
    })?;
    own_loop.bind(py).getattr("loop")
}

/// Starts a thread that attaches and calls `prepare`, which gives a value for the caller and the
/// rest of the thread's work. Waits for that value.
pub(super) fn start<T, Work>(
    py: Python<'_>,
    prepare: impl FnOnce(Python<'_>) -> Result<(T, Work)> + Send + 'static,
) -> Result<T>
where
    T: Send + 'static,
    Work: FnOnce(Python<'_>) -> Result<()>,
{
    let (sender, receiver) = mpsc::channel();
    let body = move || {
        let outcome = Python::attach(|py| {
            let (value, work) = prepare(py)?;
            _ = sender.send(Ok(value));
            if let Err(error) = work(py) {
                log::error!("a thread that serves asyncio has stopped: {error:?}");
            }
            Ok(())
        });
        _ = outcome.map_err(|error| sender.send(Err(error)));
    };
    let failed = |why| Error::other(format!("cannot start a thread for asyncio: {why}"));
    spawn(Box::new(body)).map_err(|error| failed(error.to_string()))?;
    (py.detach(move || receiver.recv())).map_err(|_| failed("it panicked".to_owned()))?
}

type Body = Box<dyn FnOnce() + Send>;

/// Not `std::thread`, whose threads take a lock as they start and end. The child of a fork may have
/// inherited that lock held.
#[cfg(unix)]
fn spawn(body: Body) -> io::Result<()> {
    use std::ffi::c_void;
    use std::mem::MaybeUninit;
    use std::panic::{AssertUnwindSafe, catch_unwind};

    extern "C" fn run(body: *mut c_void) -> *mut c_void {
        // SAFETY: this is the box that was given up below, for this one call.
        let body = unsafe { Box::from_raw(body.cast::<Body>()) };
        _ = catch_unwind(AssertUnwindSafe(body));
        null_mut()
    }
    let check = |status| match status {
        0 => Ok(()),
        _ => Err(io::Error::from_raw_os_error(status)),
    };
    let (mut attributes, mut thread) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    let attributes = attributes.as_mut_ptr();
    // SAFETY: the attributes are used only while they are initialised. The box goes to the new
    // thread, and is taken back if there is none.
    unsafe {
        check(libc::pthread_attr_init(attributes))?;
        libc::pthread_attr_setstacksize(attributes, STACK_SIZE);
        libc::pthread_attr_setdetachstate(attributes, libc::PTHREAD_CREATE_DETACHED);
        let body = Box::into_raw(Box::new(body));
        let status = libc::pthread_create(thread.as_mut_ptr(), attributes, run, body.cast());
        libc::pthread_attr_destroy(attributes);
        check(status).inspect_err(|_| drop(Box::from_raw(body)))
    }
}

#[cfg(not(unix))]
fn spawn(body: Body) -> io::Result<()> {
    let thread = std::thread::Builder::new().stack_size(STACK_SIZE);
    thread.spawn(body).map(drop)
}
