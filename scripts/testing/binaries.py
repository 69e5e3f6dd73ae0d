"""Build the test binaries, and turn them into jobs."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Iterator, Mapping, NamedTuple, Sequence

from .install import Platform, Python
from .jobs import Job
from .shell import ROOT, require

WHOLE_WORKSPACE = ["--workspace", "--all-features"]
# These convert other crates' types, alike on every platform, and those crates are slow to build.
HEAVY_FEATURES = ("arrow", "chrono", "indexmap", "jiff", "num-bigint", "rust_decimal", "uuid")
# These packages never load Python. Elsewhere, a module named `once` says that one run is enough.
WITHOUT_PYTHON = ("manifest", "macros")
ONCE = "once::"


class Binary(NamedTuple):
    """A built test target."""

    label: str
    executable: str
    package: Path


def light_features() -> str:
    """Cargo's option for every feature of the library but the heavy ones."""
    table = (ROOT / "Cargo.toml").read_text().partition("\n[features]\n")[2].partition("\n[")[0]
    names = [name for name in re.findall(r"^(\S+) =", table, re.M) if name not in HEAVY_FEATURES]
    return "--features=" + ",".join(f"python-capi/{name}" for name in names)


def build(
    chosen: Sequence[str], options: Sequence[str], env: Mapping[str, str]
) -> list[Binary] | None:
    """Build the examples and the chosen test binaries, or all. Return None if that fails."""
    folders = [
        ROOT / package / "tests" / area
        for package, _, area in (name.rpartition("/") for name in chosen)
    ]
    targets = ["--tests"]
    if chosen and all((folder / "main.rs").exists() for folder in folders):
        targets = [f"--test={folder.name}" for folder in folders]
    command = ["cargo", "build", *options, "--examples", "--bins", *targets]
    cargo = subprocess.run(
        [*command, "--message-format=json-render-diagnostics"],
        cwd=ROOT,
        env={**os.environ, **env},
        stdout=subprocess.PIPE,
        check=False,
    )
    if cargo.returncode != 0:
        return None
    binaries = []
    for message in map(json.loads, cargo.stdout.splitlines()):
        if message.get("executable") and message["profile"]["test"]:
            package = Path(message["manifest_path"]).parent
            parts = [] if package == ROOT else [package.name]
            parts += [message["target"]["name"]] if message["target"]["kind"] != ["lib"] else []
            binaries.append(Binary("/".join(parts) or "runtime", message["executable"], package))
    return sorted(b for b in binaries if not chosen or _is_chosen(b, chosen))


def _is_chosen(binary: Binary, chosen: Sequence[str]) -> bool:
    return binary.label in chosen or binary.label.split("/")[0] in chosen


def jobs(
    binary: Binary,
    filters: Sequence[str],
    pythons: Sequence[Python],
    default: Python,
    platform: Platform,
) -> Iterator[Job]:
    """Yield a job for the tests that run once, and one for each interpreter."""
    env = {"CARGO": shutil.which("cargo") or "cargo", "CARGO_MANIFEST_DIR": str(binary.package)}
    env.update(platform.env())
    program = [*platform.runner, binary.executable]
    label = f"{platform.name} {binary.label}".strip()
    if binary.package.name == "macros":
        # A procedural macro's tests link the standard library dynamically.
        folder = require("rustc", "--print", "target-libdir").strip()
        folders = os.pathsep.join(filter(None, [folder, os.environ.get("LD_LIBRARY_PATH")]))
        env.update(LD_LIBRARY_PATH=folders, DYLD_FALLBACK_LIBRARY_PATH=folder)

    def job(title: str, tests: list[str], python: Python, seconds: int) -> Job:
        command = [*program, "--exact", *tests]
        chosen = {**env, "PYTHON_CAPI_PYTHON": python.executable}
        return Job(title, command, seconds * platform.slowness, binary.package, chosen)

    listing = require(*program, "--list", "--format=terse", *filters, env=env)
    tests = [line[: -len(": test")] for line in listing.splitlines() if line.endswith(": test")]
    tests = [test for test in tests if not test.startswith(tuple(platform.cannot_run))]
    once = [test for test in tests if ONCE in test or binary.label.startswith(WITHOUT_PYTHON)]
    others = [test for test in tests if test not in once]
    if once:
        yield job(label, once, default, 900)
    for python in pythons if others else ():
        yield job(f"{label} on {python.name}", others, python, 300)
