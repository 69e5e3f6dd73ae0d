"""Build the contestants, and run them in the same surroundings."""

from __future__ import annotations

import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Mapping, NamedTuple, Sequence

from testing.install import HOME
from testing.shell import ROOT, Unavailable

COMPARE = ROOT / "benches/compare"
OUTPUT = ROOT / "target/bench"
OURS, PYO3, EXPERT, ABI3, C = LIBRARIES = ("python-capi", "pyo3", "pyo3-expert", "pyo3-abi3", "c")
# PyO3 with python-capi-pyo3, which is compared only with `ABI3`.
UNLINKED = "unlinked"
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

    def ask(self, expression: str) -> str:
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


def can_build(library: str, python: Interpreter) -> bool:
    """The C is written for 3.12 and later, and abi3 does not cover free threading."""
    if library == C:
        return python.minor >= 12
    return library == OURS or (python.minor >= 9 and not (library == ABI3 and python.free_threaded))


class Build(NamedTuple):
    """How to make a program, and where it will be."""

    command: list[str | Path]
    environment: dict[str, str]
    program: Path


def cargo_build(library: str, program: str, python: Interpreter, folder: Path) -> Build:
    """Cargo's default release profile, for everyone."""
    package = {OURS: "capi", UNLINKED: UNLINKED}.get(library, "pyo3")
    command: list[str | Path] = ["cargo", "build", "--quiet", "--release", "--target-dir", folder]
    command += [f"--package=with-{package}", f"--bin={package}-{program}"]
    command += ["--features=abi3"] if library == ABI3 else []
    command += ["--features=class"] if (library, program) == (OURS, "classes") else []
    command += [f"--features={program}"] if program in ("awaiting", "data") else []
    environment = {"PYO3_CONFIG_FILE": str(_pyo3_config(python))} if package == "pyo3" else {}
    return Build(command, environment, folder / f"release/{package}-{program}")


def build(library: str, python: Interpreter, program: str = "operations") -> Path:
    """Build a contestant. python-capi's one binary serves every interpreter."""
    library = PYO3 if library == EXPERT else library
    folder = OUTPUT / (OURS if library in (OURS, UNLINKED) else f"{library}-{python.name}")
    folder.mkdir(parents=True, exist_ok=True)
    if library == C:
        compiler = shlex.split(os.environ.get("CC") or "cc")
        flags = ["-O3", "-DNDEBUG", "-pthread", "-I", python.ask("sysconfig.get_path('include')")]
        run([*compiler, *flags, f"c/{program}.c", python.library, "-o", folder / program])
        return folder / program
    recipe = cargo_build(library, program, python, folder)
    run(recipe.command, recipe.environment)
    return recipe.program


def _pyo3_config(python: Interpreter) -> Path:
    """Have PyO3 link the very file that the others use; conda's sysconfig names a static one."""
    path = OUTPUT / f"pyo3-{python.name}.txt"
    text = (
        f"implementation=CPython\nversion=3.{python.minor}\nshared=true\n"
        f"lib_name={python.library.name[len('lib') :].partition('.so')[0]}\n"
        f"lib_dir={python.library.parent}\n"
        f"build_flags={'Py_GIL_DISABLED' if python.free_threaded else ''}\n"
    )
    # Writing it again would rebuild PyO3.
    if not path.exists() or path.read_text() != text:
        OUTPUT.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return path
