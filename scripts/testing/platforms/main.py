"""The command line of `scripts/test-platforms`, and the order of its steps."""

from __future__ import annotations

import argparse
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import Dict, Iterator, List, Mapping, Sequence

from .. import binaries, targets
from ..binaries import Binary
from ..install import Installer, Python
from ..jobs import Job, Tally
from ..shell import ROOT, Unavailable, drop_python_variables, locked, stop_all
from . import toolchain
from .arm import Arm
from .emulated import Emulated
from .musl import Musl
from .windows import Windows

WINDOWS = Windows()
ARM = Arm()
MUSL = Musl()
PLATFORMS = (WINDOWS, ARM, MUSL)
TARGETS = "targets"
PYO3 = "pyo3"
PACKAGES = ("--package=python-capi", "--package=python-capi-cli")
NATIVE_ONLY = {
    "manifest": "it runs inside the compiler, on this machine",
    "macros": "it runs inside the compiler, on this machine",
    "ui": "it compares the messages of this machine's compiler",
    "hosts": "it builds its hosts and guests for this machine",
}

# The test binaries that read layouts, pass arguments or synchronise threads.
PROCESSOR_DEPENDENT = (
    *("buffer", "callbacks", "catalog", "class", "data", "frame", "native", "objects", "patch"),
    *("portable", "runtime", "static_python", "stress", "threads"),
)
# The interpreters on which a brief run has only some test binaries. Any other first choice has all.
BRIEF_PARTS: dict[Emulated, dict[str, Sequence[str]]] = {
    WINDOWS: {"3.14t": ("stress",)},
    ARM: {"3.14t": PROCESSOR_DEPENDENT},
}

Choice = Dict[Emulated, List[str]]


def main() -> int:
    """Do what the command line asks, and return the exit status."""
    options, tally = _parse_arguments(), Tally()
    drop_python_variables()
    everything = not (options.what or options.test or options.filter)
    chosen = _choose(options.what, brief=options.brief)
    compiles = everything or TARGETS in options.what
    try:
        _run(options, chosen, tally, compiles=compiles)
    except Unavailable as reason:
        tally.fail(f"setting up: {reason}")
    if not (options.install or options.test or options.filter):
        for platform in chosen:
            reasons = platform.cannot_run.items()
            tally.skipped.update(f"{name}* on {platform.name}: {why}" for name, why in reasons)
    if everything and not options.install:
        tally.skipped.update(f"all of {name}: {why}" for name, why in NATIVE_ONLY.items())
    return tally.finish()


def _parse_arguments() -> argparse.Namespace:
    known = [platform.name for platform in PLATFORMS]
    known += [f"{platform.name}:{name}" for platform in PLATFORMS for name in platform.recipes]
    known += [TARGETS]
    parser = argparse.ArgumentParser(
        description="With no arguments, run the tests under Wine and qemu and with musl, "
        f"then the checks that only compile ({TARGETS}). Naming anything runs only that."
    )
    add = parser.add_argument
    add("what", nargs="*", metavar="WHAT", help=", ".join(known))
    add(
        "-t", "--test", action="append", default=[], help="a folder of tests/, runtime, cli or pyo3"
    )
    add("-k", "--filter", action="append", default=[], help="a part of a test's name")
    add("--brief", action="store_true", help="fewer interpreters, features and targets")
    add("--install", action="store_true", help="only install the tools and the interpreters")
    options = parser.parse_args()
    for name in set(options.what) - set(known):
        parser.error(f"unknown {name}; choose from {', '.join(known)}")
    for name in set(options.test) & set(NATIVE_ONLY):
        parser.error(f"only ./scripts/test runs {name}: {NATIVE_ONLY[name]}")
    return options


def _choose(what: Sequence[str], *, brief: bool) -> Choice:
    chosen: Choice = {}
    for platform in PLATFORMS:
        names = [name for name in platform.recipes if f"{platform.name}:{name}" in what]
        if not what or platform.name in what:
            few = dict.fromkeys([platform.first_choice, *BRIEF_PARTS.get(platform, ())])
            names = list(filter(None, few) if brief else platform.usual)
        if names:
            chosen[platform] = names
    return chosen


