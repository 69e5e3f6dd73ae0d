"""The asyncio side of `Task`, `AsyncIter` and `Python::awaitable`.

Several threads use the two tables here, each with single operations that are atomic.
"""

from __future__ import annotations

import asyncio
import contextlib
import contextvars
import inspect
import os
import types
import weakref
from collections.abc import Coroutine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from asyncio import AbstractEventLoop as Loop
    from typing import Any, Awaitable, Callable

    AnyCoroutine = Coroutine[Any, Any, Any]

    class Rust:
        """The functions of `bridge.rs`. Links, signals and futures are opaque Rust values."""

        def own_loop(self) -> Loop:
            """Give the loop for callers that have none."""

        def keep_checking(self) -> None:
            """Have the relay call `check_loops`, and `notify` when it is asked to."""

        def refuse_at_exit(self) -> None:
            """Raise if `abandon_tasks` has been called, or is about to be."""

        def step(self, link: object, method: Callable[..., Any], args: tuple[Any, ...]) -> Any:
            """Call `method`, which the task's interrupts can reach."""

        def succeed(self, link: object, value: object) -> bool:
            """Complete the Rust future with a value. False if it has been dropped."""

        def fail(self, link: object, exception: BaseException) -> bool:
            """Complete the Rust future with an exception. False if it has been dropped."""

        def abandon(self, link: object) -> bool:
            """Complete the Rust future with the error that says Python has ended."""

        def put_item(self, link: object, request: object, item: object) -> None:
            """Answer the signal `request` with an item."""

        def poll(self, future: object) -> tuple[Any] | None:
            """Give the future's output, if it is ready."""

        def drop_future(self, future: object) -> None:
            """Drop the future now."""

        def signal_of(self, future: object) -> object:
            """Give the signal that is the future's waker."""

        def key_of(self, signal: object) -> int:
            """Give the key that `notify` gets when the signal is woken."""

        def begin_waiting(self, signal: object) -> bool:
            """Have the signal's next wake notified. False if it is already woken."""

    # Given by `bridge.rs`.
    rust = Rust()
else:
    AnyCoroutine = Coroutine

# What Rust can still cancel or wake, by key. A loop's own references to its tasks are weak.
pending: dict[int, Job | Waiter] = {}
# The loops that anything has been pending on, until they are seen closed.
loops: set[weakref.ref[Loop]] = set()
# What was pending in the parent of a fork. Freeing it would run its `finally` blocks here too.
inherited: list[object] = []
# The link of the job that the running code is part of.
current_link: contextvars.ContextVar[object] = contextvars.ContextVar("python_capi.task")


def add_pending(key: int, entry: Job | Waiter) -> None:
    """File `entry`. The order matters: a check that misses one step is followed by another."""
    pending[key] = entry
    loops.add(weakref.ref(entry.loop))
    rust.keep_checking()


def notify(keys: list[int]) -> None:
    """Have each of these entries notified on its loop's thread."""
    batches: dict[Loop, list[Job | Waiter]] = {}
    for key in keys:
        entry = pending.get(key)
        if entry is not None:
            batches.setdefault(entry.loop, []).append(entry)
    for loop, batch in batches.items():
        # If the loop is closed, `check_loops` deals with the entries.
        with contextlib.suppress(RuntimeError):
            loop.call_soon_threadsafe(notify_each, batch)


def notify_each(batch: list[Job | Waiter]) -> None:
    """Notify entries of the running loop."""
    for entry in batch:
        entry.notify()


def check_loops() -> bool:
    """Give up what is pending on closed loops. Return whether nothing is left pending."""
    closed = {ref for ref in loops.copy() if getattr(ref(), "is_closed", lambda: True)()}
    if closed:
        loops.difference_update(closed)
        for key, entry in pending.copy().items():
            if entry.loop.is_closed():
                was_pending = pending.pop(key, None) is not None
                if was_pending and isinstance(entry, Job):
                    entry.fail(RuntimeError("the event loop was closed before the task ended"))
    return not pending


def abandon_tasks() -> None:
    """Tell Rust that no job will end. They stay filed, so that finalisation runs none of them."""
    for entry in pending.copy().values():
        if isinstance(entry, Job):
            rust.abandon(entry.link)


