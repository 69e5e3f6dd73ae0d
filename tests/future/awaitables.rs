//! Rust futures as Python awaitables.

use std::future::{pending, poll_fn};
use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, mpsc};
use std::task::Poll;
use std::thread;
use std::time::Duration;

use python_capi::{Error, Handle, Python, Result};
use tokio::sync::oneshot;

use crate::{Script, finish, support, tokio};

/// Ready once another thread has woken it.
pub async fn from_a_thread(value: i32) -> Result<i32> {
    let (sender, receiver) = oneshot::channel();
    thread::spawn(move || {
        thread::sleep(Duration::from_millis(1));
        sender.send(value)
    });
    receiver.await.map_err(Error::other)
}

/// Defines `never()`, and `alive()`, which counts the futures of it that have not been dropped.
pub fn define_never(script: &Script) {
    let census = Arc::new(());
    let counter = Arc::downgrade(&census);
    script.define("never", move || {
        let census = Arc::clone(&census);
        async move {
            let _census = census;
            pending::<Result<()>>().await
        }
    });
    script.with(|scope| {
        let alive = scope.py.function("alive");
        scope.set(
            "alive",
            alive.build(move |_, ()| Ok(counter.strong_count() - 1))?,
        )
    });
}

#[test]
fn asyncio_takes_it_for_a_coroutine() {
    let script = Script::new("");
    script.define("ready", || async { Ok((1, 2)) });
    script.define("later", || from_a_thread(7));
    script.run(
        "
import collections.abc, inspect
async def main():
    coroutine = later()
    assert asyncio.iscoroutine(coroutine) and inspect.isawaitable(coroutine)
    assert isinstance(coroutine, collections.abc.Coroutine)
    task = asyncio.create_task(coroutine)
    assert 'awaitable()' in repr(task), task
    assert await task == await later() == await asyncio.wait_for(later(), 60) == 7
    assert await asyncio.gather(ready(), later(), echo(3)) == [(1, 2), 7, 3]
asyncio.run(main())
asyncio.run(main(), debug=True)
assert asyncio.run(ready()) == (1, 2) and asyncio.run(later()) == 7",
    );
    assert_eq!(finish(script.task("later()")), "7");
}

#[test]
fn errors_and_panics_are_exceptions() {
    let script = Script::new("");
    script.define("fails", || async {
        Err::<(), _>(Error::value_error("bad"))
    });
    script.define("panics", || async {
        assert_eq!(from_a_thread(1).await?, 0, "on purpose");
        Ok(())
    });
    script.define("stops", || async {
        Python::attach(|py| py.run("raise StopIteration(1)"))
    });
    script.run(
        "
with raises(ValueError, 'bad'): asyncio.run(fails())
with raises(RuntimeError, 'on purpose'): asyncio.run(panics())
with raises(RuntimeError, 'StopIteration'): asyncio.run(stops())",
    );
}

#[test]
fn cancelling_or_closing_drops_the_future_at_once() {
    let script = Script::new("");
    define_never(&script);
    script.run(
        "
async def main():
    for turns in range(3):
        coroutine = never()
        task = asyncio.create_task(coroutine)
        for _ in range(turns): await asyncio.sleep(0)
        assert alive() == 1
        task.cancel()
        await asyncio.wait([task])
        assert task.cancelled() and alive() == 0, turns
    with raises(asyncio.TimeoutError): await asyncio.wait_for(never(), 0.001)
    assert alive() == 0
    coroutine = never()
    coroutine.close()
    assert alive() == 0
asyncio.run(main())",
    );
}

