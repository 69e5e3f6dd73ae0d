//! Loads this feature's Python code, and gives it the Rust functions that it calls.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use super::awaitable::Awaited;
use super::link::Link;
use super::signal::Signal;
use super::{effects, relay, threads};
use crate::api::{IntoPython, embedded};
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::export::opaque::{unwrap, wrap};
use crate::interpreter::exit::{self, gate};
use crate::object::{Handle, Object, Python};
use crate::process::OnceCell;

static BRIDGE: OnceCell<Bridge> = OnceCell::new();
static IS_LOADING: AtomicBool = AtomicBool::new(false);

/// The members of `bridge.py` and `own_loop.py` that Rust calls.
pub(super) struct Bridge {
    pub submit: Handle,
    pub iterate: Handle,
    pub notify: Handle,
    pub notify_here: Handle,
    pub check_loops: Handle,
    pub coroutine_class: Handle,
    pub own_loop_class: Handle,
    begin_exit: Handle,
    end_exit: Handle,
}

pub(super) fn get(py: Python<'_>) -> Result<&'static Bridge> {
    BRIDGE.get_or_try_init(py, || {
        // Only a thread that a fork left behind can have set this, and it may hold import locks.
        if IS_LOADING.swap(true, SeqCst) {
            return Err(Error::unsupported(
                "this process was forked while another thread was importing asyncio for \
                 python-capi; use `into_future` or `awaitable` once before any fork",
            ));
        }
        let bridge = load(py);
        IS_LOADING.store(false, SeqCst);
        bridge
    })
}

/// Everything is imported here, so that no later call can be caught importing by a fork.
fn load(py: Python<'_>) -> Result<Bridge> {
    let rust = [("rust", functions(py)?)];
    let bridge = embedded::run(py, "bridge", include_str!("bridge.py"), &rust)?;
    let wait_limit = exit::wait_limit().map(|limit| limit.as_secs_f64());
    let shared = |name| bridge.get_item(name).map(|value| (name, value));
    let shared = [
        shared("watch_child")?,
        shared("cancelled_jobs")?,
        shared("job_names")?,
        ("wait_limit", wait_limit.into_python(py)?),
    ];
    let own_loop = embedded::run(py, "loop", include_str!("own_loop.py"), &shared)?;
    gate::on_close(py, begin_exit, end_exit);
    let member = |name| bridge.get_item(name).map(Object::unbind);
    Ok(Bridge {
        submit: member("submit")?,
        iterate: member("iterate")?,
        notify: member("notify")?,
        notify_here: member("notify_here")?,
        check_loops: member("check_loops")?,
        coroutine_class: member("RustCoroutine")?,
        own_loop_class: own_loop.get_item("OwnLoop")?.unbind(),
        begin_exit: member("begin_exit")?,
        end_exit: member("end_exit")?,
    })
}

/// Ends the tasks of our own loop, whose `finally` blocks may still need any thread to attach.
fn begin_exit(py: Python<'_>) -> Result<()> {
    if let (Some(bridge), Some(own_loop)) = (BRIDGE.get(), threads::current().own_loop.get()) {
        bridge.begin_exit.bind(py).call(())?;
        own_loop.bind(py).call_method("end_tasks", ())?;
    }
    Ok(())
}

/// Completes every pending [`Task`](super::Task) with an error, and stops both threads.
fn end_exit(py: Python<'_>) -> Result<()> {
    relay::stop(py);
    let own_loop = threads::current().own_loop.get().map(|it| it.bind(py));
    if let Some(bridge) = BRIDGE.get() {
        let event_loop = own_loop.map(|it| it.getattr("loop")).transpose()?;
        bridge.end_exit.bind(py).call((event_loop,))?;
    }
    if let Some(own_loop) = own_loop {
        own_loop.call_method("stop", (threads::STOP_LIMIT.as_secs_f64(),))?;
    }
    Ok(())
}

/// Runs `put`, and resumes at once the coroutines of the running loop that it wakes.
fn deliver(link: &Object<'_>, put: impl FnOnce(&Link) -> bool) -> Result<bool> {
    let put = || Ok(put(unwrap::<Arc<Link>>(link)?));
    Ok(effects::record(link.py(), None, put)?.0)
}

/// The object `rust` of `bridge.py`, whose class `Rust` says what each function does.
fn functions(py: Python<'_>) -> Result<Object<'_>> {
    let rust = py.empty_module("python_capi")?;
    macro_rules! add {
        ($(fn $name:ident($py:pat $(, $argument:ident)*) $body:block)*) => {$(
            py.function(stringify!($name)).add_to(
                &rust,
                |$py, ($($argument,)*): ($(add!(@object $argument),)*)| $body,
            )?;
        )*};
        (@object $argument:ident) => { Object<'_> };
    }
    add! {
        fn own_loop(py) { threads::own_loop(py) }
        fn keep_checking(py) { relay::keep_checking(py) }
        // Detaching stops a daemon thread, which must not go on to print the error.
        fn refuse_at_exit(py) { if gate::is_closed() { py.detach(|| Err(gate::finalized())) } else { Ok(()) } }

        fn step(py, links, method, arguments) {
            let links: Vec<Object<'_>> = links.extract()?;
            let links = links.iter().map(unwrap).collect::<Result<Vec<_>>>()?;
            Link::run_step(py, &links, || CApi::PyObject_Call(py, &method, &arguments, None))
        }
        fn has_ended(_, link) { Ok(unwrap::<Arc<Link>>(&link)?.has_ended()) }
        fn was_cancelled(_, link) { Ok(unwrap::<Arc<Link>>(&link)?.was_cancelled()) }
        fn take_cancellation(_, link) { Ok(unwrap::<Arc<Link>>(&link)?.take_cancellation()) }
        fn succeed(_, link, value) { deliver(&link, |link| link.end(Ok(value.unbind()))) }
        fn fail(py, link, exception) {
            let error = Error::from_value(exception);
            error.prepare_to_leave(py);
            deliver(&link, |link| link.end(Err(error)))
        }
        fn abandon(_, link) { Ok(unwrap::<Arc<Link>>(&link)?.end(Err(gate::finalized()))) }
        fn put_item(_, link, request, item) {
            unwrap::<Arc<Signal>>(&request)?.reset();
            deliver(&link, |link| link.put_item(item.unbind()))
        }

        fn poll(py, future) { unwrap::<Awaited>(&future)?.poll(py) }
        fn drop_future(py, future) { unwrap::<Awaited>(&future)?.drop_future(py) }
        fn signal_of(py, future) { wrap(py, Arc::clone(&unwrap::<Awaited>(&future)?.signal)) }
        fn key_of(_, signal) { Ok(unwrap::<Arc<Signal>>(&signal)?.key) }
        fn is_woken(_, signal) { Ok(unwrap::<Arc<Signal>>(&signal)?.is_woken()) }
        fn begin_waiting(_, signal) { Ok(unwrap::<Arc<Signal>>(&signal)?.begin_waiting()) }
    }
    Ok(rust)
}
