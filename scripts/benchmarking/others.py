"""The benchmarks in `benches/` that have their own `main` and print their own results."""

from __future__ import annotations

import json
import os
import sys
from typing import Sequence

from testing.shell import ROOT

from .programs import Interpreter, attempt, progress, run
from .tables import Targets

OPTIONS = {"worker": ["--features=arrow"]}


def run_all(usual: Interpreter, pythons: Sequence[Interpreter], targets: Targets) -> None:
    """Run each Rust benchmark on every interpreter, and each executable script on the usual one."""
    metadata = json.loads(run(["cargo", "metadata", "--no-deps", "--format-version=1"], cwd=ROOT))
    known = [target for package in metadata["packages"] for target in package["targets"]]
    for name in sorted(target["name"] for target in known if target["kind"] == ["bench"]):
        command = ["cargo", "bench", "--quiet", "--bench", name, *OPTIONS.get(name, [])]
        run([*command, "--no-run"], cwd=ROOT)
        for python in pythons:
            venv = ["--", str(python.executable.parents[1])] if name == "startup" else []
            _show(name, command + venv, python, targets)
    for script in sorted(ROOT.glob("benches/*.py")):
        if os.access(script, os.X_OK):
            _show(script.name, [sys.executable, str(script)], usual, targets)


def _show(name: str, command: Sequence[str], python: Interpreter, targets: Targets) -> None:
    """Those that hold themselves to a target fail when they miss it, so the rest must go on."""
    progress(f"{name} on {python.name}")
    done = attempt(command, {"PYTHON_CAPI_PYTHON": str(python.executable)}, ROOT)
    print(
        f"### Python {python.name}, `{name}`\n\n```text\n{done.stdout.strip()}\n```\n", flush=True
    )
    if done.returncode != 0:
        print(done.stderr, file=sys.stderr)
        targets.record(f"`{name}` succeeds", python.name, "no", is_met=False)