def _run(options: argparse.Namespace, chosen: Choice, tally: Tally, *, compiles: bool) -> None:
    # Debian's packages and the interpreters arrive while Rust does, and while it builds.
    with ThreadPoolExecutor(1) as background:
        try:
            packages = [name for platform in chosen for name in platform.debian_packages]
            linkers = background.submit(toolchain.install_debian_packages, packages)
            installing = background.submit(lambda: linkers.result() or _install(chosen, tally))
            toolchain.install_rust()
            for platform in {*chosen, *[WINDOWS] * compiles}:
                toolchain.add_target(platform.target)
            linkers.result()
            if MUSL in chosen:
                # Its programs are linked to a library that `prepare` makes.
                with locked(MUSL.home, "emulator"):
                    MUSL.prepare()
            builds = chosen and not options.install and options.test != [PYO3]
            built = _build(chosen, options.test, brief=options.brief) if builds else []
            pythons = installing.result()
        finally:
            stop_all()

    if options.install:
        tally.passed = sum(map(len, pythons.values()))
        return
    if built is None:
        tally.fail("building")
        return
    jobs = list(_tests(built, pythons, options, tally))
    if pythons.get(ARM) and not options.filter and PYO3 in (options.test or [PYO3]):
        check = [str(ROOT / "scripts/checks/pyo3.py"), "--arm", pythons[ARM][0].name]
        jobs.insert(0, Job("arm checks/pyo3.py", check))
    if chosen and not jobs:
        tally.fail(f"no test matches {' '.join(options.test + options.filter)}")
    if not (options.test or options.filter) and (not options.what or WINDOWS.name in options.what):
        command = [sys.executable, "-m", "testing.platforms.wheel"]
        jobs.insert(0, Job("windows wheel", command, cwd=ROOT / "scripts"))
    if compiles:
        jobs = [*_compile_only(brief=options.brief), *jobs]
    tally.run(jobs)


def _install(chosen: Choice, tally: Tally) -> dict[Emulated, list[Python]]:
    pythons = {}
    for platform, names in chosen.items():
        with locked(platform.home, "emulator"):
            platform.prepare()
        installer = Installer(platform)
        pythons[platform] = installer.install(names, unusable=False)
        tally.left_out += [f"{platform.name} {missing}" for missing in installer.left_out]
        if len(pythons[platform]) < len(names):
            tally.fail(f"finding Python for {platform.name}")
    return pythons


def _packages(*, brief: bool) -> list[str]:
    return [*PACKAGES, binaries.light_features() if brief else "--all-features"]


def _build(platforms: Choice, tests: Sequence[str], *, brief: bool) -> list[Binary] | None:
    built = []
    # Platforms that run the same tests are built by one command, which keeps both cores busy.
    for areas in dict.fromkeys(it.areas for it in platforms):
        wanted = [it for it in areas if not tests or it in tests] if areas else tests
        if areas and not wanted:
            continue
        options = _packages(brief=brief or bool(areas))
        options += [f"--target={it.target}" for it in platforms if it.areas == areas]
        found = binaries.build(wanted, options, toolchain.env())
        if found is None:
            return None
        built += [binary for binary in found if binary.label not in NATIVE_ONLY]
    return built


def _tests(
    built: Sequence[Binary],
    pythons: Mapping[Emulated, Sequence[Python]],
    options: argparse.Namespace,
    tally: Tally,
) -> Iterator[Job]:
    # The slower emulator first, so that neither core idles at the end.
    for platform, found in reversed(list(pythons.items())):
        default = next((python for python in found if python.name == "3.12"), None)
        for binary in built if found else ():
            if f"/{platform.target}/" in binary.executable:
                parts = BRIEF_PARTS.get(platform, {}) if options.brief else {}
                some = [it for it in found if binary.label in parts.get(it.name, [binary.label])]
                if not some:
                    continue
                try:
                    yield from binaries.jobs(
                        binary, options.filter, some, default or found[0], platform
                    )
                except Unavailable as reason:
                    tally.fail(f"listing the tests of {platform.name} {binary.label}: {reason}")


def _compile_only(*, brief: bool) -> Iterator[Job]:
    target = f"--target={WINDOWS.target}"
    clippy = ["cargo", "clippy", *_packages(brief=brief), "--all-targets", target]
    # These two misread this target's standard library, and still apply natively.
    lints = [
        "-Dwarnings",
        "-Aclippy::missing_const_for_thread_local",
        "-Aclippy::unwrap_or_default",
    ]
    yield Job("clippy for Windows", [*clippy, "--", *lints], env=toolchain.env())
    least = ["cargo", "clippy", "--lib", "--no-default-features", target, "--", *lints]
    yield Job("clippy for Windows, with no features", least, env=toolchain.env())
    yield from targets.jobs(toolchain.HOME, toolchain.env(), everything=not brief)
