//! Python's awaitables as Rust futures.

use std::pin::Pin;
use std::sync::{Mutex, mpsc};
use std::task::{Context, Waker};
use std::thread;
use std::time::Duration;

use python_capi::future::{AsyncIter, Task};
use python_capi::{Error, Object, Python};

use crate::support::{self, block_on};
use crate::{Script, finish, shown, tokio};

#[test]
fn a_result_comes_back_under_any_executor_and_on_any_thread() {
    fn is_shareable<T: Send + Sync + Unpin + 'static>() {}
    is_shareable::<(Task, AsyncIter)>();

    let script = Script::new("");
    assert_eq!(finish(script.task("echo((1, 2))")), "(1, 2)");
    assert_eq!(shown(tokio().block_on(script.task("echo('a')"))), "'a'");
    let loops = thread::scope(|scope| {
        let find = || block_on(script.task("running_loop()")).unwrap();
        [(); 4]
            .map(|()| scope.spawn(find))
            .map(|it| it.join().unwrap())
    });
    script.with(|scope| {
        assert!(
            loops
                .iter()
                .all(|it| it.bind(scope.py).is(loops[0].bind(scope.py)))
        );
        Ok(())
    });
}

#[test]
fn every_kind_of_awaitable_is_taken() {
    let script = Script::new(
        "
import types
class Custom:
    def __await__(self): return echo('custom').__await__()
@types.coroutine
def legacy():
    yield
    return 'legacy'
loop, thread = start_loop(asyncio.new_event_loop())
future = loop.create_future()",
    );
    assert_eq!(finish(script.task("Custom()")), "'custom'");
    assert_eq!(finish(script.task("legacy()")), "'legacy'");
    let on_its_own_loop = script.task("future");
    script.run("loop.call_soon_threadsafe(loop.call_later, 0.01, future.set_result, 3)");
    assert_eq!(finish(on_its_own_loop), "3");
    script.run("close_loop(loop, thread)");
}

#[test]
fn wrong_arguments_are_refused_at_once() {
    Script::new("").with(|scope| {
        let refusal =
            |text| Ok::<_, Error>(scope.eval(text)?.into_future().unwrap_err().to_string());
        assert_eq!(refusal("1")?, "TypeError: expected an awaitable, got int");
        assert_eq!(
            refusal("echo")?,
            "TypeError: expected an awaitable, got function; call it first"
        );
        let error = scope
            .eval("echo(1)")?
            .into_future_on(&scope.eval("'loop'")?);
        assert_eq!(
            error.unwrap_err().to_string(),
            "TypeError: expected an event loop, got str"
        );
        Ok(())
    });
}

#[test]
fn a_coroutine_runs_once_and_a_task_answers_once() {
    let script = Script::new("coroutine = forever()");
    let first = script.task("coroutine");
    script.wait_for("started");
    assert_eq!(
        finish(script.task("coroutine")),
        "RuntimeError: coroutine is being awaited already"
    );
    assert!(!script.eval::<bool>("ended.is_set()"));
    drop(first);
    script.wait_for("ended");

    let mut task = script.task("echo(1)");
    assert_eq!(shown(block_on(&mut task)), "1");
    assert_eq!(finish(task), "this task has already given its result");
}

#[test]
fn an_exception_comes_back_with_only_its_own_traceback() {
    let script = Script::new("async def outer(): await throw(KeyError('k'))");
    let error = block_on(script.task("outer()")).unwrap_err();
    assert_eq!(error.to_string(), "KeyError: 'k'");
    let traceback = script.with(|scope| Ok(error.traceback(scope.py)));
    let functions = traceback
        .lines()
        .filter_map(|line| Some(line.split_once(", in ")?.1));
    assert_eq!(Vec::from_iter(functions), ["outer", "throw"]);
}

#[test]
fn the_loop_survives_whatever_a_task_raises() {
    let script = Script::new(
        "
class Odd(BaseException): pass
async def in_a_child(error): await asyncio.gather(throw(error))
async def stop(): asyncio.get_running_loop().stop(); return await echo('still running')",
    );
    for (error, text) in [
        ("SystemExit(3)", "SystemExit: 3"),
        ("KeyboardInterrupt('k')", "KeyboardInterrupt: k"),
        ("Odd('o')", "Odd: o"),
    ] {
        assert_eq!(finish(script.task(&format!("throw({error})"))), text);
        assert_eq!(finish(script.task(&format!("in_a_child({error})"))), text);
    }
    assert_eq!(
        finish(script.task("throw(asyncio.CancelledError())")),
        "CancelledError"
    );
    assert_eq!(finish(script.task("stop()")), "'still running'");
}

#[test]
fn a_named_loop_runs_the_task_and_survives_it() {
    let script = Script::new(
        "loop, thread = start_loop(asyncio.new_event_loop())
async def is_named(): return asyncio.get_running_loop() is loop",
    );
    let on_loop = |text: &str| {
        finish(script.with(|scope| scope.eval(text)?.into_future_on(&scope.eval("loop")?)))
    };
    assert_eq!(on_loop("throw(SystemExit(3))"), "SystemExit: 3");
    assert_eq!(on_loop("throw(KeyboardInterrupt)"), "KeyboardInterrupt");
    assert_eq!(on_loop("is_named()"), "True");
    script.run("close_loop(loop, thread)");
}

