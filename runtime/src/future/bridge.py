"""The asyncio side of `Task`, `AsyncIter` and `Python::awaitable`.

Several threads use the two tables here, each with single operations that are atomic.
"""

from __future__ import annotations

import asyncio
import contextlib
import contextvars
import inspect
import os
import sys
import types
import weakref

# By name, since coroutines are closed during finalisation, when `asyncio` may have been emptied.
from asyncio import CancelledError, _get_running_loop
from collections.abc import Coroutine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from asyncio import AbstractEventLoop as Loop
    from typing import Any, Awaitable, Callable, Iterable

    AnyCoroutine = Coroutine[Any, Any, Any]

    class Rust:
        """The functions of `bridge.rs`. Links, signals and futures are opaque Rust values."""

        def own_loop(self) -> Loop:
            """Give the loop for callers that have none."""

        def keep_checking(self) -> None:
            """Have the relay call `check_loops`, and `notify` when it is asked to."""

        def refuse_at_exit(self) -> None:
            """Raise if `end_exit` has been called, or is about to be."""

        def step(self, links: object, method: Callable[..., Any], args: tuple[Any, ...]) -> Any:
            """Call `method`, which the interrupts of these jobs can reach."""

        def has_ended(self, link: object) -> bool:
            """Say whether the Rust future has been completed."""

        def was_cancelled(self, link: object) -> bool:
            """Say whether Rust has dropped or interrupted the task."""

        def take_cancellation(self, link: object) -> bool:
            """Say whether it has done so since the last call."""

        def succeed(self, link: object, value: object) -> bool:
            """Complete the Rust future with a value. False if it has been dropped."""

        def fail(self, link: object, exception: BaseException) -> bool:
            """Complete the Rust future with an exception. False if it has been dropped."""

        def abandon(self, link: object) -> bool:
            """Complete the Rust future with the error that says Python has ended."""

        def put_item(self, link: object, request: object, item: object) -> bool:
            """Answer the signal `request` with an item. False if the iterator has been dropped."""

        def poll(self, future: object) -> tuple[tuple[Any] | None, bool, int | None]:
            """Give the future's output if it is ready, and the last two arguments of `Waiter`."""

        def drop_future(self, future: object) -> list[int]:
            """Drop the future now, and give the keys that this has notified."""

        def signal_of(self, future: object) -> object:
            """Give the signal that is the future's waker."""

        def key_of(self, signal: object) -> int:
            """Give the key that `notify` gets when the signal is woken."""

        def is_woken(self, signal: object) -> bool:
            """Say whether the signal has been woken since it was last answered."""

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
# The links of the job that the running code is part of, and of the jobs that started that one.
current_links: contextvars.ContextVar[tuple[object, ...]]
current_links = contextvars.ContextVar("python_capi.task", default=())
# Whether exit has begun to cancel tasks, and whether it has given up on those that are left.
is_exiting = has_exited = False


def add_pending(key: int, entry: Job | Waiter) -> None:
    """File `entry`. The order matters: a check that misses one step is followed by another."""
    pending[key] = entry
    loops.add(weakref.ref(entry.loop))
    rust.keep_checking()


def notify(keys: list[int]) -> None:
    """Have each of these entries notified on its loop's thread."""
    batches: dict[Loop, list[int]] = {}
    for key in keys:
        entry = pending.get(key)
        if entry is not None:
            batches.setdefault(entry.loop, []).append(key)
    for loop, batch in batches.items():
        # If the loop is closed, `check_loops` deals with the entries.
        with contextlib.suppress(RuntimeError):
            loop.call_soon_threadsafe(notify_here, batch)


def notify_here(keys: list[int]) -> None:
    """Notify those of the entries that belong to the running loop."""
    loop = _get_running_loop()
    for key in keys:
        entry = pending.get(key)
        if entry is not None and entry.loop is loop:
            entry.notify()


def jobs_among(keys: Iterable[int], loop: Loop) -> list[Job]:
    """Give the jobs of `loop` that have these keys, and have not ended."""
    return [job for job in map(pending.get, keys) if isinstance(job, Job) and job.loop is loop]