#[test]
fn awaiting_twice_or_never_is_as_for_a_coroutine() {
    // The filters of warnings belong to the process.
    support::in_fresh_process(|| {
        let script = Script::new("");
        script.define("ready", || async { Ok(1) });
        define_never(&script);
        script.run(
            "
async def main():
    coroutine = ready()
    await coroutine
    with raises(RuntimeError, 'cannot reuse already awaited coroutine'): await coroutine
    coroutine = never()
    task = asyncio.create_task(coroutine)
    await asyncio.sleep(0)
    with raises(RuntimeError, 'coroutine is being awaited already'): await coroutine
    assert alive() == 1 and not task.done()
asyncio.run(main())
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter('always')
    never()
    never().close()
assert [str(it.message) for it in caught] == [\"coroutine 'awaitable' was never awaited\"], caught
caught.clear()
assert alive() == 0
with raises(RuntimeError, 'no running event loop'): never().send(None)
assert alive() == 0",
        );
    });
}

#[test]
fn the_awaiting_loop_polls_and_a_future_that_wakes_itself_lets_others_run() {
    let script = Script::new("");
    let is_set = Arc::new(AtomicBool::new(false));
    let (flag, loop_thread) = (Arc::clone(&is_set), thread::current().id());
    script.define("wait", move || {
        let flag = Arc::clone(&flag);
        poll_fn(move |context| {
            assert_eq!(thread::current().id(), loop_thread);
            context.waker().wake_by_ref();
            match flag.load(SeqCst) {
                true => Poll::Ready(Ok("seen")),
                false => Poll::Pending,
            }
        })
    });
    script.define("set_flag", move || {
        let is_set = Arc::clone(&is_set);
        async move { from_a_thread(0).await.map(|_| is_set.store(true, SeqCst)) }
    });
    script.run(
        "
async def main(): assert await asyncio.gather(wait(), set_flag()) == ['seen', None]
asyncio.run(main())",
    );
}

#[test]
fn waking_needs_no_gil() {
    let script = Script::new("");
    let (sender, receiver) = oneshot::channel::<i32>();
    let awaitable = async { receiver.await.map_err(Error::other) };
    let task = script.with(|scope| scope.py.awaitable(awaitable)?.into_future());
    // Once a later task has ended, the first one is waiting.
    finish(script.task("echo(0)"));
    let (done, is_done) = mpsc::channel();
    script.with(|_| {
        // This thread keeps the GIL until the other is through.
        thread::spawn(move || done.send(sender.send(5)));
        assert_eq!(is_done.recv_timeout(Duration::from_secs(60)), Ok(Ok(())));
        Ok(())
    });
    assert_eq!(finish(task), "5");
}

#[test]
fn a_future_can_use_tokios_context() {
    let (script, runtime) = (Script::new(""), tokio());
    let handle = runtime.handle().clone();
    script.define("nap", move || {
        let handle = handle.clone();
        async move {
            let mut nap = pin!(async { tokio::time::sleep(Duration::from_millis(2)).await });
            poll_fn(|context| {
                let _entered = handle.enter();
                nap.as_mut().poll(context)
            })
            .await;
            Ok("rested")
        }
    });
    assert_eq!(
        crate::shown(runtime.block_on(script.task("nap()"))),
        "'rested'"
    );
}

#[test]
fn a_future_is_polled_while_its_cancelled_task_tidies_up() {
    let script = Script::new(
        "
async def plugin(question):
    try: await asyncio.sleep(600)
    finally: answers.append(await question())
async def main():
    for gives_up in False, True:
        task = asyncio.ensure_future(serve(plugin, gives_up))
        for _ in range(3): await asyncio.sleep(0)
        task.cancel()
        await asyncio.wait([task], timeout=60)
        assert task.cancelled()
answers = []",
    );
    // Answers the plugin's question beside awaiting it, and then ends if it `gives_up`.
    async fn serve(plugin: Handle, gives_up: bool) -> Result<()> {
        let (ask, mut asked) = tokio::sync::mpsc::unbounded_channel::<oneshot::Sender<i32>>();
        let mut task = Python::attach(|py| {
            let question = py.function("question").build(move |py, ()| {
                let (reply, answer) = oneshot::channel();
                ask.send(reply).map_err(Error::other)?;
                py.awaitable(async { answer.await.map_err(Error::other) })
            })?;
            plugin.bind(py).call((question,))?.into_future()
        })?;
        loop {
            tokio::select! {
                outcome = &mut task => return outcome.map(drop),
                Some(reply) = asked.recv() => reply.send(7).unwrap(),
            }
            if gives_up {
                return Ok(());
            }
        }
    }
    script.with(|scope| {
        let function = scope.py.function("serve");
        let function = function.build(|py, (plugin, flag)| py.awaitable(serve(plugin, flag)));
        scope.set("serve", function?)
    });
    script.run("asyncio.run(main()); assert answers[:1] == [7], answers");
}
