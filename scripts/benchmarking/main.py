"""The command line of `scripts/bench`, and the order of its parts."""

from __future__ import annotations

import argparse
import os
import re
import sys
from pathlib import Path

from testing.install import RECIPES, Installer
from testing.shell import Unavailable

from . import awaiting, classes, costs, data, operations, others, scaling, udf, unlinked
from .operations import OPERATIONS, Contest
from .programs import ABI3, COMPARE, LIBRARIES, PYO3, Interpreter, can_build, run
from .tables import Targets

PYTHONS = ["3.12", "3.14", "3.14t"]
PARTS = [
    "counts",
    "times",
    "classes",
    "threads",
    "start",
    "udf",
    "data",
    "async",
    "unlinked",
    "build",
    "scaling",
    "others",
]


def main() -> int:
    """Do what the command line asks. A missed target is reported, but is no failure."""
    options = _parse_arguments()
    installer, targets = Installer(), Targets()
    names = [python.name for python in installer.install(options.pythons, unusable=False)]
    for missing in installer.left_out:
        print(f"left out: {missing}", file=sys.stderr)
    if not names:
        return 1
    load = os.getloadavg()[0]
    try:
        _measure(options, [Interpreter.named(name) for name in names], targets)
        targets.print()
        print(f"\n{_machine()}; load {load:.1f} before and {os.getloadavg()[0]:.1f} after.")
    except Unavailable as reason:
        targets.print()
        print(f"error: {reason}", file=sys.stderr)
        return 1
    return 0


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description="With no arguments, measure everything on " + ", ".join(PYTHONS) + ". "
        "Naming a library or an operation leaves only the counts and the times.",
        epilog="-p, -l and -o may be repeated. In the tables, brackets hold python-capi's figure "
        "divided by that column's.",
    )
    add = parser.add_argument
    names = [operation.name for operation in OPERATIONS]
    linkable = [name for name, recipe in RECIPES.items() if not recipe.static]
    add("pythons", nargs="*", default=PYTHONS, metavar="PYTHON", help=", ".join(linkable))
    add("-p", "--part", action="append", choices=PARTS, default=[])
    add("-l", "--library", action="append", choices=LIBRARIES, default=[])
    add("-o", "--operation", action="append", choices=names, default=[])
    add("--counts", action="append_const", const="counts", dest="part", help="short for -p counts")
    add("--profile", action="store_true", help="also print where the counted instructions go")
    add("--rounds", type=int, default=7, help="turns that each library gets at timing (default 7)")
    options = parser.parse_args()
    for name in set(options.pythons) - set(RECIPES):
        parser.error(f"unknown interpreter {name}; choose from {', '.join(RECIPES)}")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    options.part = options.part or (PARTS[:2] if options.library or options.operation else PARTS)
    return options


def _measure(options: argparse.Namespace, pythons: list[Interpreter], targets: Targets) -> None:
    chosen = [op for op in OPERATIONS if op.name in options.operation] or OPERATIONS
    wanted = [library for library in LIBRARIES if library in options.library] or LIBRARIES
    for python in pythons:
        if {"counts", "times"} & set(options.part):
            contest = Contest(python, [name for name in wanted if can_build(name, python)], chosen)
            if "counts" in options.part:
                contest.count(targets, profile=options.profile)
            if "times" in options.part:
                contest.time(targets, options.rounds)
        if "classes" in options.part and can_build(PYO3, python):
            classes.count(python, targets)
        if "threads" in options.part and python.free_threaded:
            operations.threads(python, targets, options.rounds)
        if "start" in options.part and can_build(PYO3, python) and not python.free_threaded:
            costs.running(python, targets, options.rounds)
        if "udf" in options.part:
            udf.measure(python)
        if "data" in options.part:
            data.measure(python, targets)
        if "async" in options.part and can_build(PYO3, python):
            awaiting.measure(python, targets, options.rounds)
        if "unlinked" in options.part and can_build(ABI3, python):
            unlinked.measure(python, targets)

    # The rest hardly depends on the interpreter. Of the usual three, only 3.14 has numba.
    python = next((python for python in pythons if python.name == "3.14"), pythons[0])
    if "build" in options.part and can_build(PYO3, python):
        costs.building(python, targets)
    if "scaling" in options.part:
        scaling.measure(python, targets)
    if "others" in options.part:
        others.run_all(python, pythons, targets)


def _machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    facts = [f"{model[1] if model else os.uname().machine}, {os.cpu_count()} cores"]
    facts.append(" ".join(run(["rustc", "--version"]).split()[:2]))
    lock = COMPARE / "Cargo.lock"
    pyo3 = re.search(r'"pyo3"\nversion = "(.*)"', lock.read_text() if lock.exists() else "")
    return "; ".join(facts + ([f"PyO3 {pyo3[1]}"] if pyo3 else []))
