"""What a worker does in Python: it prepares its files, and looks at the exceptions of jobs."""

from __future__ import annotations

import contextlib
import faulthandler
import os
import sys


def prepare(variable: str, crash_log: str | None, is_test: bool) -> None:
    # A program that a job starts is no worker.
    os.environ.pop(variable, None)
    if is_test:
        os.dup2(2, 1)
    # What a job has printed must not be lost if a later one crashes.
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(line_buffering=True)
    if crash_log is not None:
        # Without the log, a crash is reported with no line.
        with contextlib.suppress(OSError):
            # On Windows, this flag lets the host remove a file that is open.
            flags = os.O_WRONLY | os.O_APPEND | getattr(os, "O_TEMPORARY", 0)
            faulthandler.enable(os.open(crash_log, flags), all_threads=False)
            if hasattr(os, "register_at_fork"):
                os.register_at_fork(after_in_child=faulthandler.disable)


def builtin_classes(exception: BaseException) -> list[str]:
    return [it.__name__ for it in type(exception).__mro__ if it.__module__ == "builtins"]


def exit_status(exception: BaseException) -> int:
    """Show an exception that ends a script, and give the status, as `python` does."""
    if not isinstance(exception, SystemExit):
        sys.excepthook(type(exception), exception, exception.__traceback__)
    elif exception.code is None or isinstance(exception.code, int):
        return int(exception.code or 0)
    else:
        sys.stderr.write(f"{exception.code}\n")
    return 1
