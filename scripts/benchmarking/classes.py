"""The instructions that Python takes to use a Rust class or function."""

from __future__ import annotations

from . import meters
from .meters import Request
from .operations import COUNTED
from .programs import OURS, OUTPUT, PYO3, Interpreter, build, progress
from .tables import Targets, bracketed, number, table

# Each loop of benches/compare/classes.py, its title, and its target against PyO3 if it has one.
LOOPS = [
    ("method", "A method call", 1.0),
    ("getter", "A property read", 1.0),
    ("construction", "Construction and release", 1.0),
    ("keywords", "A function with two keywords", 1.0),
    ("length", "`len`, a special method", None),
]


def count(python: Interpreter, targets: Targets) -> None:
    """Print both libraries' instructions, and hold them to their targets."""
    progress(f"classes on {python.name}")
    requests = [Request(name, COUNTED) for name, _, _ in LOOPS]

    def instructions(library: str) -> list[float]:
        folder = OUTPUT / "profiles" / python.name / f"{library}-classes"
        counts = meters.count(build(library, python, "classes"), python, requests, folder)
        return [each.instructions for each in counts]

    rows = []
    for (_, title, limit), ours, theirs in zip(LOOPS, instructions(OURS), instructions(PYO3)):
        rows.append([title, number(ours), f"{number(theirs)} {bracketed(ours / theirs)}"])
        if limit:
            targets.at_most(f"{title}, against PyO3", python.name, ours / theirs, limit)
    table(f"Python {python.name}, `class`, instructions", ["Operation", OURS, "PyO3"], rows)