def cancelled_jobs(loop: Loop) -> list[Job]:
    """Give the jobs of `loop` that Rust has cancelled, and that have not ended."""
    return [job for job in jobs_among(pending.copy(), loop) if rust.was_cancelled(job.link)]


def job_names(loop: Loop) -> list[str]:
    """Name the jobs of `loop`. Without a GIL, a look at a running task would wait for its step."""
    return sorted({job.name for job in jobs_among(pending.copy(), loop)})


def release(is_lost: Callable[[Loop], bool]) -> None:
    """Give up what is pending on the loops that will never run again."""
    for key, entry in pending.copy().items():
        if is_lost(entry.loop) and pending.pop(key, None) is not None:
            entry.release()


def check_loops() -> bool:
    """Give up what is pending on closed loops. Return whether nothing is left pending."""
    closed = {ref for ref in loops.copy() if getattr(ref(), "is_closed", lambda: True)()}
    if closed:
        loops.difference_update(closed)
        # Exit closes our own loop, perhaps before a slow relay stops. A freed task would warn.
        release(lambda loop: loop.is_closed() and not has_exited)
    return not pending


def begin_exit() -> None:
    """Have Rust told that Python has ended, and not that its task was cancelled."""
    global is_exiting
    is_exiting = True


def end_exit(own_loop: Loop | None) -> None:
    """Tell Rust that no job will end, and let Python free the tasks, with the files they reach."""
    global has_exited
    has_exited = True
    for entry in pending.copy().values():
        if isinstance(entry, Job):
            rust.abandon(entry.link)

    def is_idle(loop: Loop) -> bool:
        return loop is not own_loop and not loop.is_running()

    tasks: list[Any] = [entry.task for entry in pending.copy().values() if is_idle(entry.loop)]
    release(is_idle)
    # The collector would close them too, but perhaps after the raw file under a buffer of theirs.
    for task in dict.fromkeys(filter(None, tasks)):
        try:
            task._coro.close()
        except Exception as error:
            message = "A task failed as it was closed at exit"
            task.get_loop().call_exception_handler({"message": message, "exception": error})

    class LastRelease:
        """Finalisation frees this once it has stopped the threads that run the other loops."""

        def __del__(self) -> None:
            release(lambda loop: loop is not own_loop)

    if any(entry.loop is not own_loop for entry in pending.copy().values()):
        sys.modules[f"python_capi.pending_{id(rust)}"] = LastRelease()  # type: ignore[assignment]


def forget_parent() -> None:
    """Set the tables aside. Without a GIL, the child of a fork may have inherited them locked."""
    global pending, loops
    inherited.append((pending, loops))
    pending, loops = {}, set()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=forget_parent)


class Proxy(AnyCoroutine):
    """Stands for a coroutine. Its name and frame are what asyncio and debuggers see."""

    __slots__ = ("__weakref__", "awaiter", "coroutine")
    coroutine: Any

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        """Pass `inspect.iscoroutine`, by which frameworks decide whether to await a result."""
        return types.CoroutineType

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "coroutine"), name)

    def __repr__(self) -> str:
        return repr(self.coroutine)

    def __await__(self) -> Any:
        # `anext` with a default calls this again for each step, so only another task is refused.
        loop = _get_running_loop()
        task = None if loop is None else id(asyncio.current_task(loop))
        if self.coroutine.cr_await is None:
            self.awaiter = task
        elif task is not None and task != getattr(self, "awaiter", None):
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

    __slots__ = ("links",)

    def __init__(self, coroutine: AnyCoroutine, links: object) -> None:
        self.coroutine, self.links = coroutine, links

    def step(self, method: Callable[..., Any], args: tuple[Any, ...]) -> Any:
        return rust.step(self.links, method, args)


def watch_child(coroutine: AnyCoroutine) -> AnyCoroutine:
    """Give what a new task should run in place of `coroutine`."""
    links = current_links.get()
    if not links or type(coroutine) is Job or not asyncio.iscoroutine(coroutine):
        return coroutine
    return Child(coroutine, links)


