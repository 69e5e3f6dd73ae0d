"""Use the module of `checks.rs`, in the package under the folder `sys.argv[1]`.

It ends beside a Rust thread, and only the crate can then flush the file `sys.argv[2]`.
"""

from __future__ import annotations

import asyncio
import collections
import ctypes
import datetime as dt
import importlib.util
import os
import queue
import sys
import threading
import warnings
from pathlib import Path
from typing import Any

(FILE,) = (
    str(it) for it in Path(sys.argv[1]).resolve().glob("tally/_native.*") if it.suffix != ".pyi"
)
LOAD = f"""
import importlib.util
spec = importlib.util.spec_from_file_location("_checks", {FILE!r})
checks = importlib.util.module_from_spec(spec)
spec.loader.exec_module(checks)
"""
REFUSED = f"""
try:
    exec({LOAD!r})
except ImportError as error:
    assert "interpreter" in str(error), error
else:
    raise AssertionError("a sub-interpreter imported it")
"""


def expect(found: object, expected: object) -> None:
    """Fail unless the two are equal."""
    if found != expected:
        sys.exit(f"found {found!r}, expected {expected!r}")


# With no import to introduce it, the crate has to find the Python that is running.
expect(ctypes.CDLL(FILE).minor_version(), sys.version_info[1])

loaded: dict[str, Any] = {}
exec(LOAD, loaded)
checks = loaded["checks"]

expect(checks.call_on_a_thread(threading.get_ident) == threading.get_ident(), False)
expect(asyncio.run(checks.awaited(asyncio.sleep(0.01, "slept"))), "slept")
expect(checks.through_a_table(collections.OrderedDict(year=2001)), dt.date(2001, 1, 2))
try:
    checks.through_a_table({"year": 2001})
except TypeError as error:
    expect("OrderedDict" in str(error), True)
else:
    sys.exit("a plain dict was taken for an OrderedDict")

if importlib.util.find_spec("_testcapi"):
    expect(importlib.import_module("_testcapi").run_in_subinterp(REFUSED), 0)

calls: queue.SimpleQueue[None] = queue.SimpleQueue()
# Rust holds this function, and through it these globals, for good.
checks.keep_calling(lambda: calls.put(None))
calls.get()

if hasattr(os, "fork"):
    warnings.simplefilter("ignore", DeprecationWarning)
    child = os.fork()
    if not child:
        os._exit(checks.call_on_a_thread(lambda: 7))
    expect(os.waitpid(child, 0)[1], 7 << 8)

unflushed = Path(sys.argv[2]).open("w")  # noqa: SIM115
unflushed.write("kept")
