//! Loops that close, and Pythons that end, with tasks pending.

use std::{process, thread};

use python_capi::future::Task;
use python_capi::{ErrorKind, Object, Python};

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
        let start = scope
            .py
            .function("start")
            .build(move |_, (it,): (Object<'_>,)| {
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
    if spins {
        let builder = Python::builder().exit_wait_limit(std::time::Duration::from_secs(1));
        builder.start().unwrap();
    }
    let script = Script::new(
        "
async def chatter():
    while True: print(end='.', flush=True); await asyncio.sleep(0)
idle = asyncio.new_event_loop()
warnings.filterwarnings('ignore', 'unclosed')",
    );
    define_never(&script);
    let mut tasks =
        Vec::from(["asyncio.sleep(600)", "never()", "forever()"].map(|it| script.task(it)));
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

const GAVE_UP: &str =
    "python-capi: exiting before these tasks have ended: awaitable, forever, sleep, spin";

/// `report` is how the one line on standard error starts, if there is to be one.
fn ends(report: Option<&str>, body: impl FnOnce()) {
    if let Some(output) = support::fresh().run(body) {
        assert_eq!(output.status.code(), Some(7), "{output}");
        assert_eq!(
            output.stderr.lines().count(),
            report.iter().len(),
            "{output}"
        );
        assert!(output.stderr.starts_with(report.unwrap_or("")), "{output}");
    }
}

#[test]
fn exit_names_the_tasks_that_it_cannot_end() {
    ends(Some(GAVE_UP), || {
        let _tasks = start_pending_tasks(true);
        process::exit(7)
    });
}

#[test]
fn the_builders_limit_covers_a_task_that_is_slow_to_end() {
    let process = support::fresh().run(|| {
        let builder = Python::builder().exit_wait_limit(std::time::Duration::ZERO);
        builder.start().unwrap();
        let _task = Python::attach(|py| {
            py.run(
                "
import asyncio, threading
started = threading.Event()
async def slow():
    try: started.set(); await asyncio.sleep(100)
    finally: await asyncio.sleep(8); print('waited for')",
            )?;
            let task = py.eval("slow()")?.into_future()?;
            py.run("started.wait()").map(|()| task)
        });
        process::exit(0)
    });
    let Some(output) = process else { return };
    let gave_up = "exiting before these tasks have ended: slow";
    assert!(
        output.stdout.is_empty() && output.stderr.contains(gave_up),
        "{output}"
    );
}

/// The task ends just after exit has given up on it, and the loop stops before exit's own task resumes.
#[test]
fn the_task_that_exit_waits_with_is_given_up_in_silence() {
    ends(
        Some("python-capi: exiting before these tasks have ended: slow"),
        || {
            let builder = Python::builder().exit_wait_limit(std::time::Duration::ZERO);
            builder.start().unwrap();
            let script = Script::new(
                "
# On a slow machine, exit's task may not even begin.
warnings.filterwarnings('ignore', 'coroutine .* was never awaited')
async def slow():
    loop = asyncio.get_running_loop()
    try: started.set(); await asyncio.sleep(600)
    finally:
        while not any(it._callback == loop.stop for it in list(loop._ready)): time.sleep(0.005)",
            );
            let _task = script.task("slow()");
            script.wait_for("started");
            process::exit(7)
        },
    );
}

/// A task that another thread starts during exit is still pending as our own loop closes. The relay,
/// if it is slow to stop, then finds that loop closed.
#[test]
fn a_late_look_for_closed_loops_destroys_no_task_at_exit() {
    ends(None, || {
        let script = Script::new(
            "
import atexit, sys
is_looking, has_looked, own = threading.Event(), threading.Event(), []
class Slow(asyncio.SelectorEventLoop):
    def is_closed(self):
        if own and threading.get_ident() != exiting and not has_looked.is_set():
            is_looking.set()
            while not own[0].is_closed(): time.sleep(0.01)
            has_looked.set()
            return True
        return super().is_closed()
class Output:
    def flush(self):
        if own and own[0].is_closed(): has_looked.wait(), time.sleep(0.5)
async def restart():
    try: started.set(); await asyncio.sleep(600)
    finally:
        start(asyncio.sleep(600))
        own.append(asyncio.get_running_loop())
        is_looking.wait()
idle, exiting, sys.stdout = Slow(), threading.get_ident(), Output()
warnings.filterwarnings('ignore', 'unclosed')",
        );
        script.with(|scope| {
            let start =
                |_: Python<'_>, (it,): (Object<'_>,)| it.into_future().map(std::mem::forget);
            scope.set("start", scope.py.function("start").build(start)?)
        });
        let _idle = script.with(|it| it.eval("echo(1)")?.into_future_on(&it.eval("idle")?));
        let _task = script.task("restart()");
        script.wait_for("started");
        process::exit(7)
    });
}

/// A loop that is slow to get the GIL looks just the same.
#[test]
fn exit_waits_for_a_loop_that_is_held_up() {
    let process = support::fresh().run(|| {
        let script = Script::new(
            "
import time
async def blocks():
    try: started.set(); time.sleep(3); await asyncio.sleep(100)
    finally: print('ended')",
        );
        let _task = script.task("blocks()");
        script.wait_for("started");
        process::exit(0)
    });
    let Some(output) = process else { return };
    assert_eq!((&*output.stdout, &*output.stderr), ("ended\n", ""));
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
    ends(None, || finalize_beside_tasks(false));
}

#[test]
fn finalisation_gives_up_on_a_task_that_spins() {
    ends(Some(GAVE_UP), || finalize_beside_tasks(true));
}

/// Beside a thread, files are flushed only once.
#[test]
fn finalisation_flushes_what_a_task_writes_as_it_ends() {
    let process = support::fresh().run(|| {
        let held = Python::attach(|py| {
            py.run(
                "
import asyncio, io, threading, time
started = threading.Event()
class Log(io.IOBase):
    text = ''
    def writable(self): return True
    fileno = property()
    def flush(self): print(end=self.text); self.text = ''
log = Log()
threading.Thread(target=time.sleep, args=(100,), daemon=True).start()
async def writes():
    try: started.set(); await asyncio.sleep(100)
    finally: log.text = 'ended'",
            )?;
            let task = py.eval("writes()")?.into_future()?;
            py.run("started.wait()")?;
            Ok((task, py.eval("log")?.unbind()))
        });
        std::mem::forget(held.unwrap());
        // SAFETY: this thread started Python, and no other is inside `attach`.
        unsafe { Python::finalize() }.unwrap();
        process::exit(0)
    });
    let Some(output) = process else { return };
    assert_eq!(output.stdout, "ended", "{output}");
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

/// The task that is kept leaves what `asyncio.run` would, and so does the one that is dropped.
#[test]
fn exit_finishes_what_asyncio_run_finishes() {
    const SCRIPT: &str = "
ready = threading.Semaphore(0)
def say(text): sys.stdout.write(text + '\\n')
def slowly(text): time.sleep(0.1); say(text)
def in_a_thread(text): return asyncio.get_running_loop().run_in_executor(None, slowly, text)
async def rows():
    try: yield
    finally: await echo(0); say('generator')
async def wait(tidy):
    try: ready.release(); await asyncio.sleep(600)
    finally: await tidy()
async def through_rust(text): await later(); say(text)
async def kept():
    global generator, child
    generator, child = rows(), asyncio.ensure_future(wait(lambda: through_rust('child')))
    await generator.__anext__()
    asyncio.get_running_loop().run_in_executor(None, lambda: (time.sleep(0.3), say('thread')))
    await wait(lambda: through_rust('kept'))";
    let process = support::fresh().run(|| {
        let script = Script::new(SCRIPT);
        script.define("later", || from_a_thread(7));
        let _kept = script.task("kept()");
        let dropped = script.task("wait(lambda: in_a_thread('dropped'))");
        script.run("for _ in range(3): assert ready.acquire(timeout=60)");
        drop(dropped);
        process::exit(0)
    });
    if let Some(output) = process {
        let mut lines = Vec::from_iter(output.stdout.lines());
        lines.sort_unstable();
        assert_eq!(
            lines,
            ["child", "dropped", "generator", "kept", "thread"],
            "{output}"
        );
        assert_eq!(output.success().stderr, "");
    }
}
