"""What python-capi-pyo3 adds to the instructions of a PyO3 program that is built for abi3."""

from __future__ import annotations

import statistics

from . import meters
from .builds import command
from .contest import COUNTED
from .meters import Request
from .operations import EMBEDDED
from .programs import ABI3, OUTPUT, UNLINKED, Interpreter, progress
from .tables import Targets, number, table

LIMIT = 1.02


def measure(python: Interpreter, targets: Targets) -> None:
    """Count the same source with and without a link to libpython."""
    progress(f"PyO3 with no link on {python.name}")
    requests = [Request(op.name, COUNTED // op.weight) for op in EMBEDDED.operations]

    def count(library: str) -> list[float]:
        folder = OUTPUT / "profiles" / python.name / library
        counts = meters.count(command(library, python), python, requests, folder)
        return [count.instructions for count in counts]

    linked, unlinked = count(ABI3), count(UNLINKED)
    median = statistics.median([ours / theirs for ours, theirs in zip(unlinked, linked)])
    rows = [
        [op.title, number(theirs), number(ours), f"{ours / theirs:.3f}"]
        for op, theirs, ours in zip(EMBEDDED.operations, linked, unlinked)
    ]
    rows.append(["Median", "", "", f"{median:.3f}"])
    title = f"Python {python.name}, instructions of PyO3 abi3"
    table(title, ["Operation", "Linked", "python-capi-pyo3", "Ratio"], rows)
    targets.at_most("PyO3 with no link, median against linked", python.name, median, LIMIT)
