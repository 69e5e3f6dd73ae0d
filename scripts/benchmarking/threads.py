"""Calls from Rust's own threads."""

from __future__ import annotations

from . import meters
from .builds import command
from .meters import Request
from .programs import OURS, OUTPUT, PYO3, Interpreter, progress
from .tables import Targets, number, table


def attaching(python: Interpreter, targets: Targets, rounds: int) -> None:
    """Attach and call for each row, beside PyO3 as its guide has it, with a new thread state."""
    progress(f"attaching on {python.name}")
    ours, theirs = command(OURS, python), command(PYO3, python)
    entries = [(ours, Request("row", 5_000)), (theirs, Request("row-with-new-state", 1_000))]
    kept, new = (
        min(meters.nanoseconds(program, python, [request])[0] for _ in range(rounds))
        for program, request in entries
    )
    rows = [[OURS, number(kept, 1)], ["PyO3's default", number(new, 1)]]
    table(f"Python {python.name}, attach and call, per row", ["Library", "ns"], rows)
    targets.at_least("Attach and call, speed against PyO3's default", python.name, new / kept, 30)
    folder = OUTPUT / "profiles" / python.name / "system-calls"
    calls = meters.count(ours, python, [Request("row", 500)], folder)[0].system_calls
    targets.record("Attach and call: no system call", python.name, f"{calls:g}", calls == 0)


def sharing(python: Interpreter, targets: Targets, rounds: int) -> None:
    """Share calls among two threads, and give them to one."""
    progress(f"threads on {python.name}")
    # The kernel may keep two new threads on one core for the first 100 ms.
    requests = [Request(name, 5_000_000) for name in ("one-thread", "two-threads")]
    program = command(OURS, python)
    one, two = map(
        min, zip(*(meters.nanoseconds(program, python, requests) for _ in range(rounds)))
    )
    rows = [["One", number(one, 1)], ["Two", number(two, 1)]]
    table(f"Python {python.name}, calls of one function", ["Threads", "ns a call"], rows)
    targets.at_least("Two threads calling, speed against one", python.name, one / two, 1.6)