def forget_parent() -> None:
    """Set the tables aside. Without a GIL, the child of a fork may have inherited them locked."""
    global pending, loops
    inherited.append((pending, loops))
    pending, loops = {}, set()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=forget_parent)


class Proxy(AnyCoroutine):
    """Stands for a coroutine. Its name and frame are what asyncio and debuggers see."""

    __slots__ = ("__weakref__", "coroutine")
    coroutine: Any

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "coroutine"), name)

    def __repr__(self) -> str:
        return repr(self.coroutine)

    def __await__(self) -> Any:
        if self.coroutine.cr_await is not None:
            raise RuntimeError("coroutine is being awaited already")
        return self.coroutine.__await__()

    def send(self, value: object) -> Any:
        return self.step(self.coroutine.send, (value,))

    def throw(self, *args: Any) -> Any:
        return self.step(self.coroutine.throw, args)

    def close(self) -> None:
        self.step(self.coroutine.close, ())

    def step(self, method: Callable[..., Any], args: tuple[Any, ...]) -> Any:
        """Call one of the coroutine's three methods."""
        raise NotImplementedError


class Child(Proxy):
    """The coroutine of a task that a job made, which is interrupted with the job."""

    __slots__ = ("link",)

    def __init__(self, coroutine: AnyCoroutine, link: object) -> None:
        self.coroutine, self.link = coroutine, link

    def step(self, method: Callable[..., Any], args: tuple[Any, ...]) -> Any:
        return rust.step(self.link, method, args)


def watch_child(coroutine: AnyCoroutine) -> AnyCoroutine:
    """Give what a new task should run in place of `coroutine`."""
    link = current_link.get(None)
    if link is None or type(coroutine) is Job or not asyncio.iscoroutine(coroutine):
        return coroutine
    return Child(coroutine, link)


class Job(Proxy):
    """The coroutine of a task that Rust waits for. However it ends, Rust gets the outcome."""

    __slots__ = ("awaitable", "key", "link", "loop", "task")

    def __init__(self, key: int, link: object, awaitable: Awaitable[Any], loop: Loop) -> None:
        self.key, self.link, self.loop = key, link, loop
        # The awaitable, until the first step.
        self.awaitable: Any = awaitable
        self.coroutine = await_one(awaitable)
        self.coroutine.__qualname__ = getattr(awaitable, "__qualname__", "awaitable")
        self.task: asyncio.Task[Any] | None = None

    def start(self) -> None:
        """Make the task, in the caller's context."""
        current_link.set(self.link)
        try:
            self.task = self.loop.create_task(self)
        except BaseException as error:
            self.fail(error)

    def notify(self) -> None:
        """Cancel the task, after its first step: otherwise no `finally` block would run."""
        if self.task is not None:
            self.loop.call_soon(self.task.cancel)

    def send(self, value: object) -> Any:
        self.awaitable = None
        return self.step(self.coroutine.send, (value,))

    def close(self) -> None:
        self.coroutine.close()

    def step(self, method: Callable[..., Any], args: tuple[Any, ...]) -> Any:
        try:
            return rust.step(self.link, method, args)
        except StopIteration as stop:
            self.forget()
            rust.succeed(self.link, stop.value)
        except BaseException as error:
            self.fail(error)
            if isinstance(error, asyncio.CancelledError):
                raise asyncio.CancelledError from None
        # An error is not raised again: `SystemExit` and `KeyboardInterrupt` would stop the loop.
        raise StopIteration

    def forget(self) -> None:
        """Let go of what keeps the job alive."""
        pending.pop(self.key, None)
        self.task = None

    def fail(self, error: BaseException) -> None:
        """Give `error` to Rust, or to the loop's handler if Rust no longer waits."""
        self.forget()
        if self.awaitable is not None:
            self.coroutine.close()
            close_unstarted(self.awaitable)
        while error.__traceback__ and error.__traceback__.tb_frame.f_globals is globals():
            error.__traceback__ = error.__traceback__.tb_next
        was_asked_for = isinstance(error, (asyncio.CancelledError, KeyboardInterrupt))
        if not rust.fail(self.link, error) and not was_asked_for:
            message = "A task failed after Rust had dropped its future"
            self.loop.call_exception_handler({"message": message, "exception": error})


