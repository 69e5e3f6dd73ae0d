"""The event loop for callers that have none."""

from __future__ import annotations

import asyncio
import atexit
import contextlib
import logging
import os
import sys
import threading

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Coroutine

    # These stand for functions of `bridge.py`, which `bridge.rs` gives to this file.

    def watch_child(coroutine: Any) -> Any: ...

    def cancelled_jobs(loop: asyncio.AbstractEventLoop) -> Any: ...

    def job_names(loop: asyncio.AbstractEventLoop) -> Any: ...

    wait_limit: float | None = None


# How long exit waits for cancelled tasks, in seconds. Even an idle loop needs a moment to answer.
LIMIT = 10.0 if wait_limit is None else min(max(wait_limit, 0.25), 10.0)

# The policy is made under a lock, which a later fork must not find held.
for name in ("_get_event_loop_policy", "get_event_loop_policy"):
    if hasattr(asyncio.events, name):
        getattr(asyncio.events, name)()
        break

Task: Any = asyncio.Task
if sys.version_info[:2] == (3, 7):

    def wake_up(task: Any, _future: object) -> None:
        """Resume `task`. Python 3.7 never does if what it awaits has raised a `SystemExit`."""
        task._Task__step()

    Task = type("Task", (vars(asyncio.tasks)["_PyTask"],), {"_Task__wakeup": wake_up})


def make_task(loop: asyncio.AbstractEventLoop, coroutine: Any, **options: Any) -> Any:
    """Make a task that can be interrupted with the one that made it."""
    return Task(watch_child(coroutine), loop=loop, **options)


# Imported now, since a fork must not find it half imported. It is refused once exit has begun.
with contextlib.suppress(RuntimeError):
    import concurrent.futures.thread  # noqa: F401


class OwnLoop:
    """Made and run on the loop's thread."""

    def __init__(self) -> None:
        self.loop = asyncio.new_event_loop()
        self.loop.set_task_factory(make_task)
        self.process = os.getpid()
        self.is_stopping = False
        # `threads.rs` releases this when `run` has returned.
        self.running = threading.Lock()
        self.running.acquire()
        # Executors stop through the same list, later, so `finally` blocks can still use them.
        with contextlib.suppress(RuntimeError):
            getattr(threading, "_register_atexit", atexit.register)(self.end_cancelled_tasks)

    def run(self) -> None:
        """Run until exit, even if a task calls `stop` or `sys.exit`."""
        try:
            while not self.is_stopping:
                try:
                    self.loop.run_forever()
                except Exception:
                    # The loop itself is broken. Closing it fails what is pending.
                    raise
                except BaseException:
                    # The task that raised it has it as its exception too.
                    continue
        finally:
            # The loop's callbacks would keep a script's globals alive, and its files unflushed.
            self.loop.set_exception_handler(None)
            self.loop.close()

    def end_cancelled_tasks(self) -> None:
        """Wait for the tasks that Rust has dropped."""

        async def wait() -> None:
            tasks = [job.task for job in cancelled_jobs(self.loop) if job.task is not None]
            if tasks:
                await asyncio.wait(tasks)

        if self.process == os.getpid() and cancelled_jobs(self.loop):
            self.finish(wait())

    def end_tasks(self) -> None:
        """Cancel the tasks, wait for them, and close async generators, as `asyncio.run` does."""

        async def cancel() -> None:
            tasks = asyncio.all_tasks() - {asyncio.current_task()}
            for task in tasks - {job.task for job in cancelled_jobs(self.loop)}:
                task.cancel()
            if tasks:
                await asyncio.wait(tasks)
            await self.loop.shutdown_asyncgens()

        if not self.finish(cancel()) and not self.loop.is_closed():
            names = ", ".join(job_names(self.loop)) or "some that Python code made"
            message = "python-capi: exiting before these tasks have ended: %s"
            logging.getLogger("asyncio").warning(message, names)

    def finish(self, coroutine: Coroutine[Any, Any, None]) -> bool:
        """Run `coroutine` on the loop, and say whether it has ended in time."""
        if self.loop.is_closed() or asyncio._get_running_loop() is self.loop:
            coroutine.close()
            return False
        ended = threading.Event()

        def start() -> None:
            task: Any = self.loop.create_task(coroutine)
            # If the time runs out, it is the user's tasks that are reported.
            task._log_destroy_pending = False
            task.add_done_callback(lambda _: ended.set())

        self.loop.call_soon_threadsafe(start)
        return ended.wait(LIMIT)

    def stop(self, limit: float) -> None:
        """Stop between two callbacks. Python aborts if it ends a thread that is inside `print`."""
        self.is_stopping = True
        # The loop may have been closed.
        with contextlib.suppress(RuntimeError):
            self.loop.call_soon_threadsafe(self.loop.stop)
        self.running.acquire(timeout=limit)
