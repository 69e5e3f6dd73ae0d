"""Run jobs two at a time, print how each went, and count."""

from __future__ import annotations

import os
import re
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Mapping, NamedTuple, Sequence

from .shell import ROOT, Outcome, run, stop_all

TEST_RESULT = re.compile(r"^test result: \w+\. (\d+) passed; (\d+) failed", re.MULTILINE)
TEST_PASSED = re.compile(r"^test .* \.\.\. ok\n", re.MULTILINE)
LEFT_OUT = re.compile(r"left out: (.+)")
TEST_FAILED = re.compile(r"^failures:\r?\n((?:    .+\n)+)\s*test result: FAILED", re.MULTILINE)
TEST_SLOW = re.compile(r"^test (\S+) has been running for over", re.MULTILINE)
IGNORED = re.compile(r"test (\S+) \.\.\. ignored, (.+)")
SKIPPED = re.compile(r"skipped: (\S+): (.+)")


class Job(NamedTuple):
    """A command that must succeed."""

    title: str
    command: Sequence[str | Path]
    seconds: int = 900
    cwd: Path = ROOT
    env: Mapping[str, str] | None = None
    # Whether its output is printed even if it succeeds.
    shows_output: bool = False


class Tally:
    """Counts each Rust test, and any other job as one.

    What this machine lacks is left out. A test that cannot run on its platform or interpreter is
    skipped, and is counted under its reason.
    """

    def __init__(self) -> None:
        self.passed = 0
        self.failures: list[str] = []
        self.left_out: list[str] = []
        self.skipped: Counter[str] = Counter()

    def fail(self, title: str) -> None:
        """Record a failure."""
        self.failures.append(title)

    def run(self, jobs: Sequence[Job], *, at_once: int = 2) -> None:
        """Run `jobs`, and show the output of those that fail."""
        with ThreadPoolExecutor(at_once) as pool:
            futures = {pool.submit(_timed, job): job for job in jobs}
            try:
                for future in as_completed(futures):
                    self._record(futures[future], *future.result())
            finally:
                for future in futures:
                    future.cancel()
                stop_all()

    def finish(self) -> int:
        """Print the summary, and return the exit status."""
        for why, count in self.skipped.most_common():
            print(f"skipped {count}: {why}")
        for missing in dict.fromkeys(self.left_out):
            print(f"left out: {missing}")
        if self.left_out and os.environ.get("CI") == "true":
            self.fail("nothing may be left out when CI=true")
        for title in self.failures:
            print(f"failed: {title}")
        print(f"{self.passed} passed, {len(self.failures)} failed")
        return 1 if self.failures else 0

    def _record(self, job: Job, outcome: Outcome, seconds: float) -> None:
        results = TEST_RESULT.findall(outcome.output)
        passed = sum(int(count) for count, _ in results) if results else int(outcome.ok)
        skipped = dict(SKIPPED.findall(outcome.output))
        # The harness counts as passed a test that returns after `support::skip`.
        self.passed += passed - len(skipped)
        skipped.update(IGNORED.findall(outcome.output))
        self.skipped.update(why.strip() for why in skipped.values())
        self.left_out += LEFT_OUT.findall(outcome.output)
        if not outcome.ok:
            failures = [f"{job.title}: {test}" for test in _failed_tests(outcome.output)]
            self.failures += failures or [job.title]
        if job.shows_output or not outcome.ok:
            print(f"\n---- {job.title} ----\n{TEST_PASSED.sub('', outcome.output).strip()}\n")
        tests = f"{passed} tests, " if results and outcome.ok else ""
        print(
            f"{'ok' if outcome.ok else 'FAILED':6} {job.title} ({tests}{seconds:.1f} s)", flush=True
        )


def _failed_tests(output: str) -> list[str]:
    """Name the tests that failed, and those that hung until their binary was stopped."""
    names = {line.strip() for block in TEST_FAILED.findall(output) for line in block.splitlines()}
    # A binary that crashed or was stopped prints no closing list.
    names.update(re.findall(r"^test (\S+) \.\.\. FAILED", output, re.MULTILINE))
    names.update(name for name in TEST_SLOW.findall(output) if f"test {name} ... " not in output)
    return sorted(names)


def _timed(job: Job) -> tuple[Outcome, float]:
    start = time.monotonic()
    outcome = run(job.command, seconds=job.seconds, cwd=job.cwd, env=job.env)
    return outcome, time.monotonic() - start
