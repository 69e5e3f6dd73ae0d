"""The event loop for callers that have none."""

from __future__ import annotations

import asyncio
import contextlib
import sys
import threading

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    def watch_child(coroutine: Any) -> Any:
        """Stand for the function of `bridge.py`, which `bridge.rs` gives to this file."""


# How long finalisation waits for the loop to get to the end of its round, in seconds.
STOP_LIMIT = 0.25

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


Executor: Any = None
# This import is refused once Python has begun to shut down.
with contextlib.suppress(RuntimeError):
    from concurrent.futures import thread

    class DaemonExecutor(thread.ThreadPoolExecutor):
        """Runs `asyncio.to_thread` and name look-ups on threads that exit does not wait for."""

        def submit(*args: Any, **kwargs: Any) -> Any:
            future = thread.ThreadPoolExecutor.submit(*args, **kwargs)
            joined_at_exit = getattr(thread, "_threads_queues", {})
            for worker in list(args[0]._threads):
                joined_at_exit.pop(worker, None)
            return future

    Executor = DaemonExecutor


class OwnLoop:
    """Made and run on the loop's thread."""

    def __init__(self) -> None:
        self.loop = asyncio.new_event_loop()
        self.loop.set_task_factory(make_task)
        if Executor is not None:
            self.loop.set_default_executor(Executor(thread_name_prefix="asyncio"))
        self.is_stopping = False
        self.has_stopped = threading.Event()

    def run(self) -> None:
        """Run until Python finalises, even if a task calls `stop` or `sys.exit`."""
        try:
            while not self.is_stopping:
                try:
                    self.loop.run_forever()
                except Exception:
                    # The loop itself is broken. Closing it fails what is pending.
                    self.loop.close()
                    raise
                except BaseException:
                    # The task that raised it has it as its exception too.
                    continue
        finally:
            self.has_stopped.set()

    def stop(self) -> None:
        """Stop between two callbacks. Python aborts if it ends a thread that is inside `print`."""
        self.is_stopping = True
        if not self.has_stopped.is_set():
            self.loop.call_soon_threadsafe(self.loop.stop)
            self.has_stopped.wait(STOP_LIMIT)
