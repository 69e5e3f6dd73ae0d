"""The command line of `scripts/bench`, and the order of its parts."""

from __future__ import annotations

import argparse
import os
import re
import sys
from pathlib import Path

from testing.install import RECIPES, Installer
from testing.shell import Unavailable

from . import awaiting, costs, data, others, scaling, summary, threads, udf, unlinked
from .builds import NANOBIND_VERSION, can_build
from .contest import Contest, Figures
from .operations import CALLS, CONVERSIONS, EMBEDDED, JOBS, SECTIONS
from .programs import ABI3, COMPARE, LIBRARIES, PYO3, Interpreter, run
from .tables import Targets

PYTHONS = ["3.12", "3.14", "3.14t"]
GROUPS = {"calls": CALLS, "conversions": CONVERSIONS, "embedding": EMBEDDED, "jobs": JOBS}
NAMES = [operation.name for section in SECTIONS for operation in section.operations]
PARTS = [
    "counts",
    "times",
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
    linkable = [name for name, recipe in RECIPES.items() if not recipe.static]
    add("pythons", nargs="*", default=PYTHONS, metavar="PYTHON", help=", ".join(linkable))
    add("-p", "--part", action="append", choices=PARTS, default=[])
    add("-l", "--library", action="append", choices=LIBRARIES, default=[])
    add(
        "-o",
        "--operation",
        action="append",
        choices=[*GROUPS, *NAMES],
        default=[],
        metavar="NAME",
        help=f"a table ({', '.join(GROUPS)}) or a row ({', '.join(NAMES)})",
    )
    add("--counts", action="append_const", const="counts", dest="part", help="short for -p counts")
    add("--profile", action="store_true", help="also print where the counted instructions go")
    add("--rounds", type=int, default=5, help="turns that each library gets at timing (default 5)")
    options = parser.parse_args()
    for name in set(options.pythons) - set(RECIPES):
        parser.error(f"unknown interpreter {name}; choose from {', '.join(RECIPES)}")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    options.part = options.part or (PARTS[:2] if options.library or options.operation else PARTS)
    return options


def _contests(options: argparse.Namespace, pythons: list[Interpreter], targets: Targets) -> None:
    tables = [GROUPS[name] for name in options.operation if name in GROUPS]
    names = options.operation + [it.name for table in tables for it in table.operations]
    counts: dict[str, Figures] = {}
    times: dict[str, Figures] = {}
    for python in pythons:
        libraries = [it for it in options.library or LIBRARIES if can_build(it, python)]
        contest = Contest(python, libraries, names or NAMES)
        if "counts" in options.part:
            counts[python.name] = contest.count(profile=options.profile)
            summary.judge_counts(python.name, counts[python.name], targets)
        if "times" in options.part:
            times[python.name] = contest.time(options.rounds)
            summary.judge_times(python.name, times[python.name], targets)
    if len(pythons) > 1:
        summary.side_by_side("instructions", counts, SECTIONS)
        summary.side_by_side("nanoseconds", times, [JOBS])
    summary.headline("instructions", counts)
    summary.headline("time", times)


def _measure(options: argparse.Namespace, pythons: list[Interpreter], targets: Targets) -> None:
    if {"counts", "times"} & set(options.part):
        _contests(options, pythons, targets)
    for python in pythons:
        if "threads" in options.part and python.free_threaded:
            threads.sharing(python, targets, options.rounds)
        elif "threads" in options.part and can_build(PYO3, python):
            threads.attaching(python, targets, options.rounds)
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
    return "; ".join(
        facts + ([f"PyO3 {pyo3[1]}"] if pyo3 else []) + [f"nanobind {NANOBIND_VERSION}"]
    )
