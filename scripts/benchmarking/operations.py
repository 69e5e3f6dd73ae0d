"""The 15 operations: their counts, their times and their targets."""

from __future__ import annotations

import math
import statistics
from typing import Dict, NamedTuple, Sequence

from . import meters
from .meters import Request
from .programs import ABI3, EXPERT, OURS, OUTPUT, PYO3, C, Interpreter, build, progress, run
from .tables import Targets, bracketed, number, table

# By library, then by operation.
Figures = Dict[str, Dict[str, float]]
# For each operation, the better of PyO3's default and expert forms.
BEST = "best"
TITLES = {OURS: "python-capi", BEST: "PyO3's best", PYO3: "PyO3", ABI3: "PyO3 abi3", C: "C"}
TITLES[EXPERT] = "PyO3 expert"
COUNTED, TIMED = 4_000, 100_000
USUAL_LIMIT = 1.10
# Against the best form. These three are too short for one or two instructions not to show.
BEST_LIMIT, BEST_LIMITS = 1.05, dict.fromkeys(["clone", "nested-attach", "attach"], 1.15)
# These make a thread state each time in PyO3 and C, which is very slow without the GIL.
ATTACHING = ("attach", "row")


class Operation(NamedTuple):
    """`limit` is the target against PyO3; an operation of `weight` 10 runs a tenth as often."""

    name: str
    title: str
    limit: float = USUAL_LIMIT
    has_expert_form: bool = False
    weight: int = 1


OPERATIONS = [
    Operation("int", "`PyLong_FromLong` and release"),
    Operation("clone", "Clone and drop an object", 1.15),
    Operation("attribute", "Attribute by string", 0.35, has_expert_form=True),
    Operation("call", "Call with two ints, extract"),
    Operation("method", "Method by string", 0.70, has_expert_form=True),
    Operation("keyword", "Call with a keyword", 0.65, has_expert_form=True),
    Operation("nested-attach", "Nested attach", 1.15),
    Operation("attach", "Repeated attach on a Rust thread", has_expert_form=True, weight=4),
    Operation("row", "Attach and call, per row", has_expert_form=True, weight=10),
    Operation("to-list", "`Vec<i64>` of 1,000 to list", weight=100),
    Operation("from-list", "List of 1,000 to `Vec<i64>`", 0.35, weight=100),
    Operation("to-str", "`&str` to Python"),
    Operation("from-str", "Python to `String`"),
    Operation("callback", "Python calls a Rust closure", has_expert_form=True),
    Operation("raise", "Python raises, Rust catches", weight=2),
]


