"""Build `examples/wheel` as its user would, and install that one file on several Pythons."""

from __future__ import annotations

import contextlib
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Iterator, Mapping

from .distribution import expect
from .install import Platform, tool
from .shell import ROOT, Unavailable, locked, require

PYTHONS = ("3.7", "3.12", "3.14t")
PACKAGES = ("pip", "build", "hatchling", "editables", "patchelf", "auditwheel", "distributed")
PLUGIN = ROOT / "hatch"
EXAMPLE = ROOT / "examples/wheel"
# What is added to the copy of the example, which has the default features off.
CHECKS = Path(__file__).with_name("extension")
STUB = "tally/_native.pyi"
# Kept between runs. Every build shares its `target`, so the dependencies are compiled once.
CACHE = ROOT / "target/wheel"
TOOLS = CACHE / "tools/bin"
# The optimiser would double the time, and changes nothing that is checked here.
CARGO = {"CARGO_TARGET_DIR": str(CACHE / "target"), "CARGO_PROFILE_RELEASE_OPT_LEVEL": "0"}

# The pip that came with the interpreter judges the wheel's tags.
PIP = """
import ensurepip, glob, os, runpy, sys
sys.path[:0] = glob.glob(os.path.join(ensurepip.__path__[0], "_bundled", "pip-*.whl"))
runpy.run_module("pip", run_name="__main__")
"""
USE = """
import sys, sysconfig
sys.path[:0] = sys.argv[1:]
import tally
counts = tally.Tally()
counts.add("To be, or not to be")
assert (len(counts), counts["be"], tally.words("A b")) == (4, 2, ["a", "b"])
assert not (sysconfig.get_config_var("Py_GIL_DISABLED") and sys._is_gil_enabled())
"""


def install_tools() -> None:
    """Make the venv of `TOOLS`. It imports the plugin from this checkout."""
    stamp = TOOLS.parent / "requirements.txt"
    wanted = "\n".join([*PACKAGES, str(PLUGIN), (PLUGIN / "pyproject.toml").read_text()])
    with locked(CACHE, "tools"):
        if not stamp.exists() or stamp.read_text() != wanted:
            require(sys.executable, "-m", "venv", "--clear", "--without-pip", TOOLS.parent)
            install = ["pip", "install", "--python", str(TOOLS / "python")]
            require(tool("uv"), *install, *PACKAGES, "--editable", PLUGIN)
            stamp.write_text(wanted)


@contextlib.contextmanager
def copied_project() -> Iterator[Path]:
    """Give a copy of the example, with the tools to build it. A failed command ends the check."""
    try:
        install_tools()
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            project = Path(scratch, "my project")
            built = shutil.ignore_patterns("target", "dist", "wheelhouse", "*.so", "*.pyd")
            shutil.copytree(EXAMPLE, project, ignore=built)
            shutil.copy(ROOT / "Cargo.lock", project)
            for name in ("checks.rs", "checks.toml"):
                shutil.copy(CHECKS / name, project / "src")
            (project / "src/bin").mkdir()
            shutil.copy(CHECKS / "no_python.rs", project / "src/bin")
            for name, old, new in (
                ("Cargo.toml", '"../.."', '"../../../.."'),
                ("Cargo.toml", '["class"]', '["async", "class"]'),
                ("src/lib.rs", "\nuse std::cmp", "\nmod checks;\n\nuse std::cmp"),
                ("pyproject.toml", "file:../../hatch", PLUGIN.as_uri()),
            ):
                (project / name).write_text((project / name).read_text().replace(old, new))
            yield project
    except Unavailable as failure:
        sys.exit(str(failure))


def build(project: Path, platform_tag: str, env: Mapping[str, str], *options: str) -> Path:
    """Run `python -m build`, check the wheel's name and contents, and return it."""
    require(TOOLS / "python", "-m", "build", *options, cwd=project, env={**env, **CARGO})
    (wheel,) = project.glob("dist/*.whl")
    expect(wheel.name == f"tally-0.1.0-py3-none-{platform_tag}.whl", f"built {wheel.name}")
    library = "_native.pyd" if platform_tag.startswith("win") else "_native.so"
    with zipfile.ZipFile(wheel) as archive:
        files = sorted(name for name in archive.namelist() if ".dist-info/" not in name)
        wanted = sorted([STUB, "tally/__init__.py", "tally/py.typed", f"tally/{library}"])
        expect(files == wanted, f"the wheel holds {files}")
        stub = archive.read(STUB).decode()
    committed = EXAMPLE / "python" / STUB
    expect(stub == committed.read_text(), f"{committed} should be:\n{stub}")
    return wheel


def install_and_use(wheel: Path, platform: Platform, name: str, python: str | Path) -> None:
    """Install the wheel with the interpreter's own pip, outside its venv, and call it."""
    run, folder = [*platform.runner, python, "-I", "-c"], f"on-{name}"
    install = ["install", "--isolated", "--no-index", "--target", folder, wheel.name]
    require(*run, PIP, *install, cwd=wheel.parent, env=platform.env())
    require(*run, USE, folder, cwd=wheel.parent, env=platform.env())
    script, left = (CHECKS / "use.py").read_text(), wheel.with_name(f"left-by-{name}")
    require(*run, script, folder, left.name, cwd=wheel.parent, env=platform.env())
    expect(left.read_text() == "kept", f"exit on {name} did not flush a file")
    print(f"{wheel.name} works on {name}")
