"""Count and time the operations in each library, and print their tables."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from typing import Dict, Sequence

from . import meters
from .builds import command
from .meters import Count, Request
from .operations import SECTIONS, Operation, Section
from .programs import EXTENSION, NANOBIND, OURS, OUTPUT, PYO3, C, Interpreter, progress
from .tables import number, table

# By library, then by operation.
Figures = Dict[str, Dict[str, float]]
TITLES = {OURS: "python-capi", PYO3: "PyO3", NANOBIND: "nanobind", C: "C"}
COUNTED, TIMED = 2_000, 20_000
# Python's own loop, which would bring every ratio nearer to 1 if it were not subtracted.
EMPTY_LOOP = "empty-loop"


class Contest:
    """Some libraries doing some operations on one interpreter."""

    def __init__(self, python: Interpreter, libraries: Sequence[str], names: Sequence[str]) -> None:
        self.python = python
        # The operations of each library and program, which one process does.
        self.entries: dict[tuple[str, str], list[Operation]] = {}
        for section in SECTIONS:
            for operation in (it for it in section.operations if it.name in names):
                able = [OURS, *section.peers, *([C] if operation.is_in_c else [])]
                for library in (it for it in able if it in libraries):
                    self.entries.setdefault((library, section.program), []).append(operation)
        progress(f"building for {python.name}")
        self.commands = {entry: command(entry[0], python, entry[1]) for entry in self.entries}

    def _requests(self, entry: tuple[str, str], times: int) -> list[Request]:
        requests = [Request(it.name, times // it.weight) for it in self.entries[entry]]
        return requests + ([Request(EMPTY_LOOP, times)] if entry[1] == EXTENSION else [])

    def count(self, *, profile: bool) -> Figures:
        """Print the instructions, which do not change when two programs run at once."""
        progress(f"counting on {self.python.name}")

        def count_one(entry: tuple[str, str]) -> list[Count]:
            folder = OUTPUT / "profiles" / self.python.name / "-".join(entry)
            requests = self._requests(entry, COUNTED)
            return meters.count(self.commands[entry], self.python, requests, folder)

        figures: Figures = {}
        with ThreadPoolExecutor(2) as pool:
            for entry, counts in zip(self.entries, pool.map(count_one, self.entries)):
                for request, count in zip(self._requests(entry, COUNTED), counts):
                    figures.setdefault(entry[0], {})[request.name] = count.instructions
                    if profile and request.name != EMPTY_LOOP:
                        print(f"{TITLES[entry[0]]}, {request.name}:\n{meters.functions(count)}\n")
        self._subtract_loop(figures)
        self._print("instructions", figures, decimals=0)
        return figures

    def time(self, rounds: int) -> Figures:
        """Print the least times, from rounds in which the libraries take turns."""
        progress(f"timing on {self.python.name}")
        figures: Figures = {}
        for _ in range(rounds):
            for entry in self.entries:
                requests = self._requests(entry, TIMED)
                times = meters.nanoseconds(self.commands[entry], self.python, requests)
                least = figures.setdefault(entry[0], {})
                for (name, _), time in zip(requests, times):
                    least[name] = min(time, least.get(name, time))
        self._subtract_loop(figures)
        self._print("nanoseconds", figures, decimals=1)
        return figures

    def _subtract_loop(self, figures: Figures) -> None:
        for (library, program), operations in self.entries.items():
            for operation in operations if program == EXTENSION else ():
                figures[library][operation.name] -= figures[library][EMPTY_LOOP]

    def _print(self, unit: str, figures: Figures, decimals: int) -> None:
        for section in SECTIONS:
            names = {it.name for it in section.operations}
            libraries = [it for it in TITLES if names & set(figures.get(it, ()))]
            against_peer = ratios(figures, section)
            rows = []
            for operation in section.operations:
                cells = [number(figures[it].get(operation.name), decimals) for it in libraries]
                if any(cells):
                    rows.append([operation.title, *cells, number(against_peer.get(operation), 2)])
            if rows:
                header = ["Operation", *map(TITLES.__getitem__, libraries), "Ratio"]
                table(f"{section.title}: Python {self.python.version}, {unit}", header, rows)


def ratios(figures: Figures, section: Section) -> dict[Operation, float]:
    """python-capi's figure over the better peer's, for each operation that all have done."""
    found = {}
    for operation in section.operations:
        ours, *peers = (figures.get(it, {}).get(operation.name) for it in (OURS, *section.peers))
        if ours and all(peers):
            found[operation] = ours / min(filter(None, peers))
    return found
