//! Async iterators.

use std::task::{Context, Waker};

use python_capi::future::AsyncIter;

use crate::support::block_on;
use crate::{Script, finish, shown, tokio};

fn iterate(script: &Script, iterable: &str) -> AsyncIter {
    script.with(|scope| scope.eval(iterable)?.into_async_iter())
}

async fn all(mut items: AsyncIter) -> Vec<String> {
    let mut texts = Vec::new();
    while let Some(item) = items.next().await {
        texts.push(shown(item));
    }
    assert!(items.next().await.is_none());
    texts
}

#[test]
fn items_come_in_order_and_an_error_is_the_last() {
    let script = Script::new(
        "
async def items(error):
    yield None
    yield await echo(2)
    if error: raise error
class Countdown:
    left = 2
    def __aiter__(self): return self
    async def __anext__(self):
        if not self.left: raise StopAsyncIteration
        self.left -= 1
        return self.left",
    );
    assert_eq!(
        block_on(all(iterate(&script, "items(None)"))),
        ["None", "2"]
    );
    assert_eq!(
        tokio().block_on(all(iterate(&script, "Countdown()"))),
        ["1", "0"]
    );
    let failing = iterate(&script, "items(SystemExit(1))");
    assert_eq!(block_on(all(failing)), ["None", "2", "SystemExit: 1"]);
}

#[test]
fn what_cannot_be_iterated_is_refused_at_once() {
    Script::new("class Broken:\n def __aiter__(self): return 1").with(|scope| {
        for (text, message) in [
            ("[1]", "TypeError: expected an async iterable, got list"),
            (
                "Broken()",
                "TypeError: __aiter__ gave int, which has no __anext__",
            ),
        ] {
            assert_eq!(
                scope.eval(text)?.into_async_iter().unwrap_err().to_string(),
                message
            );
        }
        Ok(())
    });
}

#[test]
fn one_task_fetches_on_request_and_closes_the_generator() {
    let script = Script::new(
        "
tasks = []
async def items():
    try:
        while True:
            tasks.append(asyncio.current_task())
            yield len(tasks)
    finally:
        await asyncio.sleep(0)
        ended.set()
generator = items()",
    );
    let mut items = iterate(&script, "generator");
    for count in 0..3 {
        finish(script.task("asyncio.sleep(0.002)"));
        assert_eq!(script.eval::<usize>("len(tasks)"), count);
        assert_eq!(
            shown(block_on(items.next()).unwrap()),
            (count + 1).to_string()
        );
    }
    drop(items);
    script.wait_for("ended");
    assert_eq!(script.eval::<usize>("len(set(tasks))"), 1);
}

#[test]
fn an_item_that_was_asked_for_is_not_lost() {
    let script = Script::new("async def items():\n for n in range(200): yield n");
    let mut items = iterate(&script, "items()");
    let mut context = Context::from_waker(Waker::noop());
    for n in 0..200 {
        let early = std::pin::pin!(items.next()).poll(&mut context);
        let item = match early {
            std::task::Poll::Ready(item) => item,
            std::task::Poll::Pending => block_on(items.next()),
        };
        assert_eq!(shown(item.unwrap()), n.to_string());
    }
}

#[test]
fn special_methods_are_looked_up_as_async_for_does() {
    let script = Script::new(
        "
from unittest import mock
left = [2, 1]
class Unbound:
    __aiter__ = classmethod(lambda cls: cls())
    @staticmethod
    async def __anext__():
        if not left: raise StopAsyncIteration
        return left.pop()
mocked = mock.MagicMock()
if sys.version_info < (3, 8): type(mocked).__aiter__ = mock.Mock(return_value=Unbound())
else: mocked.__aiter__.return_value = [1, 2]",
    );
    for iterable in ["Unbound()", "mocked"] {
        assert_eq!(block_on(all(iterate(&script, iterable))), ["1", "2"]);
        script.run("left = [2, 1]");
    }
}

#[test]
fn a_dropped_iterator_ends_though_it_swallows_the_cancellation() {
    let script = Script::new(
        "
async def items():
    try:
        with contextlib.suppress(asyncio.CancelledError):
            started.set()
            await asyncio.sleep(600)
        yield
    finally: ended.set()",
    );
    let mut items = iterate(&script, "items()");
    let mut context = Context::from_waker(Waker::noop());
    assert!(items.poll_next(&mut context).is_pending());
    script.wait_for("started");
    drop(items);
    script.wait_for("ended");
}
