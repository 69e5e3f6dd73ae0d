"""Drive one build of the extension, as harness.rs drives the other programs.

Usage: driver.py FOLDER NAME=COUNT... It prints the nanoseconds that each request took in all.
"""

from __future__ import annotations

import gc
import importlib
import os
import sys
import textwrap
import time
from itertools import repeat
from typing import Any, Callable

LOOP = """
def batch(count, {names}):
    result = None
    for _ in repeat(None, count):
{statement}
    return result
"""


def compile_loop(statement: str, namespace: dict[str, Any]) -> Callable[[int], object]:
    """Make the statement's names into locals, so that the loop adds as little as it can."""
    used = [name for name in compile(statement, "", "exec").co_names if name in namespace]
    names = ", ".join(f"{name}={name}" for name in used)
    scope = {**namespace, "repeat": repeat}
    exec(LOOP.format(names=names, statement=textwrap.indent(statement, " " * 8)), scope)
    batch: Callable[[int], object] = scope["batch"]
    return batch


def measure(case: Any, count: int, namespace: dict[str, Any]) -> None:
    """Warm up, time one batch, and check its last result."""
    exec(case.setup, namespace)
    batch = compile_loop(case.statement, namespace)
    gc.collect()
    batch((count + 3) // 4)
    start = time.perf_counter_ns()
    # Callgrind closes its books at each call of `getppid`.
    os.getppid()
    result = batch(count)
    os.getppid()
    print(time.perf_counter_ns() - start)
    if not eval(case.check, {**namespace, "result": result}):
        sys.exit(f"{case.statement}: not so: {case.check}, with the result {result!r:.200}")


def main() -> None:
    sys.path.insert(0, sys.argv[1])
    subject, cases = importlib.import_module("subject"), importlib.import_module("cases")
    for request in sys.argv[2:]:
        name, count = request.split("=")
        measure(cases.CASES[name], int(count), {**vars(cases), **vars(subject)})


if __name__ == "__main__":
    main()
