//! Many tasks at once, and races.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use fastrand::Rng;
use python_capi::Error;
use tokio::sync::{Semaphore, oneshot};

use crate::awaitables::{define_never, from_a_thread};
use crate::support::{self, block_on};
use crate::{Script, finish, tokio};

/// Each Python task waits for a Rust future, and none is let go until all are waiting.
fn ten_thousand_in_flight(script: &Script) {
    const COUNT: usize = 10_000;
    let permits = Arc::new(Semaphore::new(0));
    let gate = Arc::clone(&permits);
    script.define("permit", move || {
        let gate = Arc::clone(&gate);
        async move { gate.acquire().await.map(drop).map_err(Error::other) }
    });
    script.run(
        "
async def job(n):
    if n == 9_999: started.set()
    await permit()
    return n",
    );
    let tasks: Vec<_> = script.with(|scope| {
        let job = scope.eval("job")?;
        (0..COUNT).map(|n| job.call((n,))?.into_future()).collect()
    });
    script.wait_for("started");
    let results = tokio().block_on(async {
        let spawned = Vec::from_iter(tasks.into_iter().map(tokio::spawn));
        tokio::task::yield_now().await;
        assert!(spawned.iter().all(|task| !task.is_finished()));
        permits.add_permits(COUNT);
        let mut results = Vec::new();
        for task in spawned {
            results.push(task.await.unwrap().unwrap());
        }
        results
    });
    let numbers: Vec<usize> = script.with(|scope| scope.py.list(results)?.extract());
    assert_eq!(numbers, Vec::from_iter(0..COUNT));
}

#[test]
fn ten_thousand_tasks_are_in_flight_each_way() {
    support::in_fresh_process(|| ten_thousand_in_flight(&Script::new("")));
}

#[test]
fn dropping_races_with_completion() {
    let script = Script::new(
        "
endings = []
async def job(turns):
    try:
        for _ in range(turns): await asyncio.sleep(0)
        return turns
    finally:
        endings.append(turns)
        if len(endings) == 600: ended.set()",
    );
    thread::scope(|scope| {
        for seed in 0..3 {
            let (script, mut rng) = (&script, Rng::with_seed(seed));
            scope.spawn(move || {
                for _ in 0..200 {
                    let turns = rng.u32(..4);
                    let task = script.with(|it| it.eval("job")?.call((turns,))?.into_future());
                    match rng.u32(..8) {
                        0 => assert_eq!(finish(task), turns.to_string()),
                        _ => thread::sleep(Duration::from_micros(rng.u64(..100))),
                    }
                }
            });
        }
    });
    script.wait_for("ended");
}

#[test]
fn cancelling_races_with_a_wake() {
    let script = Script::new("");
    let (senders, receiver) = std::sync::mpsc::channel::<oneshot::Sender<i32>>();
    thread::spawn(move || receiver.iter().for_each(|sender| _ = sender.send(1)));
    let census = Arc::new(());
    let counter = Arc::downgrade(&census);
    script.define("soon", move || {
        let (senders, census) = (senders.clone(), Arc::clone(&census));
        async move {
            let ((sender, receiver), _census) = (oneshot::channel(), census);
            senders.send(sender).unwrap();
            receiver.await.map_err(Error::other)
        }
    });
    script.run(
        "
problems = []
async def main():
    asyncio.get_running_loop().set_exception_handler(lambda _, context: problems.append(context))
    for n in range(300):
        task = asyncio.create_task(soon())
        for _ in range(n % 8): await asyncio.sleep(0)
        if n % 50: task.cancel()
        await asyncio.wait([task])
        assert task.cancelled() or task.result() == 1
asyncio.run(main())
assert not problems, problems",
    );
    assert_eq!(counter.strong_count(), 1);
}

mod once {
    use super::*;

    #[test]
    fn uvloop_serves_both_directions() {
        if cfg!(windows) || support::EMULATOR.is_some() {
            return support::skip("uvloop is installed only natively, on Unix");
        }
        let Some(python) = support::python_named("3.12") else {
            return;
        };
        if !python.has("uvloop") {
            return support::skip("it needs uvloop");
        }
        let process = support::fresh().env("PYTHON_CAPI_PYTHON", &python.executable);
        let output = process.run(|| {
            let script = Script::new("import uvloop; asyncio.set_event_loop_policy(uvloop.EventLoopPolicy())");
            assert!(finish(script.task("running_loop()")).starts_with("<uvloop.Loop"));
            ten_thousand_in_flight(&script);

            script.run("started.clear()\nasync def parent(): await asyncio.create_task(throw(SystemExit(2)))");
            assert_eq!(finish(script.task("parent()")), "SystemExit: 2");
            let task = script.task("spin()");
            script.wait_for("started");
            task.interrupt();
            assert_eq!(finish(task), "KeyboardInterrupt");
            drop(script.task("forever()"));
            script.wait_for("ended");

            script.define("later", || from_a_thread(7));
            define_never(&script);
            script.run(
                "
assert uvloop.run(later()) == 7
with raises(asyncio.TimeoutError): uvloop.run(asyncio.wait_for(never(), 0.001))
assert alive() == 0
loop = uvloop.new_event_loop()",
            );
            let task = script.with(|it| it.eval("echo(1)")?.into_future_on(&it.eval("loop")?));
            script.run("loop.close()");
            assert!(block_on(task).unwrap_err().to_string().contains("loop was closed"));
        });
        if let Some(output) = output {
            assert_eq!(output.success().stderr, "");
        }
    }
}
