"""Count and time what a contestant does between its marks. See benches/compare/harness.rs."""

from __future__ import annotations

import re
import shutil
from pathlib import Path
from typing import NamedTuple, Sequence

from testing.shell import Unavailable

from .programs import Interpreter, run

BATCHES = 3


class Request(NamedTuple):
    """An operation, by its name in the program, and how often to do it."""

    name: str
    times: int

    def __str__(self) -> str:
        return f"{self.name}={self.times}"


class Count(NamedTuple):
    """What one operation takes, and the profile of the whole batch."""

    instructions: float
    system_calls: float
    profile: Path
    times: int


def count(
    program: Sequence[str | Path], python: Interpreter, requests: Sequence[Request], folder: Path
) -> list[Count]:
    """Run all the requests in one process under callgrind, leaving the profiles in `folder`."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    options = ["--tool=callgrind", "--dump-before=bench_mark", "--collect-systime=yes"]
    # The mark of extension/driver.py.
    options += ["--dump-before=getppid", f"--callgrind-out-file={folder}/part"]
    run(["valgrind", *options, *program, *map(str, requests)], python.environment)
    counts = []
    for index, (name, times) in enumerate(requests):
        # Each request has two marks, and the odd parts hold what lies outside them.
        profile = folder / name
        data = (folder / f"part.{2 * index + 2}").read_bytes()
        # callgrind_annotate would take a call that began before the mark for the caller's own work.
        profile.write_bytes(data.replace(b"\ncalls=0 ", b"\ncalls=1 "))
        totals = re.search(rb"^totals: (\d+) ?(\d*)", data, re.M)
        if not totals:
            raise Unavailable(f"callgrind wrote no totals in {profile}")
        counts.append(Count(int(totals[1]) / times, int(totals[2] or 0) / times, profile, times))
    for part in folder.glob("part*"):
        part.unlink()
    return counts


def functions(count: Count) -> str:
    """List the instructions that each function itself takes in one operation."""
    options = ["--auto=no", "--show=Ir", "--threshold=99", "--show-percs=no"]
    listing = run(["callgrind_annotate", *options, count.profile])
    found = re.findall(r"^ *([\d,]+) +\S*?:(.*?)(?: \[/.*\])?$", listing, re.M)
    return "\n".join(
        f"{int(total.replace(',', '')) / count.times:12,.1f}  {name}" for total, name in found
    )


def nanoseconds(
    program: Sequence[str | Path], python: Interpreter, requests: Sequence[Request]
) -> list[float]:
    """Return, for one operation of each request, the best of several batches in one process."""
    output = run([*program, *map(str, list(requests) * BATCHES)], python.environment)
    totals = list(map(int, output.split()))
    return [min(totals[at :: len(requests)]) / times for at, (_, times) in enumerate(requests)]
