"""Arrow batches, strided arrays and times, in instructions."""

from __future__ import annotations

from typing import Mapping

from testing.install import RECIPES

from . import meters
from .builds import can_build, command
from .meters import Request
from .programs import OURS, OUTPUT, PYO3, Interpreter, progress
from .tables import Targets, bracketed, number, table

DIRECTIONS = {"to": "to Python", "from": "from Python"}
TIMES = {"naive": "NaiveDateTime", "utc": "DateTime<Utc>", "offset": "DateTime<FixedOffset>"}
FEW_ROWS, MANY_ROWS = 1_000, 10_000_000
# The allocator's work varies a little from one run to the next.
SAME = 1.05


def measure(python: Interpreter, targets: Targets) -> None:
    """Print each count beside the one that it is held to."""
    progress(f"data on {python.name}")
    times = {f"{way}-{time}": 2_000 for way in DIRECTIONS for time in TIMES}
    sizes = (FEW_ROWS, MANY_ROWS) if "pyarrow" in RECIPES[python.name].packages else ()
    batches = {f"{way}-{rows}": 200 for way in DIRECTIONS for rows in sizes}
    ours = _count(OURS, python, {**times, "sum-buffer": 20, "sum-array": 20, **batches})
    theirs = _count(PYO3, python, times) if can_build(PYO3, python) else {}

    pairs = [("Sum of an `Array`, against a `Buffer`", ours["sum-array"], ours["sum-buffer"], 1.2)]
    for way, words in DIRECTIONS.items():
        if batches:
            title = f"Batch {words}, {MANY_ROWS:,} rows against {FEW_ROWS:,}"
            pairs.append((title, ours[f"{way}-{MANY_ROWS}"], ours[f"{way}-{FEW_ROWS}"], SAME))
        for time, name in TIMES.items() if theirs else ():
            key = f"{way}-{time}"
            pairs.append((f"`{name}` {words}, against PyO3", ours[key], theirs[key], 1.0))
    rows = []
    for title, count, other, limit in pairs:
        rows.append([title, number(count), f"{number(other)} {bracketed(count / other)}"])
        targets.at_most(title, python.name, count / other, limit)
    table(f"Python {python.name}, data, instructions", ["Operation", "Count", "Against"], rows)


def _count(library: str, python: Interpreter, repeats: Mapping[str, int]) -> dict[str, float]:
    requests = [Request(*pair) for pair in repeats.items()]
    folder = OUTPUT / "profiles" / python.name / f"{library}-data"
    counts = meters.count(command(library, python, "data"), python, requests, folder)
    return {name: count.instructions for name, count in zip(repeats, counts)}
