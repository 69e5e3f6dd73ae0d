//! Loops that close, and Pythons that end, with tasks pending.

use std::{process, thread};

use python_capi::future::Task;
use python_capi::{ErrorKind, Python};

use crate::awaitables::{define_never, from_a_thread};
use crate::support::{self, block_on};
use crate::{Script, finish};

const CLOSED: &str = "RuntimeError: the event loop was closed before the task ended";

#[test]
fn closing_a_loop_fails_what_is_pending_on_it() {
    let script = Script::new(
        "
loop, thread = start_loop(asyncio.new_event_loop())
loop.set_exception_handler(lambda *_: None)
async def wait():
    started.set()
    await never()",
    );
    define_never(&script);
    let on_loop = |text| script.with(|it| Ok(it.eval(text)?.into_future_on(&it.eval("loop")?)));
    let running = on_loop("wait()").unwrap();
    script.wait_for("started");
    script.run("loop.call_soon_threadsafe(loop.stop); thread.join()");
    let unstarted = on_loop("echo(1)").unwrap();
    script.run("loop.close()");
    assert_eq!([running, unstarted].map(finish), [CLOSED; 2]);
    assert_eq!(
        on_loop("echo(1)").unwrap_err().to_string(),
        "RuntimeError: Event loop is closed"
    );
    script.run(
        "
deadline = time.monotonic() + 60
while alive():
    assert time.monotonic() < deadline, 'the Rust future was never dropped'
    gc.collect()
    time.sleep(0.01)",
    );
}

#[test]
fn the_end_of_asyncio_run_cancels_a_task() {
    let (script, (sender, receiver)) = (Script::new(""), std::sync::mpsc::channel());
    script.with(|scope| {
        let start =
            scope
                .py
                .function("start")
                .build(move |_, (it,): (python_capi::Object<'_>,)| {
                    sender
                        .send(it.into_future()?)
                        .map_err(python_capi::Error::other)
                })?;
        scope.set("start", start)
    });
    script
        .run("async def main(): start(forever()); await asyncio.sleep(0.01)\nasyncio.run(main())");
    assert_eq!(finish(receiver.recv().unwrap()), "CancelledError");
}

/// One task of each kind that could hold an exit up. The last holds the loop up if `spins`.
fn start_pending_tasks(spins: bool) -> Vec<Task> {
    let script = Script::new(
        "
async def in_a_thread(): await asyncio.get_running_loop().run_in_executor(None, block)
def block(): started.set(); time.sleep(600)
async def chatter():
    while True: print(end='.', flush=True); await asyncio.sleep(0)
idle = asyncio.new_event_loop()",
    );
    define_never(&script);
    let mut tasks =
        Vec::from(["asyncio.sleep(600)", "never()", "in_a_thread()"].map(|it| script.task(it)));
    tasks.push(script.with(|it| it.eval("echo(1)")?.into_future_on(&it.eval("idle")?)));
    script.wait_for("started");
    script.run("started.clear()");
    tasks.push(script.task(if spins {
        "spin()"
    } else {
        "asyncio.wait_for(chatter(), 600)"
    }));
    match spins {
        true => script.wait_for("started"),
        false => _ = finish(script.task("echo(0)")),
    }
    tasks
}

fn ends_quietly(body: impl FnOnce()) {
    if let Some(output) = support::fresh().run(body) {
        assert_eq!(
            (output.status.code(), &*output.stderr),
            (Some(7), ""),
            "{output}"
        );
    }
}

#[test]
fn exit_does_not_wait_for_tasks() {
    ends_quietly(|| {
        let _tasks = start_pending_tasks(true);
        process::exit(7)
    });
}

fn finalize_beside_tasks(spins: bool) {
    let tasks = start_pending_tasks(spins).into_iter();
    let waiters = Vec::from_iter(tasks.map(|task| thread::spawn(|| block_on(task))));
    // SAFETY: this thread started Python, and the others never attach.
    unsafe { Python::finalize() }.unwrap();
    for waiter in waiters {
        assert_eq!(
            waiter.join().unwrap().unwrap_err().kind(),
            ErrorKind::Finalized
        );
    }
    process::exit(7)
}

#[test]
fn finalisation_fails_every_pending_task() {
    ends_quietly(|| finalize_beside_tasks(false));
}

#[test]
fn finalisation_does_not_wait_for_a_task_that_spins() {
    ends_quietly(|| finalize_beside_tasks(true));
}

#[test]
fn atexit_callbacks_can_still_await() {
    let process = support::fresh().run(|| {
        let script = Script::new(
            "import atexit; atexit.register(lambda: print(asyncio.run(later()), wait(echo(8))))",
        );
        script.define("later", || from_a_thread(7));
        script.with(|scope| {
            let wait =
                scope
                    .py
                    .function("wait")
                    .build(|py, (it,): (python_capi::Object<'_>,)| {
                        let task = it.into_future()?;
                        py.detach(|| block_on(task))
                    })?;
            scope.set("wait", wait)
        });
        process::exit(0)
    });
    if let Some(output) = process {
        assert_eq!(
            (&*output.stdout, &*output.stderr),
            ("7 8\n", ""),
            "{output}"
        );
    }
}
