"""Run the contestants in the same surroundings."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Mapping, NamedTuple, Sequence

from testing.install import HOME
from testing.shell import ROOT, Unavailable

COMPARE = ROOT / "benches/compare"
OUTPUT = ROOT / "target/bench"
OURS, PYO3, NANOBIND, C = LIBRARIES = ("python-capi", "pyo3", "nanobind", "c")
# PyO3 built for abi3, and that with python-capi-pyo3. They are compared only with each other.
ABI3, UNLINKED = "pyo3-abi3", "unlinked"
# The two programs that do the operations: one starts Python, and Python imports the other.
EMBEDDING, EXTENSION = "operations", "extension"
TIME_LIMIT = 1800


class Interpreter(NamedTuple):
    """A venv that `scripts/test` installed."""

    name: str
    minor: int
    free_threaded: bool
    executable: Path
    library: Path

    @staticmethod
    def named(name: str) -> Interpreter:
        record = json.loads((HOME / "venvs" / name / "interpreter.json").read_text())
        paths = Path(record["executable"]), Path(record["library"])
        return Interpreter(name, record["minor"], record["free_threaded"], *paths)

    @property
    def environment(self) -> dict[str, str]:
        """What makes every contestant start this venv, with the same hashes."""
        return {
            "PYTHON_CAPI_PYTHON": str(self.executable),
            "PATH": f"{self.executable.parent}{os.pathsep}{os.environ['PATH']}",
            "LD_LIBRARY_PATH": str(self.library.parent),
            "PYTHONHASHSEED": "0",
        }

    @property
    def version(self) -> str:
        return self._ask("platform.python_version()") + "t" * self.free_threaded

    @property
    def headers(self) -> str:
        return self._ask("sysconfig.get_path('include')")

    def _ask(self, expression: str) -> str:
        code = f"import platform, sys, sysconfig; print({expression})"
        return run([self.executable, "-c", code]).strip()


class Usage(NamedTuple):
    """What a command and its children took, and what it printed."""

    seconds: float
    cpu_seconds: float
    peak_kib: int
    output: str


def attempt(
    command: Sequence[str | Path], env: Mapping[str, str] | None, cwd: Path
) -> subprocess.CompletedProcess[str]:
    """Run `command` with `env` added to the environment."""
    try:
        return subprocess.run(
            command,
            cwd=cwd,
            env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=TIME_LIMIT,
            check=False,
        )
    except FileNotFoundError as error:
        raise Unavailable(f"{command[0]} is needed: install it") from error
    except subprocess.TimeoutExpired as error:
        raise Unavailable(str(error)) from error


def run(
    command: Sequence[str | Path], env: Mapping[str, str] | None = None, cwd: Path = COMPARE
) -> str:
    """Return what `command` prints, or raise `Unavailable` with its errors."""
    done = attempt(command, env, cwd)
    if done.returncode != 0:
        said = (done.stdout[-2000:] + done.stderr[-6000:]).strip()
        raise Unavailable(f"{command[0]} ended with {done.returncode}:\n{said}")
    return done.stdout


def usage(
    command: Sequence[str | Path], env: Mapping[str, str] | None = None, cwd: Path = COMPARE
) -> Usage:
    """Run `command` under GNU time: a child of this process would inherit its peak memory."""
    with tempfile.NamedTemporaryFile("r") as report:
        output = run(["time", "-o", report.name, "-f", "%e %U %S %M", *command], env, cwd)
        elapsed, user, system, peak = map(float, report.read().split())
    return Usage(elapsed, user + system, int(peak), output)


def progress(message: str) -> None:
    """Say what is going on, apart from the tables."""
    print(f"[{message}]", file=sys.stderr, flush=True)
