"""The time of a round trip between Rust's futures and asyncio."""

from __future__ import annotations

import statistics

from . import meters
from .builds import command
from .meters import Request
from .programs import OURS, PYO3, Interpreter, progress
from .tables import Targets, bracketed, number, table

TRIPS = {
    "python": "Rust awaits a coroutine",
    "ready": "Python awaits a future that is ready",
    "spawned": "Python awaits a future that runs on tokio",
}
TRIPS_A_BATCH = 1000


def measure(python: Interpreter, targets: Targets, rounds: int) -> None:
    """Print the median of rounds in which the libraries take turns.

    The least would show only which of them once had its threads placed best by the kernel.
    """
    progress(f"awaiting on {python.name}")
    requests = [Request(name, TRIPS_A_BATCH) for name in TRIPS]
    programs = [command(library, python, "awaiting") for library in (OURS, PYO3)]
    turns = [[meters.nanoseconds(it, python, requests) for it in programs] for _ in range(rounds)]
    rows = []
    for index, title in enumerate(TRIPS.values()):
        ours, theirs = (statistics.median(it[index] for it in side) / 1000 for side in zip(*turns))
        rows.append([title, number(ours, 1), f"{number(theirs, 1)} {bracketed(ours / theirs)}"])
        targets.at_most(f"{title}, against pyo3-async-runtimes", python.name, ours / theirs, 1.0)
    header = ["Round trip", OURS, "pyo3-async-runtimes"]
    table(f"Python {python.name}, `async`, microseconds", header, rows)
