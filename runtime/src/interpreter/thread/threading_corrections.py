"""Corrects what `threading` makes of threads that Python did not start."""

from __future__ import annotations

import sys

# `typing` itself would take longer to import than `threading`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable


def name_main_thread(ident: int, native_id: int | None) -> None:
    """Give the main thread's object its identity."""
    threading = sys.modules["threading"]
    main = threading.main_thread()
    main._ident, main._native_id = ident, native_id
    threading._active[ident] = main


def import_threading(identity: tuple[int, int | None] | None, ask: Callable[[], None]) -> None:
    """Import `threading`, with `identity` as its main thread. If that is unknown, `ask` for it."""
    if sys.version_info >= (3, 13):
        __import__("threading")
        return
    importlib = sys.modules["_frozen_importlib"]
    # Step by step, so that other importers wait until the module has been corrected.
    with importlib._ModuleLockManager("threading"):
        if "threading" in sys.modules:
            return
        spec = importlib._find_spec("threading", None)
        spec._initializing = True
        threading = sys.modules["threading"] = importlib.module_from_spec(spec)
        try:
            spec.loader.exec_module(threading)
        except BaseException:
            del sys.modules["threading"]
            raise
        main = threading.main_thread()
        del threading._active[main.ident]
        # This lock tells whether the thread is alive, and was tied to the importer's state.
        getattr(threading, "_shutdown_locks", set()).discard(main._tstate_lock)
        main._tstate_lock = threading.Lock()
        main._tstate_lock.acquire()
        if identity is None:
            main._ident = main._native_id = None
            ask()
        else:
            name_main_thread(*identity)
        spec._initializing = False


def adopt_rust_threads(is_like_the_main_thread: Callable[[], bool]) -> None:
    """Make a Rust thread no daemon to itself, since a new `Thread` inherits that.

    To every other thread it stays one, as nothing can wait for it.
    """
    threading = sys.modules["threading"]
    get_ident = threading.get_ident

    def is_daemon(thread: Any) -> bool:
        return not (thread.ident == get_ident() and is_like_the_main_thread())

    threading._DummyThread.daemon = threading.Thread.daemon.getter(is_daemon)
