"""The races that crash plain Python too, which the race sweep leaves out, each with its twin.

Run this file on a free-threaded build to see each twin crash.
"""

import codecs
import contextlib
import marshal
import os
import re
import subprocess
import sys
import time

import races
import values

STATE = "the interpreter's state"
# The minor versions, patterns for the shared object and for the wrappers, and the twin.
# Where merely looking at an object crashes, any wrapper can, if only to word an error. Then all
# are left out but those written for that type.
CRASHES = [
    ((13, 14), "OrderedDict", ".*", "repr(it), list(it.items())"),
    ((13, 14), "context", ".*", "list(it.copy()), list(it), it.run(int)"),
    ((13,), "function", "(?!PyFunction_).*", "repr(it), it.__call__(text=1)"),
    ((13, 14), ".* error", r"(?!PyUnicode\w+Error_|PyCodec_\w+Errors).*", "str(it)"),
    ((13,), "exception", ".*", "repr(it), it.args, it.__cause__, it.__traceback__"),
    ((13, 14), "class", ".*", "repr(it), it.__name__"),
    ((13,), "bytearray", ".*", "it.__delitem__(0)"),
    ((13,), "instance", ".*", "it.real, setattr(it, 'real', [1])"),
    ((13, 14), "file", ".*", "it.seek(0), list(it)"),
    ((13,), "cell", ".*", "repr(it), it.cell_contents"),
    ((13,), "traceback", ".*", "[it.tb_next.tb_frame for _ in range(9)]"),
    ((13, 14), "generator", ".*", "next(it)"),
    ((13, 14), "dict|set|list of .*", "PyMarshal_.*", "marshal.dumps(it)"),
    ((13, 14), "list of (int|numbers)", "PyByte.*_FromObject|PyObject_Bytes",
     "bytes(it), bytearray(it)"),
    ((14,), "list of bytes", "PyBytes_Join", "b''.join(it)"),
    ((13, 14), STATE, "PyCodec_Unregister", "codecs.unregister(it)"),
]  # fmt: skip


def is_cpythons(wrapper, changed):
    return not races.HAS_GIL and any(
        sys.version_info.minor in minors
        and re.fullmatch(f"(shared )?({label})", changed)
        and re.fullmatch(wrappers, wrapper)
        for minors, label, wrappers, _ in CRASHES
    )


def race(label, twin, seconds=10):
    values.prepare()
    racer, end = races.Racer(), time.monotonic() + seconds
    run = eval(f"lambda it: ({twin})", {"codecs": codecs, "marshal": marshal})
    while time.monotonic() < end:
        shared = None if label == STATE else races.SHARED[label][0]()
        racer.follow(label if label == STATE else "shared " + label, shared)
        for _ in range(2000):
            with contextlib.suppress(Exception):
                run(shared)


def main():
    for minors, labels, _, twin in CRASHES:
        for label in [*races.SHARED, STATE]:
            if sys.version_info.minor in minors and re.fullmatch(labels, label):
                environment = {**os.environ, "PYTHONMALLOC": "debug"}
                child = subprocess.run(
                    [sys.executable, __file__, label, twin], env=environment, capture_output=True
                )
                outcome = (
                    "crashed"
                    if b"Fatal Python error" in child.stderr
                    else f"ended with {child.returncode}"
                )
                print(f"{twin} while {label!r} changes: {outcome}", flush=True)


if __name__ == "__main__":
    race(*sys.argv[1:]) if sys.argv[1:] else main()
