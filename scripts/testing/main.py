"""The command line of `scripts/test`, and the order of its steps."""

from __future__ import annotations

import argparse
import sys
from typing import Iterator, Sequence

from . import binaries
from .binaries import WHOLE_WORKSPACE
from .install import NATIVE, RECIPES, Installer, Python, tool
from .jobs import Job, Tally
from .shell import ROOT, Unavailable, drop_python_variables

# Those that need no other crate, and do not turn `embedding` on again.
EXTENSION_FEATURES = "async,class,derive,frame,logging,native,patch"


def main() -> int:
    """Do what the command line asks, and return the exit status."""
    options = _parse_arguments()
    drop_python_variables()
    if options.soak:
        options.test, options.filter = ["stress"], ["nothing_crashes"]
    everything = not (options.pythons or options.test or options.filter or options.lint)
    names = [] if options.lint else options.pythons or list(RECIPES)
    installer, tally = Installer(), Tally()
    pythons = installer.install(names, unusable=bool(names) and not options.pythons)
    tally.left_out += installer.left_out

    if options.install:
        tally.passed = len(pythons)
    elif everything or options.lint:
        tally.run(list(_lints()), at_once=1)
    if names and (not pythons or (options.pythons and len(pythons) < len(names))):
        tally.fail("finding Python")
    if pythons and not options.install:
        _test(options, pythons, tally, everything=everything)
    return tally.finish()


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description="With no arguments, run every check, and every test on every interpreter. "
        "Naming an interpreter, a test binary or a filter runs those tests and nothing else."
    )
    add = parser.add_argument
    add("pythons", nargs="*", metavar="PYTHON", help=", ".join(RECIPES))
    add("-t", "--test", action="append", default=[], help="a folder of tests/, or of a package")
    add("-k", "--filter", action="append", default=[], help="a part of a test's name")
    only = parser.add_mutually_exclusive_group().add_argument
    only("--lint", action="store_true", help="only run the formatters and linters")
    only("--install", action="store_true", help="only install the interpreters and the tools")
    only("--soak", type=float, metavar="MINUTES", help="only run the stress program, for so long")
    options = parser.parse_args()
    for name in set(options.pythons) - set(RECIPES):
        parser.error(f"unknown interpreter {name}; choose from {', '.join(RECIPES)}")
    return options


def _lints() -> Iterator[Job]:
    yield Job("rustfmt", ["cargo", "fmt", "--all", "--check"])
    yield Job("clippy", ["cargo", "clippy", *WHOLE_WORKSPACE, "--all-targets", "--", "-Dwarnings"])
    yield Job("clippy with default features", ["cargo", "clippy", "--lib", "--", "-Dwarnings"])
    for features in ("", EXTENSION_FEATURES):
        clippy = ["cargo", "clippy", "--lib", "--no-default-features", f"--features={features}"]
        yield Job(f"clippy with only [{features}]", [*clippy, "--", "-Dwarnings"])
    yield Job("layers", [sys.executable, "-m", "testing.layers"], cwd=ROOT / "scripts")
    rustdoc = ["cargo", "doc", *WHOLE_WORKSPACE, "--no-deps", "--lib"]
    yield Job("rustdoc", rustdoc, env={"RUSTDOCFLAGS": "-D warnings"})
    if tool("ruff").exists():
        yield Job("ruff check", [tool("ruff"), "check"])
        yield Job("ruff format", [tool("ruff"), "format", "--check"])
    if tool("mypy").exists():
        yield Job("mypy", [tool("mypy")])


def _test(
    options: argparse.Namespace, pythons: Sequence[Python], tally: Tally, *, everything: bool
) -> None:
    built = binaries.build(options.test, WHOLE_WORKSPACE, {})
    if built is None:
        tally.fail("building")
        return
    default = next((python for python in pythons if python.name == "3.14"), pythons[0])
    jobs = []
    if everything:
        env = {"PYTHON_CAPI_PYTHON": default.executable}
        jobs.append(Job("doctests", ["cargo", "test", *WHOLE_WORKSPACE, "--doc"], env=env))
        for script in sorted(ROOT.glob("scripts/checks/*")):
            jobs.append(Job(f"checks/{script.name}", [script], env=env))
    for binary in built:
        try:
            jobs += binaries.jobs(binary, options.filter, pythons, default, NATIVE)
        except Unavailable as reason:
            tally.fail(f"listing the tests of {binary.label}: {reason}")
    if options.soak:
        jobs = [_soak(job, round(options.soak * 60)) for job in jobs]
    if not jobs:
        tally.fail(f"no test matches {' '.join(options.test + options.filter)}")
    # The long jobs first, so that neither core idles at the end.
    tally.run(sorted(jobs, key=lambda job: -job.seconds))


def _soak(job: Job, seconds: int) -> Job:
    """Have the stress program run new seeds for `seconds`, and print its counts."""
    return job._replace(
        command=[*job.command, "--nocapture"],
        seconds=job.seconds + seconds,
        env={**(job.env or {}), "PYTHON_CAPI_STRESS_SECONDS": str(seconds)},
        shows_output=True,
    )