#[test]
fn the_running_loop_comes_before_our_own() {
    Script::new("").with(|scope| {
        let through_rust = scope.py.function("through_rust");
        let through_rust =
            through_rust.build(|py, (it,): (Object<'_>,)| py.awaitable(it.into_future()?))?;
        scope.set("through_rust", through_rust)?;
        scope.run(
            "
async def main(): assert await through_rust(running_loop()) is asyncio.get_running_loop()
asyncio.run(main())",
        )
    });
}

#[test]
fn the_task_has_a_copy_of_the_callers_context() {
    let script = Script::new(
        "
user = contextvars.ContextVar('user')
async def swap():
    old = user.get()
    user.set('task')
    return await echo(old)",
    );
    thread::scope(|scope| {
        for name in ["'ada'", "'bob'"] {
            let script = &script;
            scope.spawn(move || {
                script.run(&format!("user.set({name})"));
                let task = script.task("swap()");
                script.run("user.set('later')");
                assert_eq!(finish(task), name);
                assert_eq!(script.eval::<String>("user.get()"), "later");
            });
        }
    });
}

#[test]
fn a_timeout_cancels_the_task_and_its_finally_block_runs() {
    let script = Script::new("");
    let task = script.task("forever()");
    let outcome =
        tokio().block_on(async { tokio::time::timeout(Duration::from_millis(5), task).await });
    assert!(outcome.is_err());
    script.wait_for("ended");

    let script = Script::new("");
    script.with(|scope| scope.eval("forever()")?.into_future().map(drop));
    script.wait_for("ended");
}

#[test]
fn polling_dropping_and_showing_an_error_need_no_gil() {
    let script = Script::new("");
    let (mut pending, failed) = (
        script.task("forever()"),
        script.task("throw(OSError(2, 'x'))"),
    );
    let error = block_on(failed).unwrap_err();
    let (sender, receiver) = mpsc::channel();
    Python::attach(|_| {
        // This thread keeps the GIL until the other is through.
        thread::spawn(move || {
            let poll = Pin::new(&mut pending).poll(&mut Context::from_waker(Waker::noop()));
            drop(pending);
            sender.send((poll.is_pending(), error.to_string()))
        });
        let expected = (true, "FileNotFoundError: [Errno 2] x".to_owned());
        assert_eq!(receiver.recv_timeout(Duration::from_secs(60)), Ok(expected));
        Ok(())
    })
    .unwrap();
    script.wait_for("ended");
}

#[test]
fn a_failure_that_nobody_waits_for_goes_to_the_loops_handler() {
    let script = Script::new(
        "
loop, thread = start_loop(asyncio.new_event_loop())
seen = []
loop.set_exception_handler(lambda _, context: (seen.append(context['exception']), ended.set()))
async def careless():
    try: await asyncio.sleep(600)
    finally: 1 / 0",
    );
    script.with(|scope| {
        scope
            .eval("careless()")?
            .into_future_on(&scope.eval("loop")?)
            .map(drop)
    });
    script.wait_for("ended");
    script.run("close_loop(loop, thread); [error] = seen; assert type(error) is ZeroDivisionError");
}

#[test]
fn a_task_that_only_rust_holds_is_not_collected() {
    let script = Script::new("");
    let task = Mutex::new(Some(script.task("forever()")));
    script.wait_for("started");
    script.run("gc.collect()");
    task.lock().unwrap().take();
    script.wait_for("ended");
}

#[test]
fn our_thread_has_room_for_deep_recursion() {
    let script = Script::new(
        "
def through_c(): return list(map(lambda _: through_c(), [0]))
async def recurse(): through_c()
async def nest():
    import json
    json.loads('[' * 1_000_000)",
    );
    assert!(finish(script.task("recurse()")).starts_with("RecursionError"));
    assert!(finish(script.task("nest()")).starts_with("RecursionError"));
}

#[test]
fn first_uses_race_to_one_loop() {
    support::in_fresh_process(|| {
        let start = |py: Python<'_>| {
            let code = "async def find():\n import asyncio\n return id(asyncio.get_running_loop())";
            support::Scope::new(py, code)?.eval("find()")?.into_future()
        };
        let workers =
            [(); 4].map(|()| thread::spawn(move || finish(Python::attach(start).unwrap())));
        let loops = workers.map(|worker| worker.join().unwrap());
        assert!(loops[0].parse::<u64>().is_ok(), "{loops:?}");
        assert!(loops.iter().all(|it| *it == loops[0]), "{loops:?}");
    });
}

#[test]
fn a_dropped_task_takes_no_further_step() {
    let script = Script::new(
        "
async def main():
    queue = asyncio.Queue()
    for item in range(20):
        keep(queue.get())
        for _ in range(3): await asyncio.sleep(0)
        queue.put_nowait(item)
        keep(None)
        for _ in range(3): await asyncio.sleep(0)
        assert queue.get_nowait() == item",
    );
    script.with(|scope| {
        let kept = Mutex::new(None);
        let keep = scope.py.function("keep");
        let keep = keep.build(move |_, (it,): (Option<Object<'_>>,)| {
            *kept.lock().unwrap() = it.map(|it| it.into_future()).transpose()?;
            Ok(())
        });
        scope.set("keep", keep?)
    });
    script.run("asyncio.run(main())");
}

#[test]
fn cancelling_a_coroutine_spares_a_task_that_it_only_borrows() {
    let script = Script::new(
        "
loop = asyncio.new_event_loop()
answer = loop.create_future()
async def main():
    with raises(asyncio.TimeoutError): await asyncio.wait_for(result(), 0.002)
    answer.set_result(7)
    return await result()",
    );
    let task = std::sync::Arc::new(tokio::sync::Mutex::new(script.task("answer")));
    script.define("result", move || {
        let task = task.clone();
        async move { (&mut *task.lock().await).await }
    });
    script.run("assert loop.run_until_complete(main()) == 7; loop.close()");
}
