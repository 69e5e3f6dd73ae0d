"""What python-capi-pyo3 adds to the instructions of a PyO3 program that is built for abi3."""

from __future__ import annotations

from . import meters
from .meters import Request
from .operations import COUNTED, OPERATIONS, geometric_mean
from .programs import ABI3, OUTPUT, UNLINKED, Interpreter, build, progress
from .tables import Targets, number, table

LIMIT = 1.02


def measure(python: Interpreter, targets: Targets) -> None:
    """Count the same source with and without a link to libpython."""
    progress(f"PyO3 with no link on {python.name}")
    requests = [Request(op.name, COUNTED // op.weight) for op in OPERATIONS]

    def count(library: str) -> list[float]:
        folder = OUTPUT / "profiles" / python.name / library
        counts = meters.count(build(library, python), python, requests, folder)
        return [count.instructions for count in counts]

    linked, unlinked = count(ABI3), count(UNLINKED)
    mean = geometric_mean([ours / theirs for ours, theirs in zip(unlinked, linked)])
    rows = [
        [op.title, number(theirs), number(ours), f"{ours / theirs:.3f}"]
        for op, theirs, ours in zip(OPERATIONS, linked, unlinked)
    ]
    rows.append(["Geometric mean", "", "", f"{mean:.3f}"])
    title = f"Python {python.name}, instructions of PyO3 abi3"
    table(title, ["Operation", "Linked", "python-capi-pyo3", "Ratio"], rows)
    targets.at_most("PyO3 with no link, mean of the 15, against linked", python.name, mean, LIMIT)
