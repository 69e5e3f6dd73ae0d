"""Ten times the work: list length, rows and manifest entries."""

from __future__ import annotations

import shutil
from typing import Callable, Tuple

from testing.shell import ROOT

from . import udf
from .builds import command
from .programs import OURS, OUTPUT, Interpreter, progress, usage
from .tables import Targets, number, table

# Seconds, and peak KiB.
Cost = Tuple[float, int]
LIMIT, ROUNDS = 12, 3

ENTRY = """
[functions.Sample_{0}]
signature = "fn(object: *mut PyObject, index: Py_ssize_t) -> *mut PyObject"
returns = "new"
unsafe = "It is only compiled."
"""


def measure(python: Interpreter, targets: Targets) -> None:
    """Print each job's least cost at two sizes."""
    jobs: list[tuple[str, int, Callable[[Interpreter, int], Cost]]] = [
        ("List length", 500_000, _list),
        ("Rows of `udf`", 200_000, _rows),
        ("Manifest entries", 200, _manifest),
    ]
    rows = []
    for title, size, job in jobs:
        progress(f"scaling: {title}")
        rounds = [[job(python, size * factor) for factor in (1, 10)] for _ in range(ROUNDS)]
        small, large = ([min(figures) for figures in zip(*costs)] for costs in zip(*rounds))
        for factor, (seconds, peak) in ((1, small), (10, large)):
            rows.append([f"{title}: {size * factor:,}", number(seconds * 1000, 1), number(peak)])
        for index, what in enumerate(["time", "memory"]):
            ratio = large[index] / small[index]
            targets.at_most(f"{title} times ten, {what}", python.name, ratio, LIMIT)
    table(f"Python {python.name}, scaling", ["Job", "ms", "Peak KiB"], rows)


def _list(python: Interpreter, length: int) -> Cost:
    """From `Vec<i64>` to a list and back."""
    used = usage([*command(OURS, python), f"long-list={length}"], python.environment)
    return int(used.output) / 1e9, used.peak_kib


def _rows(python: Interpreter, rows: int) -> Cost:
    used = udf.once(python, rows, "row", threads=1)
    return used.seconds, used.peak_kib


def _manifest(_python: Interpreter, entries: int) -> Cost:
    """The processor time to compile a table whose dependencies are already built."""
    crate = OUTPUT / "manifest"
    (crate / "src").mkdir(parents=True, exist_ok=True)
    shutil.copy(ROOT / "Cargo.lock", crate)
    (crate / "Cargo.toml").write_text(
        '[workspace]\n[package]\nname = "table"\nedition = "2024"\n'
        f"[dependencies]\npython-capi = {{ path = '{ROOT}' }}\n"
    )
    (crate / "src/lib.rs").write_text("#[python_capi::python_capi]\npub struct Api;\n")
    (crate / "symbols.toml").write_text("".join(map(ENTRY.format, range(entries))))
    build, whole = ["cargo", "build", "--quiet"], {"CARGO_INCREMENTAL": "0"}
    usage([*build, "--package=python-capi"], whole, crate)
    used = usage(build, whole, crate)
    return used.cpu_seconds, used.peak_kib
