"""The start-up, memory and size of a hello program, and the build and size of an extension."""

from __future__ import annotations

import os
import subprocess
import tempfile
import time
from pathlib import Path

from testing.shell import Unavailable

from .builds import build, cargo_build
from .programs import EXTENSION, OURS, PYO3, Interpreter, progress, run, usage
from .tables import Targets, bracketed, number, table

CONTESTANTS = (OURS, PYO3)
STARTS_A_ROUND = 10
BUILDS = 2


def running(python: Interpreter, targets: Targets, rounds: int) -> None:
    """Time from the start of the process to the result of its first `eval`; and peak memory."""
    progress(f"starting on {python.name}")
    programs = [build(library, python, "hello") for library in CONTESTANTS]
    turns = range(rounds * STARTS_A_ROUND)
    times = map(min, zip(*([_start(program, python) for program in programs] for _ in turns)))
    peaks = [
        min(usage([program], python.environment).peak_kib for _ in range(rounds))
        for program in programs
    ]
    rows = [
        _compare("Start to first `eval`, ms", list(times), 1.10, python, targets),
        _compare("Peak memory, KiB", list(map(float, peaks)), 1.10, python, targets),
        _compare(
            "A program's stripped size, bytes",
            list(map(_stripped_size, programs)),
            2.2,
            python,
            targets,
        ),
    ]
    table(f"Python {python.name}, running a hello program in a venv", _HEADER, rows)


def building(python: Interpreter, targets: Targets) -> None:
    """Build each extension from nothing but downloaded sources, then strip it."""
    run(["cargo", "fetch", "--quiet"])
    turns = [[_build_once(library, python) for library in CONTESTANTS] for _ in range(BUILDS)]
    seconds = [min(time for time, _ in builds) for builds in zip(*turns)]
    sizes = [size for _, size in turns[0]]
    rows = [
        _compare("An extension's clean release build, CPU s", seconds, 1.0, python, targets),
        _compare("An extension's stripped size, bytes", sizes, 1.15, python, targets),
    ]
    table("Building an extension", _HEADER, rows)


def _build_once(library: str, python: Interpreter) -> tuple[float, float]:
    """Give the processor's seconds and the stripped size."""
    progress(f"building {library} from clean")
    with tempfile.TemporaryDirectory() as folder:
        recipe = cargo_build(library, EXTENSION, python, Path(folder))
        seconds = usage(recipe.command, {**recipe.environment, "RUSTC_WRAPPER": ""}).cpu_seconds
        return seconds, _stripped_size(recipe.program)


def _stripped_size(program: Path) -> float:
    with tempfile.TemporaryDirectory() as folder:
        stripped = Path(folder, "stripped")
        run(["strip", "-o", stripped, program])
        return stripped.stat().st_size


_HEADER = ["Measure", "python-capi", "PyO3"]


def _compare(
    measure: str, figures: list[float], limit: float, python: Interpreter, targets: Targets
) -> list[str]:
    ours, theirs = figures
    targets.at_most(f"{measure.partition(',')[0]}, against PyO3", python.name, ours / theirs, limit)
    return [measure, number(ours, 1), f"{number(theirs, 1)} {bracketed(ours / theirs)}"]


def _start(program: Path, python: Interpreter) -> float:
    environment = {**os.environ, **python.environment}
    start = time.perf_counter()
    with subprocess.Popen([program], env=environment, stdout=subprocess.PIPE) as process:
        prefix = process.stdout.readline() if process.stdout else b""
        elapsed = time.perf_counter() - start
    if process.returncode != 0 or Path(os.fsdecode(prefix.strip())) != python.executable.parents[1]:
        raise Unavailable(f"{program} did not start the venv: it printed {prefix!r}")
    return elapsed * 1000
