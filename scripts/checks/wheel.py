#!/usr/bin/env python3
"""Check each way of building and installing `examples/wheel` on Linux."""

from __future__ import annotations

import os
import platform
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from testing import wheel
from testing.distribution import expect
from testing.install import HOME, NATIVE, tool
from testing.shell import require
from testing.wheel import CARGO, TOOLS


def check_one_wheel(project: Path) -> None:
    """Build from the sdist, have auditwheel tag the result, and install it everywhere."""
    built = wheel.build(project, f"linux_{platform.machine()}", {})
    path = {"PATH": os.pathsep.join([str(TOOLS), os.environ["PATH"]])}
    require(TOOLS / "auditwheel", "repair", built, cwd=project, env=path)
    (repaired,) = project.glob("wheelhouse/*.whl")
    expect("-py3-none-manylinux" in repaired.name, f"auditwheel made {repaired.name}")
    for name in wheel.PYTHONS:
        python = HOME / "venvs" / name / "bin/python"
        if python.exists():
            wheel.install_and_use(repaired, NATIVE, name, python)
        else:
            print(f"left out: the wheel on {name}")


def check_pip(project: Path) -> None:
    """Install in place, and then for good, beside the library that the first left in the source."""
    venv = project.parent / "venv"
    require(sys.executable, "-m", "venv", "--without-pip", venv)
    python = venv / "bin/python"
    # `python -m build` has shown that `pyproject.toml` names all that a build needs.
    tools = {"PYTHONPATH": str(next(TOOLS.parent.glob("lib/*/site-packages")))}
    install = ["-m", "pip", "install", "--no-build-isolation"]
    for options, home in ((["-e", "."], project), (["."], venv)):
        require(python, *install, *options, cwd=project, env={**CARGO, **tools})
        found = require(python, "-I", "-c", f"{wheel.USE}print(tally._native.__file__, end='')")
        expect(home.resolve() in Path(found).resolve().parents, f"{options} installed {found}")
        stub = Path(found).with_suffix(".pyi")
        expect(stub.exists() and stub.with_name("py.typed").exists(), f"{found} has no types")


def main() -> None:
    """Run the checks on one copy of the project."""
    with wheel.copied_project() as project:
        # The hook must write it.
        (project / "python" / wheel.STUB).unlink()
        check_one_wheel(project)
        check_pip(project)
        mypy = ["--strict", "--config-file=", f"--python-executable={TOOLS / 'python'}"]
        require(tool("mypy"), *mypy, "hatch_build.py", "python/tally", cwd=project)


if __name__ == "__main__":
    main()
