//! Loads this feature's Python code, and gives it the Rust functions that it calls.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use super::awaitable::Awaited;
use super::link::Link;
use super::opaque::{unwrap, wrap};
use super::signal::Signal;
use super::{relay, threads};
use crate::capi::CApi;
use crate::error::{Error, ErrorKind, Result};
use crate::interpreter::{OnceCell, gate};
use crate::object::{Handle, Object, Python};

static BRIDGE: OnceCell<Bridge> = OnceCell::new();
static IS_LOADING: AtomicBool = AtomicBool::new(false);

/// The members of `bridge.py` and `own_loop.py` that Rust calls.
pub(super) struct Bridge {
    pub submit: Handle,
    pub iterate: Handle,
    pub notify: Handle,
    pub check_loops: Handle,
    pub coroutine_class: Handle,
    pub own_loop_class: Handle,
    abandon_tasks: Handle,
}

pub(super) fn get(py: Python<'_>) -> Result<&'static Bridge> {
    BRIDGE.get_or_try_init(py, || {
        // Only a thread that a fork left behind can have set this, and it may hold import locks.
        if IS_LOADING.swap(true, SeqCst) {
            return Err(Error::with_kind(
                ErrorKind::Unsupported,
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
    let run = |file: &str, source: &str, (name, given): (&str, Object<'_>)| {
        let namespace = py.dict([("__name__", "python_capi")])?;
        namespace.set_item(name, given.unbind())?;
        let builtins = py.import("builtins")?;
        let code = builtins.call_method("compile", (source, file, "exec"))?;
        builtins.call_method("exec", (code, &namespace))?;
        Ok::<_, Error>(namespace)
    };
    let rust = ("rust", functions(py)?);
    let bridge = run("<python-capi bridge>", include_str!("bridge.py"), rust)?;
    let watch = ("watch_child", bridge.get_item("watch_child")?);
    let own_loop = run("<python-capi loop>", include_str!("own_loop.py"), watch)?;
    gate::on_close(py, shut_down);
    let member = |name| bridge.get_item(name).map(Object::unbind);
    Ok(Bridge {
        submit: member("submit")?,
        iterate: member("iterate")?,
        notify: member("notify")?,
        check_loops: member("check_loops")?,
        coroutine_class: member("RustCoroutine")?,
        own_loop_class: own_loop.get_item("OwnLoop")?.unbind(),
        abandon_tasks: member("abandon_tasks")?,
    })
}

/// Completes every pending [`Task`](super::Task) with an error.
fn shut_down(py: Python<'_>, finalizes: bool) -> Result<()> {
    if let Some(bridge) = BRIDGE.get() {
        bridge.abandon_tasks.bind(py).call(())?;
    }
    if finalizes && let Some(own_loop) = threads::current().own_loop.get() {
        own_loop.bind(py).call_method("stop", ())?;
    }
    Ok(())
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
        fn refuse_at_exit(_) { if gate::is_closed() { Err(gate::finalized()) } else { Ok(()) } }

        fn step(py, link, method, arguments) {
            let step = || CApi::PyObject_Call(py, &method, &arguments, None);
            unwrap::<Arc<Link>>(&link)?.run_step(py, step)
        }
        fn succeed(_, link, value) { Ok(unwrap::<Arc<Link>>(&link)?.end(Ok(value.unbind()))) }
        fn fail(py, link, exception) {
            let error = Error::from_value(exception);
            error.prepare_to_leave(py);
            Ok(unwrap::<Arc<Link>>(&link)?.end(Err(error)))
        }
        fn abandon(_, link) { Ok(unwrap::<Arc<Link>>(&link)?.end(Err(gate::finalized()))) }
        fn put_item(_, link, request, item) {
            unwrap::<Arc<Signal>>(&request)?.reset();
            unwrap::<Arc<Link>>(&link)?.put_item(item.unbind());
            Ok(())
        }

        fn poll(py, future) { Ok(unwrap::<Awaited>(&future)?.poll(py)?.map(|output| (output,))) }
        fn drop_future(py, future) { unwrap::<Awaited>(&future).map(|it| it.drop_future(py)) }
        fn signal_of(py, future) { wrap(py, Arc::clone(&unwrap::<Awaited>(&future)?.signal)) }
        fn key_of(_, signal) { Ok(unwrap::<Arc<Signal>>(&signal)?.key) }
        fn begin_waiting(_, signal) { Ok(unwrap::<Arc<Signal>>(&signal)?.begin_waiting()) }
    }
    Ok(rust)
}