class Job(Proxy):
    """The coroutine of a task that Rust waits for. However it ends, Rust gets the outcome."""

    __slots__ = ("awaitable", "key", "link", "links", "loop", "name", "task")

    def __init__(self, key: int, link: object, awaitable: Awaitable[Any], loop: Loop) -> None:
        self.key, self.link, self.loop = key, link, loop
        self.links = (link, *[each for each in current_links.get() if not rust.has_ended(each)])
        # The awaitable, until the first step.
        self.awaitable: Any = awaitable
        self.coroutine = await_one(awaitable)
        self.name = str(getattr(awaitable, "__qualname__", "awaitable"))
        self.coroutine.__qualname__ = self.name
        self.task: asyncio.Task[Any] | None = None

    def start(self) -> None:
        """Make the task, in the caller's context."""
        current_links.set(self.links)
        try:
            self.task = self.loop.create_task(self)
        except BaseException as error:
            self.fail(error)
        # An eager task has taken its first step already.
        self.notify()

    def notify(self) -> bool:
        """Pass on Rust's cancellation, after the first step: else no `finally` block would run."""
        if self.task is None or self.awaitable is not None:
            return False
        return rust.take_cancellation(self.link) and self.task.cancel()

    def release(self) -> None:
        """Give up, since the loop will not run again."""
        self.fail(RuntimeError("the event loop was closed before the task ended"))

    def send(self, value: object) -> Any:
        # A cancellation that is still on its way takes the place of this step, as one that came
        # in time would. After a bare `yield`, asyncio throws it in.
        if self.notify():
            return None
        self.awaitable = None
        return self.step(self.coroutine.send, (value,))

    def throw(self, *args: Any) -> Any:
        return None if self.notify() else self.step(self.coroutine.throw, args)

    def close(self) -> None:
        self.coroutine.close()

    def step(self, method: Callable[..., Any], args: tuple[Any, ...]) -> Any:
        try:
            awaited = rust.step(self.links, method, args)
        except StopIteration as stop:
            self.forget()
            rust.succeed(self.link, stop.value)
        except BaseException as error:
            self.fail(error)
            if isinstance(error, CancelledError):
                raise CancelledError(*error.args) from None
        else:
            self.notify()
            return awaited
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
        if is_exiting and isinstance(error, CancelledError):
            rust.abandon(self.link)
        was_asked_for = isinstance(error, (CancelledError, KeyboardInterrupt))
        if not rust.fail(self.link, error) and not was_asked_for:
            message = "A task failed after Rust had dropped its future"
            self.loop.call_exception_handler({"message": message, "exception": error})


async def await_one(awaitable: Awaitable[Any]) -> Any:
    """Await as the statement does, with its checks."""
    return await awaitable


def close_unstarted(awaitable: object) -> None:
    """Close a coroutine that will never run, so that it does not warn of never being awaited."""
    if isinstance(awaitable, types.CoroutineType):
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
        running = _get_running_loop()
        if loop is None:
            loop = rust.own_loop() if running is None else running
        elif not hasattr(loop, "call_soon_threadsafe"):
            raise TypeError(f"expected an event loop, got {type(loop).__name__}")
        job = Job(key, link, awaitable, loop)
        add_pending(key, job)
        rust.refuse_at_exit()
        if loop is running:
            contextvars.copy_context().run(job.start)
        else:
            loop.call_soon_threadsafe(job.start)
    except BaseException:
        if job is not None:
            job.forget()
            job.close()
        close_unstarted(awaitable)
        raise


