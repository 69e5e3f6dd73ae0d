//! An extension's coroutines beside their twins in Python, under the interpreter's own executable.

use std::fs;
use std::process::Command;

use crate::support::{self, Output};

/// Stands for the module `toolbox`.
const TWIN: &str = "
import asyncio
async def call(function): return await asyncio.ensure_future(function())
async def call_both(first, second): return tuple(await asyncio.gather(first(), second()))
async def sleep(seconds):
    await (asyncio.sleep(seconds) if seconds < 60 else asyncio.get_running_loop().create_future())";

/// Also gives what the script left in the file `out`.
fn run(script: &str, in_rust: bool) -> (Output, String) {
    let folder = tempfile::tempdir().unwrap();
    match in_rust {
        true => support::install_extension(folder.path(), "toolbox"),
        false => fs::write(folder.path().join("toolbox.py"), TWIN).unwrap(),
    }
    fs::write(folder.path().join("script.py"), script).unwrap();
    let mut python = Command::new(&support::python().executable);
    let output = support::run(python.arg("script.py").current_dir(folder.path())).success();
    let file = fs::read_to_string(folder.path().join("out"));
    (output, file.unwrap_or_default())
}

#[track_caller]
fn both_print(script: &str, expected: &str) {
    for in_rust in [false, true] {
        let (output, _) = run(script, in_rust);
        let printed = (output.stdout.trim(), &*output.stderr);
        assert_eq!(printed, (expected, ""), "in Rust: {in_rust}");
    }
}

#[test]
fn seeded_schedules_of_cancellation_time_out_and_exit_end_alike() {
    let (output, _) = run(include_str!("schedules.py"), true);
    assert_eq!(output.stderr, "");
}

#[test]
fn a_time_out_loses_no_item() {
    let script = "
import asyncio, toolbox
async def main():
    queue = asyncio.Queue()
    for get in lambda: toolbox.call(queue.get), lambda: toolbox.call_both(queue.get, queue.get):
        for item in range(10):
            try: await asyncio.wait_for(get(), 0.002)
            except asyncio.TimeoutError: queue.put_nowait(item)
            await asyncio.sleep(0.002)
            print(queue.get_nowait(), end='')
asyncio.run(main())";
    both_print(script, "01234567890123456789");
}

#[test]
fn the_end_of_asyncio_run_cancels_each_task_once() {
    let script = "
import asyncio, toolbox
async def work():
    try: await asyncio.sleep(600)
    finally:
        await asyncio.sleep(0.05)
        print(end='tidied ')
async def main():
    tasks = [asyncio.ensure_future(it) for it in (toolbox.call(work), toolbox.call_both(work, work))]
    await asyncio.sleep(0.01)
    return tasks
asyncio.run(main())";
    both_print(script, "tidied tidied tidied");
}

#[test]
fn a_cancelled_coroutine_ends_after_the_tasks_that_it_owns() {
    let script = "
import asyncio, toolbox
async def work():
    try: await asyncio.sleep(600)
    finally:
        await asyncio.sleep(0)
        print(end='tidied ')
async def main():
    task = asyncio.ensure_future(toolbox.call_both(work, work))
    for _ in range(3): await asyncio.sleep(0)
    task.cancel()
    await asyncio.wait([task])
    print(task.cancelled())
asyncio.run(main())";
    both_print(script, "tidied tidied True");
}

#[test]
fn an_atexit_callback_can_await_whenever_it_was_registered() {
    let define = "
import asyncio, atexit, functools
def goodbye():
    import toolbox
    print(asyncio.run(toolbox.call(functools.partial(toolbox.sleep, 0.01))))
atexit.register(goodbye)\n";
    let used = "import toolbox; asyncio.run(toolbox.sleep(0.01))";
    for rest in ["", "import toolbox", used] {
        both_print(&format!("{define}{rest}"), "None");
    }
}

/// Printing the refusal of its next task as Python finalises could abort the process.
#[test]
fn a_daemon_that_starts_tasks_stops_in_silence() {
    let script = "
import asyncio, atexit, threading, time
class Lingers:
    def __del__(self): time.sleep(0.2)
atexit.register(lambda: atexit.register(id, Lingers()))
import toolbox
async def note(): started.set()
async def work():
    while True: await toolbox.call(note); time.sleep(0.01)
started = threading.Event()
threading.Thread(target=asyncio.run, args=(work(),), daemon=True).start()
started.wait()";
    both_print(script, "");
}

#[test]
fn a_task_that_is_left_pending_loses_no_row() {
    let define = "
import asyncio, gc, threading, toolbox
async def wait():
    started.set()
    await toolbox.sleep(600)
async def write_and_wait():
    with open('out', 'w') as out:
        out.write('row')
        await wait()
started, loop = threading.Event(), asyncio.new_event_loop()\n";
    let global = "out = open('out', 'w'); out.write('row')";
    // The twin's own file is whole only if the collector meets its task first.
    let local = "gc.collect()";
    let stopped = "loop.run_until_complete(asyncio.sleep(0.01))";
    let closed = &format!("{stopped}; loop.close()");
    let running = "threading.Thread(target=loop.run_forever, daemon=True).start(); started.wait()
asyncio.run_coroutine_threadsafe(asyncio.sleep(0), loop).result()";
    for rest in [
        format!("{global}; task = loop.create_task(wait()); {stopped}"),
        format!("{global}; task = loop.create_task(toolbox.call(wait)); {stopped}"),
        format!("{global}; task = loop.create_task(toolbox.call(wait)); {closed}"),
        format!("{global}; task = loop.create_task(toolbox.call(wait)); {running}"),
        format!("{local}; task = loop.create_task(write_and_wait()); {stopped}"),
        format!("{local}; task = loop.create_task(toolbox.call(write_and_wait)); {stopped}"),
    ] {
        for in_rust in [false, true] {
            let (output, file) = run(&format!("{define}{rest}"), in_rust);
            assert_eq!(file, "row", "in Rust: {in_rust}\n{rest}\n{output}");
            assert!(!output.stderr.contains("Error"), "{rest}\n{output}");
        }
    }
}

#[test]
fn frameworks_see_a_coroutine_function() {
    let script = "
import asyncio, copy, functools, inspect, pickle, sys, toolbox
from unittest import mock
function = toolbox.call
coroutine = function(None)
print(inspect.iscoroutinefunction(function), inspect.iscoroutine(coroutine), end=' ')
coroutine.close()
print(function.__name__, function.__module__, inspect.signature(function))
assert inspect.getfullargspec(function).args == ['function']
assert pickle.loads(pickle.dumps(function)) is copy.deepcopy(function) is function
assert not inspect.iscoroutinefunction(functools.wraps(function)(lambda: 0))
if sys.version_info >= (3, 8):
    assert inspect.iscoroutinefunction(functools.partial(function))
    assert asyncio.run(mock.create_autospec(function, return_value=1)(None)) == 1";
    both_print(script, "True True call toolbox (function)");
}