async def await_one(awaitable: Awaitable[Any]) -> Any:
    """Await as the statement does, with its checks."""
    return await awaitable


def close_unstarted(awaitable: object) -> None:
    """Close a coroutine that will never run, so that it does not warn of never being awaited."""
    if isinstance(awaitable, (types.CoroutineType, RustCoroutine)):
        coroutine: Any = awaitable
        if coroutine.cr_await is None and not coroutine.cr_running:
            coroutine.close()


def submit(key: int, link: object, awaitable: Any, loop: Loop | None) -> None:
    """Have `awaitable` run as a job."""
    if type(awaitable) is not types.CoroutineType:
        if not inspect.isawaitable(awaitable):
            hint = "; call it first" if callable(awaitable) else ""
            raise TypeError(f"expected an awaitable, got {type(awaitable).__name__}{hint}")
        if loop is None and asyncio.isfuture(awaitable):
            loop = awaitable.get_loop()
    job = None
    try:
        running = asyncio._get_running_loop()
        if loop is None:
            loop = rust.own_loop() if running is None else running
        elif not hasattr(loop, "call_soon_threadsafe"):
            raise TypeError(f"expected an event loop, got {type(loop).__name__}")
        job = Job(key, link, awaitable, loop)
        add_pending(key, job)
        rust.refuse_at_exit()
        if loop is running:
            loop.call_soon(job.start)
        else:
            loop.call_soon_threadsafe(job.start)
    except BaseException:
        if job is not None:
            job.forget()
            job.close()
        close_unstarted(awaitable)
        raise


class Waiter:
    """A coroutine's wait for a signal."""

    __slots__ = ("future", "loop")

    def __init__(self) -> None:
        self.loop = asyncio.get_running_loop()
        self.future: asyncio.Future[None] = self.loop.create_future()

    def notify(self) -> None:
        """End the wait, unless it has been cancelled."""
        if not self.future.done():
            self.future.set_result(None)


async def wait(signal: object) -> None:
    """Wait until `signal` is woken. If it already is, let the loop's other tasks have a turn."""
    key, waiter = rust.key_of(signal), Waiter()
    try:
        add_pending(key, waiter)
        await (waiter.future if rust.begin_waiting(signal) else asyncio.sleep(0))
    finally:
        pending.pop(key, None)


def iterate(iterable: Any, link: object, request: object) -> AnyCoroutine:
    """Give the coroutine of the job that runs an `async for`."""
    if not hasattr(type(iterable), "__aiter__"):
        raise TypeError(f"expected an async iterable, got {type(iterable).__name__}")
    iterator = type(iterable).__aiter__(iterable)
    if not hasattr(type(iterator), "__anext__"):
        raise TypeError(f"__aiter__ gave {type(iterator).__name__}, which has no __anext__")
    return send_items(iterator, link, request)


async def send_items(iterator: Any, link: object, request: object) -> None:
    """Fetch one item for each request."""
    try:
        while True:
            await wait(request)
            rust.put_item(link, request, await type(iterator).__anext__(iterator))
    except StopAsyncIteration:
        pass
    finally:
        if inspect.isasyncgen(iterator):
            await iterator.aclose()


class RustCoroutine(Proxy):
    """A Rust future. A real coroutine polls it, so the errors and warnings are Python's own."""

    __slots__ = ("future",)

    def __init__(self, future: object, name: str) -> None:
        self.future = future
        self.coroutine = poll_until_ready(future)
        self.coroutine.__qualname__, self.coroutine.__name__ = name, name.rpartition(".")[2]

    def send(self, value: object) -> Any:
        return self.coroutine.send(value)

    def step(self, method: Callable[..., Any], args: tuple[Any, ...]) -> Any:
        try:
            return method(*args)
        finally:
            # Cancelled before its start, the coroutine runs no `finally` block, and the
            # exception's traceback would keep the future alive.
            if self.coroutine.cr_frame is None:
                rust.drop_future(self.future)


async def poll_until_ready(future: object) -> Any:
    """Poll a Rust future each time that it is woken."""
    try:
        while True:
            output = rust.poll(future)
            if output is not None:
                return output[0]
            await wait(rust.signal_of(future))
    finally:
        rust.drop_future(future)
