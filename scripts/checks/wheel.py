#!/usr/bin/env python3
"""Check each way of building and installing `examples/wheel` on Linux, and use it with Dask."""

from __future__ import annotations

import os
import platform
import shutil
import sys
import zipfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from testing import wheel
from testing.distribution import expect
from testing.install import HOME, NATIVE, tool
from testing.shell import require, run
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


def check_cluster(project: Path) -> None:
    """Run the example's own tests on the wheel that `check_one_wheel` built."""
    (built,) = project.glob("dist/*.whl")
    python, installed = TOOLS / "python", project.parent / "installed"
    require(tool("uv"), "pip", "install", "--python", python, "--target", installed, built)
    env = {"PYTHONPATH": str(installed), "DASK_TEMPORARY_DIRECTORY": str(project.parent)}
    ok, output = run(
        [python, "-m", "unittest", "discover", "tests"], seconds=180, cwd=project, env=env
    )
    expect(ok and "Ran 0 tests" not in output, output)


def check_stub(project: Path) -> None:
    """Compare the stub in the wheel that `check_cluster` installed with the module beside it."""
    installed = str(project.parent / "installed")
    env = {"PYTHONPATH": installed, "MYPYPATH": installed}
    require(tool("python"), "-m", "mypy.stubtest", "tally", cwd=project.parent, env=env)


def unpack_sdist(project: Path) -> Path:
    """Make a project of the sdist's files, whose copy of python-capi is already compiled."""
    (sdist,) = project.glob("dist/*.tar.gz")
    unpacked = project.with_name("from the sdist")
    unpacked.mkdir()
    require("tar", "xf", sdist, "--strip-components=1", "--exclude=PKG-INFO", "-C", unpacked)
    return unpacked


def check_pip(project: Path) -> None:
    """Install in place, and then for good, beside the library that the first left in the source."""
    venv = project.parent / "venv"
    require(sys.executable, "-m", "venv", "--without-pip", venv)
    python = venv / "bin/python"
    # `python -m build` has shown that `pyproject.toml` names all that a build needs.
    packages = [*TOOLS.parent.glob("lib/*/site-packages"), wheel.PLUGIN]
    tools = {"PYTHONPATH": os.pathsep.join(map(str, packages))}
    install = ["-m", "pip", "install", "--no-build-isolation"]
    for options, home in ((["-e", "."], project), (["."], venv)):
        require(python, *install, *options, cwd=project, env={**CARGO, **tools})
        found = require(python, "-I", "-c", f"{wheel.USE}print(tally._native.__file__, end='')")
        expect(home.resolve() in Path(found).resolve().parents, f"{options} installed {found}")
        stub = Path(found).with_suffix(".pyi")
        expect(stub.exists() and stub.with_name("py.typed").exists(), f"{found} has no types")


def check_without_python(project: Path) -> None:
    """Attach in a program that, like the example, lacks the feature `embedding`."""
    said = require("cargo", "run", "--release", "--bin=no_python", cwd=project, env=CARGO)
    expect("NotFound: no Python is running" in said and "`embedding`" in said, said)


def check_without_package(project: Path) -> None:
    """Build the library as a module of its own, whose stub needs another place."""
    pyproject = project / "pyproject.toml"
    text = pyproject.read_text().partition("[tool.hatch.build.targets.wheel]")[0]
    pyproject.write_text(text.replace("tally._native", "_native"))
    shutil.rmtree(project / "python")
    require(TOOLS / "python", "-m", "hatchling", "build", "-t", "wheel", cwd=project, env=CARGO)
    with zipfile.ZipFile(next(project.glob("dist/*.whl"))) as archive:
        files = sorted(name for name in archive.namelist() if ".dist-info/" not in name)
    expect(files == ["_native-stubs/__init__.pyi", "_native.so"], f"the wheel holds {files}")


def check_types(project: Path) -> None:
    """Run mypy on the code that needs the packages of `TOOLS`."""
    options = ["--strict", "--config-file=", f"--python-executable={TOOLS / 'python'}"]
    # Much of Dask has no annotations.
    options.append("--untyped-calls-exclude=distributed")
    sources = [wheel.PLUGIN / "python_capi_hatch", project / "python/tally", project / "tests"]
    require(tool("mypy"), *options, *sources, cwd=project)


def main() -> None:
    """Run the checks on one copy of the project."""
    with wheel.copied_project() as project:
        # The plugin must write it.
        (project / "python" / wheel.STUB).unlink()
        check_one_wheel(project)
        check_cluster(project)
        check_stub(project)
        unpacked = unpack_sdist(project)
        check_pip(unpacked)
        check_without_python(unpacked)
        check_types(unpacked)
        check_without_package(unpacked)


if __name__ == "__main__":
    main()
