//! Tasks that do not give the loop back. Each test holds the loop up, so each has one of its own.

use std::time::Duration;

use python_capi::Object;
use python_capi::future::Task;

use crate::support::{self, block_on};
use crate::{Script, finish, shown, tokio};

/// The cancellation and the child's exception race for the parent.
fn interrupt_parent(task: Task) {
    task.interrupt();
    let text = finish(task);
    assert!(
        ["KeyboardInterrupt", "CancelledError"].contains(&&*text),
        "{text}"
    );
}

#[test]
fn on_our_loop_a_spinning_task_and_its_children_are_stopped_and_others_go_on() {
    support::in_fresh_process(|| {
        let script = Script::new(
            "
async def parent(): await asyncio.gather(spin())
async def bystander():
    global release
    release = asyncio.get_running_loop().create_future()
    return await release
async def free(): release.set_result('unharmed')",
        );
        let bystander = script.task("bystander()");
        let task = script.task("spin()").interrupt_on_drop();
        let limit = Duration::from_millis(5);
        assert!(
            tokio()
                .block_on(async { tokio::time::timeout(limit, task).await })
                .is_err()
        );
        assert_eq!(finish(script.task("echo(1)")), "1");

        script.run("started.clear()");
        let task = script.task("parent()");
        script.wait_for("started");
        interrupt_parent(task);

        finish(script.task("free()"));
        assert_eq!(finish(bystander), "'unharmed'");
    });
}

#[test]
fn a_task_that_spins_again_is_interrupted_again() {
    let script = Script::new(
        "
loop, thread = start_loop(asyncio.new_event_loop())
async def stubborn():
    try:
        started.set()
        await asyncio.sleep(600)
    except asyncio.CancelledError:
        try: await spin()
        except KeyboardInterrupt: await spin()",
    );
    let task = script.with(|scope| {
        scope
            .eval("stubborn()")?
            .into_future_on(&scope.eval("loop")?)
    });
    script.wait_for("started");
    task.interrupt();
    let error = block_on(task).unwrap_err();
    assert_eq!(error.to_string(), "KeyboardInterrupt");
    assert_eq!(
        format!("{error:?}").matches("in spin").count(),
        2,
        "{error:?}"
    );
    script.run("assert thread.is_alive(); close_loop(loop, thread)");
}

#[test]
fn an_iterator_that_spins_is_stopped() {
    let script = Script::new(
        "
loop, thread = start_loop(asyncio.new_event_loop())
async def items(): yield await spin()",
    );
    let mut items = script.with(|scope| {
        scope
            .eval("items()")?
            .into_async_iter_on(&scope.eval("loop")?)
    });
    let mut context = std::task::Context::from_waker(std::task::Waker::noop());
    assert!(items.poll_next(&mut context).is_pending());
    script.wait_for("started");
    items.interrupt();
    assert_eq!(shown(block_on(items.next()).unwrap()), "KeyboardInterrupt");
    script.run("close_loop(loop, thread)");
}

#[test]
fn a_task_that_was_started_through_rust_is_stopped_with_its_maker() {
    support::in_fresh_process(|| {
        let script = Script::new(
            "
async def plugin(): await call(lambda: call(lambda: asyncio.gather(spin())))",
        );
        script.with(|scope| {
            let call = scope.py.function("call");
            let call =
                call.build(|py, (it,): (Object<'_>,)| py.awaitable(it.call(())?.into_future()?));
            scope.set("call", call?)
        });
        for plugin in ["call(spin)", "plugin()"] {
            script.run(&format!("started.clear()\nasync def run(): await {plugin}"));
            let task = script.task("run()");
            script.wait_for("started");
            interrupt_parent(task);
            assert_eq!(finish(script.task("echo(1)")), "1");
        }
    });
}
