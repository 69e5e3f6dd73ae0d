"""Python's threads at exit. `threading._shutdown` has no time limit, and needs the main thread."""

from __future__ import annotations

import _thread
import atexit
import gc
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

# Threads that have not stopped after so many pauses, of so many seconds, are taken to be blocked.
QUIET_POLLS, POLL = 20, 0.001


def begin_waiting(has_limit: bool) -> Callable[[float | None], str | None]:
    """Stop the executors, end the main thread, and join the threads that are no daemons.

    The result waits for that, for so many seconds, and gives the names of the threads left.
    """
    threading: Any = sys.modules["threading"]
    exiting, main = threading._active.get(_thread.get_ident()), threading.main_thread()
    if exiting not in (None, main):
        # It may be an executor's worker, which the executor joins.
        exiting.join = lambda timeout=None: None
    stops = list(getattr(threading, "_threading_atexits", ()))
    threading._SHUTTING_DOWN = True
    for name in ("concurrent.futures.process", "concurrent.futures.thread"):
        executors = sys.modules.get(name)
        # Before 3.9 an `atexit` callback waits for them, and no callback is cut short.
        if executors and has_limit and sys.version_info < (3, 9):
            atexit.unregister(executors._python_exit)
            stops.append(executors._python_exit)

    def others() -> list[Any]:
        return [
            thread
            for thread in threading.enumerate()
            if not isinstance(thread, threading._DummyThread)
            and thread not in (main, exiting)
            and thread.is_alive()
        ]

    def awaited() -> list[Any]:
        return [thread for thread in others() if not thread.daemon]

    def shut_down() -> None:
        try:
            for stop in reversed(stops):
                stop()
            mark_as_ended(main)
            while True:
                threads = awaited()
                if not threads:
                    break
                threads[0].join()
        finally:
            unfinished.release()

    def wait(seconds: float | None) -> str | None:
        if unfinished.acquire(timeout=-1 if seconds is None else min(seconds, _thread.TIMEOUT_MAX)):
            return None
        return ", ".join(repr(thread.name) for thread in awaited() or others()) or None

    unfinished = _thread.allocate_lock()
    unfinished.acquire()
    if not (awaited() or (stops and others())) or not try_to_start(shut_down):
        shut_down()
    return wait


def try_to_start(work: Callable[[], None]) -> bool:
    """Run `work` on a new thread, if one can be had."""
    try:
        _thread.start_new_thread(work, ())
    except RuntimeError:
        return False
    return True


def mark_as_ended(main: Any) -> None:
    """Wake the threads that join the main one, or ask whether it is alive."""
    if sys.version_info >= (3, 14):
        main._os_thread_handle._set_done()
    elif sys.version_info >= (3, 13):
        main._handle._set_done()
    elif main._tstate_lock is not None:
        main._tstate_lock.release()
        # This takes the lock in turn with those threads, and notes the end.
        main._wait_for_tstate_lock()


def prepare_to_stop(seconds: float) -> tuple[type[BaseException], set[int], Callable[[], None]]:
    """Give an exception that sleeps as it is raised, the threads in Python code, and their wait."""
    sleep, get_ident = time.sleep, _thread.get_ident
    stopped = {get_ident()}

    class Stop(SystemExit):
        def __init__(self) -> None:
            super().__init__("Python is shutting down")
            stopped.add(get_ident())
            sleep(seconds)

    threading: Any = sys.modules.get("threading")
    if hasattr(threading, "excepthook"):
        # The default one is silent only for `SystemExit` itself.
        show = threading.excepthook
        threading.excepthook = lambda report: report.exc_type is Stop or show(report)

    # Before 3.12, a collection inside `_current_frames` can deadlock.
    gc.disable()
    running = set(sys._current_frames())

    def wait() -> None:
        # A thread that waits for the GIL may run a few more instructions before it looks, so it
        # must get its turn while its globals are there. One in a C call looks as that returns.
        quiet = 0
        while quiet < QUIET_POLLS and not running <= stopped:
            count = len(stopped)
            sleep(POLL)
            quiet = quiet + 1 if len(stopped) == count else 0

    return Stop, running, wait
