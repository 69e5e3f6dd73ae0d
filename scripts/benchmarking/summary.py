"""What the contests come to: the headline, all interpreters side by side, and the verdicts."""

from __future__ import annotations

import statistics
from typing import Mapping

from .contest import Figures, ratios
from .operations import CALLS, CONVERSIONS, EMBEDDED, JOBS, Operation, Section
from .programs import OURS, PYO3
from .tables import Targets, bracketed, number, table

# Each direction, its sections, and the target for its median.
DIRECTIONS = [
    ("Python calling Rust", [CALLS, CONVERSIONS], 0.90),
    ("Rust calling Python", [EMBEDDED], 0.98),
]
ROW_LIMIT, SLOT_LIMIT, JOB_LIMIT = 1.05, 1.0, 0.85


def headline(unit: str, results: Mapping[str, Figures]) -> None:
    """Print the median ratio of each section and of all three, the rows lost and the worst."""
    groups = [(it.title, [it]) for it in (CALLS, CONVERSIONS, EMBEDDED)]
    rows = []
    for title, sections in [*groups, ("All", [CALLS, CONVERSIONS, EMBEDDED])]:
        for python, figures in results.items():
            found = _whole(figures, sections)
            if found:
                # A row is lost if its table shows a ratio above 1.00.
                lost = sum(round(ratio, 2) > 1 for ratio in found.values())
                worst = max(found, key=found.__getitem__)
                median = number(statistics.median(found.values()), 2)
                cells = [f"{lost} of {len(found)}", f"{worst.title} {bracketed(found[worst])}"]
                rows.append([title, python, median, *cells])
    if rows:
        header = ["Operations", "Python", "Median", "Rows lost", "Worst"]
        table(f"Headline, {unit} against the better peer", header, rows)


def side_by_side(unit: str, results: Mapping[str, Figures], sections: list[Section]) -> None:
    """Print python-capi's figure and its ratio, with a column for each interpreter."""
    for section in sections:
        found = {python: _whole(figures, [section]) for python, figures in results.items()}
        pythons = [python for python in found if found[python]]
        rows = [
            [
                it.title,
                *(
                    f"{number(results[at][OURS][it.name])} {bracketed(found[at][it])}"
                    for at in pythons
                ),
            ]
            for it in section.operations
        ]
        if pythons:
            table(f"{section.title}, {unit}", ["Operation", *pythons], rows)


def judge_counts(python: str, figures: Figures, targets: Targets) -> None:
    """Hold the medians and each row to their targets."""
    for title, sections, limit in DIRECTIONS:
        found = _whole(figures, sections)
        if found:
            targets.at_most(f"Median of {title}", python, statistics.median(found.values()), limit)
    for title, sections, _ in DIRECTIONS:
        found = {it: ratio for it, ratio in _whole(figures, sections).items() if not it.is_trivial}
        if found:
            targets.at_most(f"Worst row of {title}", python, max(found.values()), ROW_LIMIT)
    for operation, ratio in ratios(figures, CALLS._replace(peers=(PYO3,))).items():
        if operation.is_slot:
            targets.at_most(f"{operation.title}, against PyO3", python, ratio, SLOT_LIMIT)


def judge_times(python: str, figures: Figures, targets: Targets) -> None:
    """Only the whole jobs are held to a time."""
    for operation, ratio in ratios(figures, JOBS).items():
        targets.at_most(f"{operation.title}, in time", python, ratio, JOB_LIMIT)


def _whole(figures: Figures, sections: list[Section]) -> dict[Operation, float]:
    """The ratios of these sections, or none if a row is missing: a part has no honest median."""
    found = {it: ratio for section in sections for it, ratio in ratios(figures, section).items()}
    return found if len(found) == sum(len(it.operations) for it in sections) else {}