class Waiter(asyncio.Future):  # type: ignore[type-arg]
    """A coroutine's wait for a signal, which may be the waker of the Rust future `future`.

    Cancelling a task cancels at once the one that it awaits. This does so for a future that
    `has_tasks`; `only_job` is the key of the one that it awaits, if it has started no other.
    """

    # The task to which a cancellation was passed on, until it is seen to have ended.
    passed_to: asyncio.Task[Any] | None = None
    # What `drop_future` gave, if a cancellation has called it.
    notified: list[int] | None = None

    def __init__(
        self, signal: object, future: object, has_tasks: bool, only_job: int | None
    ) -> None:
        self.loop = asyncio.get_running_loop()
        super().__init__(loop=self.loop)
        self.task = asyncio.current_task(self.loop)
        self.signal, self.future = signal, future
        self.has_tasks, self.only_job = has_tasks, only_job

    def notify(self) -> None:
        """End the wait. The relay may be late, with a wake that has been answered."""
        if not self.done() and rust.is_woken(self.signal):
            self.set_result(None)

    def release(self) -> None:
        """Drop the future, whose handles may be part of a cycle that the collector cannot see."""
        if self.future is not None and self.notified is None:
            self.notified = []
            try:
                self.notified = rust.drop_future(self.future)
            except Exception as error:
                message = "A Rust future failed as it was dropped"
                self.loop.call_exception_handler({"message": message, "exception": error})

    def cancel(self, *args: Any, **kwargs: Any) -> bool:
        if self.only_job is not None and not self.done():
            for job in jobs_among([self.only_job], self.loop):
                if job.task is not None:
                    self.passed_to = job.task
                    return job.task.cancel(*args, **kwargs)
        if self.has_tasks:
            self.release()
        return super().cancel(*args, **kwargs)

    async def wait(self) -> None:
        """Wait until the signal is woken. If it already is, let the other tasks have a turn."""
        key = rust.key_of(self.signal)
        try:
            add_pending(key, self)
            if not rust.begin_waiting(self.signal):
                self.loop.call_soon(self.notify)
            await self
            if self.passed_to is not None and self.passed_to.done():
                # This raises, unless the task has caught the cancellation.
                self.passed_to.result()
                self.passed_to = None
            if self.notified is not None:
                # The future is gone, though the cancellation was withdrawn.
                raise CancelledError
        except CancelledError:
            self.release()
            jobs = jobs_among(self.notified or (), self.loop)
            if jobs:
                tasks = [job.task for job in jobs if job.task is not None]
                await asyncio.gather(*tasks, return_exceptions=True)
            raise
        finally:
            pending.pop(key, None)
            self.task = None


def special_method(instance: object, name: str) -> Any:
    """Look a method up as the interpreter does: in the class alone, and then bound if it can be."""
    for cls in type(instance).__mro__:
        if name in vars(cls):
            method = vars(cls)[name]
            bind = getattr(type(method), "__get__", None)
            return method if bind is None else bind(method, instance, type(instance))
    return None


def iterate(iterable: Any, link: object, request: object) -> AnyCoroutine:
    """Give the coroutine of the job that runs an `async for`."""
    begin = special_method(iterable, "__aiter__")
    if begin is None:
        raise TypeError(f"expected an async iterable, got {type(iterable).__name__}")
    iterator = begin()
    if special_method(iterator, "__anext__") is None:
        raise TypeError(f"__aiter__ gave {type(iterator).__name__}, which has no __anext__")
    return send_items(iterator, link, request)


async def send_items(iterator: Any, link: object, request: object) -> None:
    """Fetch one item for each request."""
    try:
        while True:
            await Waiter(request, None, False, None).wait()
            if not rust.put_item(link, request, await special_method(iterator, "__anext__")()):
                break
    except StopAsyncIteration:
        pass
    finally:
        if type(iterator) is types.AsyncGeneratorType:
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
    passed_to = awaited = None
    try:
        while True:
            output, has_tasks, only_job = rust.poll(future)
            if passed_to is not None and (output is not None or only_job != awaited):
                # The future no longer awaits the task that was to answer the cancellation.
                await asyncio.gather(passed_to, return_exceptions=True)
                raise CancelledError
            if output is not None:
                return output[0]
            waiter = Waiter(rust.signal_of(future), future, has_tasks, only_job)
            waiter.passed_to = passed_to
            await waiter.wait()
            passed_to, awaited = waiter.passed_to, only_job
    finally:
        rust.drop_future(future)