class Contest:
    """Some libraries doing some operations on one interpreter."""

    def __init__(
        self, python: Interpreter, libraries: Sequence[str], operations: Sequence[Operation]
    ) -> None:
        self.python, self.operations = python, operations
        progress(f"building for {python.name}")
        entered = [library for library in libraries if self._done_by(library)]
        self.programs = {library: build(library, python) for library in entered}

    def _done_by(self, library: str) -> list[Operation]:
        return [op for op in self.operations if library != EXPERT or op.has_expert_form]

    def _requests(self, library: str, times: int) -> list[Request]:
        prefix = "expert-" if library == EXPERT else ""
        slow = ATTACHING if self.python.free_threaded and library in (PYO3, C) else ()
        return [
            Request(prefix + op.name, times // op.weight // (10 if op.name in slow else 1))
            for op in self._done_by(library)
        ]

    def count(self, targets: Targets, *, profile: bool) -> None:
        """Print the instructions, and hold them to their targets."""
        progress(f"counting on {self.python.name}")
        figures: Figures = {}
        for library, program in self.programs.items():
            folder = OUTPUT / "profiles" / self.python.name / library
            counts = meters.count(program, self.python, self._requests(library, COUNTED), folder)
            named = {op.name: count for op, count in zip(self._done_by(library), counts)}
            figures[library] = {name: count.instructions for name, count in named.items()}
            if library == OURS and "row" in named and not self.python.free_threaded:
                calls = named["row"].system_calls
                target = "Attach and call, per row: no system call"
                targets.record(target, self.python.name, f"{calls:g}", calls == 0)
            for count in counts if profile else ():
                options = ["--auto=no", "--show=Ir", "--threshold=99"]
                print(run(["callgrind_annotate", *options, count.profile]))
        figures = _with_best(figures)
        self._print("instructions", figures, decimals=0)
        self._judge(figures, targets)

    def time(self, targets: Targets, rounds: int) -> None:
        """Print the least times, from rounds in which the libraries take turns."""
        progress(f"timing on {self.python.name}")
        figures: Figures = {library: {} for library in self.programs}
        for _ in range(rounds):
            for library, program in self.programs.items():
                times = meters.nanoseconds(program, self.python, self._requests(library, TIMED))
                for op, time in zip(self._done_by(library), times):
                    figures[library][op.name] = min(time, figures[library].get(op.name, time))
        self._print("nanoseconds", _with_best(figures), decimals=1)
        ratio = _ratios(figures, PYO3).get("row")
        if ratio and not self.python.free_threaded:
            measure = "Attach and call, per row, speed against PyO3"
            targets.at_least(measure, self.python.name, 1 / ratio, 30)

    def _print(self, unit: str, figures: Figures, decimals: int) -> None:
        def cell(library: str, name: str) -> str:
            ratio = _ratios(figures, library).get(name)
            return f"{number(figures[library].get(name), decimals)} {bracketed(ratio)}".strip()

        rows = [
            [op.title, *(cell(library, op.name) for library in figures)] for op in self.operations
        ]
        medians = [self._median(_ratios(figures, library)) for library in figures]
        if any(medians):
            rows.append(["Median", *map(bracketed, medians)])
        version = self.python.ask("platform.python_version()") + "t" * self.python.free_threaded
        table(f"Python {version}, {unit}", ["Operation", *map(TITLES.__getitem__, figures)], rows)

    @staticmethod
    def _median(ratios: dict[str, float]) -> float | None:
        """The typical ratio. One operation that is far ahead would decide a mean."""
        return statistics.median(ratios.values()) if len(ratios) == len(OPERATIONS) else None

    @staticmethod
    def _mean(ratios: dict[str, float]) -> float | None:
        if len(ratios) < len(OPERATIONS):
            return None
        return geometric_mean(list(ratios.values()))

    def _judge(self, figures: Figures, targets: Targets) -> None:
        where, ratios = self.python.name, _ratios(figures, PYO3)
        mean = self._mean(ratios)
        if mean:
            limit = 0.80 if self.python.free_threaded else 0.75
            targets.at_most("Geometric mean of the 15, against PyO3", where, mean, limit)
        best = _ratios(figures, BEST)
        mean = self._mean(best)
        if mean:
            limit = 0.90 if self.python.free_threaded else 0.82
            targets.at_most("Geometric mean of the 15, against PyO3's best", where, mean, limit)
        for op in self.operations if best else ():
            limit = BEST_LIMITS.get(op.name, BEST_LIMIT)
            targets.at_most(f"{op.title}, against PyO3's best", where, best[op.name], limit)
        if self.python.free_threaded:
            ratio = _ratios(figures, C).get("from-list")
            if ratio:
                targets.at_most("List of 1,000 to `Vec<i64>`, against C", where, ratio, 1.25)
            return
        for op in self.operations:
            if op.name in ratios:
                targets.at_most(f"{op.title}, against PyO3", where, ratios[op.name], op.limit)
        wrapper = _ratios(figures, C).get("int")
        if wrapper:
            targets.at_most("A generated wrapper, against C", where, wrapper, USUAL_LIMIT)


def geometric_mean(ratios: Sequence[float]) -> float:
    return math.exp(sum(map(math.log, ratios)) / len(ratios))


def _with_best(figures: Figures) -> Figures:
    """Put PyO3's best form in the place of its expert one, which only some operations have."""
    if PYO3 not in figures or EXPERT not in figures:
        return figures
    best = {name: min(it, figures[EXPERT].get(name, it)) for name, it in figures[PYO3].items()}
    joined = {**figures, BEST: best}
    return {name: joined[name] for name in TITLES if name in joined and name != EXPERT}


def _ratios(figures: Figures, rival: str) -> dict[str, float]:
    """python-capi's figure over the rival's, for each operation that both have done."""
    ours = {} if rival == OURS else figures.get(OURS, {})
    return {name: ours[name] / theirs for name, theirs in figures.get(rival, {}).items() if ours}


def threads(python: Interpreter, targets: Targets, rounds: int) -> None:
    """Share calls among two threads, and give them to one."""
    progress(f"threads on {python.name}")
    # The kernel may keep two new threads on one core for the first 100 ms.
    requests = [Request(name, 10_000_000) for name in ("one-thread", "two-threads")]
    program = build(OURS, python)
    one, two = map(
        min, zip(*(meters.nanoseconds(program, python, requests) for _ in range(rounds)))
    )
    rows = [["One", number(one, 1)], ["Two", number(two, 1)]]
    table(f"Python {python.name}, calls of one function", ["Threads", "ns a call"], rows)
    targets.at_least("Two threads calling, speed against one", python.name, one / two, 1.6)
