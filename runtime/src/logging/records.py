"""Python's side of both directions: a handler that calls Rust, and the making of Rust's records."""

from __future__ import annotations

import atexit
import contextlib
import logging
import threading
import traceback
from typing import Any, Callable

# The functions of `handler.rs`, which `mod.rs` puts here.
rust: Any = globals()["rust"]


class RustHandler(logging.Handler):
    """Hands records to the logger of the `log` crate."""

    def handle(self, record: logging.LogRecord) -> bool:
        # Without the handler's lock, which could deadlock with the locks of Rust's logger.
        verdict = self.filter(record)
        if verdict:
            self.emit(verdict if isinstance(verdict, logging.LogRecord) else record)
        return bool(verdict)

    def emit(self, record: logging.LogRecord) -> None:
        try:
            # `makeLogRecord` can leave any field as None.
            place = (str(record.name), str(record.pathname), record.lineno or 0)
            rust.log(record.levelno or 0, *place, self.format(record))
        except Exception:
            self.handleError(record)

    def flush(self) -> None:
        if self in logging.root.handlers:
            rust.flush()


HANDLER = RustHandler()


def add_handler(lowest_level: int | None) -> None:
    logging.root.addHandler(HANDLER)
    if lowest_level is not None and lowest_level < logging.root.level:
        logging.root.setLevel(lowest_level)


def remove_handler() -> None:
    logging.root.removeHandler(HANDLER)


def deliver(
    name: str, level: int, message: str, file: str, line: int, created: float, thread: int
) -> None:
    """Handle a record, as one that `thread` logged at the time `created`."""
    try:
        logger = logging.getLogger(name)
        if not logger.isEnabledFor(level):
            return
        record = logger.makeRecord(logger.name, level, file, line, message, (), None)
        record.relativeCreated -= (record.created - created) * 1000
        record.created, record.msecs = created, float(int(created % 1 * 1000))
        if record.thread not in (None, thread):
            names = (each.name for each in threading.enumerate() if each.ident == thread)
            record.thread, record.threadName = thread, next(names, f"Rust-{thread}")
        logger.handle(record)
    except Exception:
        # A filter or a handler has failed, and the code that logged has gone on.
        traceback.print_exc()


class Closer(logging.Handler):
    """It handles nothing. `logging.shutdown` closes the newest handler first."""

    def __init__(self, on_close: Callable[[], None]) -> None:
        super().__init__()
        self.on_close = on_close

    def close(self) -> None:
        self.on_close()
        super().close()


# `logging` keeps only weak references to handlers.
CLOSERS: list[Closer] = []


def call_at_shutdown(flush: Callable[[], None], close: Callable[[], None]) -> None:
    """Have `flush` called at exit, and `close` just before `logging` closes its handlers."""
    atexit.register(lambda: CLOSERS.append(Closer(close)))
    atexit.register(flush)
    # A worker of `multiprocessing` calls only these as it ends. It is refused once exit has begun.
    with contextlib.suppress(RuntimeError):
        getattr(threading, "_register_atexit", atexit.register)(flush)
