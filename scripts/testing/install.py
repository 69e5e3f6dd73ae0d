"""Install interpreters, their venvs and the tools under `target/pythons`.

base/NAME      an interpreter that the machine did not have
venvs/NAME     the venv that the tests run in; its `interpreter.json` describes it
static/NAME    the same, for an interpreter that has no shared library
unusable/NAME  a link to an executable that the library must refuse
tools          a venv of ruff, mypy, virtualenv and uv, with a link to valgrind

An emulated platform has a `base` and a `venvs` of its own, under `target/platforms`.
"""

from __future__ import annotations

import contextlib
import json
import shutil
import sys
from pathlib import Path
from typing import Any, Callable, Iterator, Mapping, NamedTuple, Sequence

from .shell import ROOT, Unavailable, locked, require
from .sources import conda_forge, debian, debian_debug, installed, micromamba

HOME = (ROOT / "target/pythons").resolve()
TOOLS = ("uv", "virtualenv", "ruff==0.17.8", "mypy==2.5.0")
COMPILERS = ("numpy", "numba", "scipy", "cffi")
TABLES = ("numpy", "pandas", "pyarrow")
LIBRARIES = ("polars", "duckdb", "attrs", "pydantic", "uvloop", "freezegun")

Source = Callable[[str, Path], Path]


class Recipe(NamedTuple):
    """The sources to try for an interpreter, in order, and the packages of its venv."""

    sources: Sequence[Source]
    packages: Sequence[str] = ("numpy",)
    # It must have no shared library, so that the tests open its executable.
    static: bool = False


RECIPES = {
    "3.7": Recipe([installed, conda_forge], (*COMPILERS, "pandas")),
    "3.8": Recipe([installed, conda_forge]),
    "3.9": Recipe([installed, conda_forge]),
    "3.10": Recipe([installed, conda_forge]),
    "3.11": Recipe([installed, conda_forge]),
    "3.12": Recipe([installed, conda_forge], (*TABLES, *LIBRARIES)),
    "3.13": Recipe([installed, conda_forge]),
    "3.14": Recipe([conda_forge, installed], COMPILERS),
    "3.15": Recipe([conda_forge], COMPILERS, static=True),
    "3.13t": Recipe([conda_forge, installed]),
    "3.14t": Recipe([conda_forge, installed], TABLES),
    "debian": Recipe([debian], static=True),
    "debug": Recipe([debian_debug]),
}

UNUSABLE: dict[str, Callable[[Path], Path]] = {
    "2.7": lambda prefix: installed("2.7", prefix),
    "3.6": lambda prefix: installed("3.6", prefix),
    "no-library": lambda prefix: conda_forge("3.15", prefix),
}


class Python(NamedTuple):
    """A venv that is ready for the tests."""

    name: str
    executable: str
    packages: Sequence[str]


class Platform:
    """Where tests run: this machine, unless a subclass emulates another."""

    name = ""
    home = HOME
    recipes: Mapping[str, Recipe] = RECIPES
    # Rust's name for it, if it is not cargo's default.
    target: str | None = None
    # The command that runs its programs, and how many times longer they may take.
    runner: Sequence[str] = ()
    slowness = 1
    # How the names of the tests that cannot run there begin, and why.
    cannot_run: Mapping[str, str] = {}

    def env(self) -> dict[str, str]:
        """The variables that its programs need."""
        return {}

    def venv(self, name: str) -> Path:
        """The folder of an interpreter's venv."""
        return self.home / ("static" if self.recipes[name].static else "venvs") / name

    def installed_venvs(self) -> list[Path]:
        """The venvs that are ready."""
        return [it for it in map(self.venv, self.recipes) if (it / "interpreter.json").exists()]

    def create_venv(self, base: Path, venv: Path) -> Path:
        """Make an empty venv, and return its executable."""
        create = ["-m", "venv", "--clear", "--without-pip"]
        require(*self.runner, base, *create, venv, env=self.env())
        return venv / "bin/python"

    def add_packages(self, _name: str, venv: Path, packages: Sequence[str]) -> None:
        """Install wheels."""
        install = ["pip", "install", "--only-binary=:all:", "--compile-bytecode"]
        require(tool("uv"), *install, "--python", venv / "bin/python", *packages)

    def is_there(self, path: str) -> bool:
        """Whether a path, as its programs spell it, exists."""
        return Path(path).exists()


NATIVE = Platform()


class Installer:
    """Installs what is not there yet, and keeps a list of what it could not get."""

    def __init__(self, platform: Platform = NATIVE) -> None:
        self.platform = platform
        self.left_out: list[str] = []

    def install(self, names: Sequence[str], *, unusable: bool) -> list[Python]:
        """Return those of `names` that this machine can provide."""
        pythons = []
        with self._step(HOME, "tools"):
            _install_tools()
        with self._step(HOME, "valgrind"):
            _link_valgrind()
        for name in names:
            with self._step(self.platform.home, name):
                pythons.append(self._python(name))
        for name in UNUSABLE if unusable else ():
            with self._step(HOME, name):
                _link_unusable(name)
        return pythons

    @contextlib.contextmanager
    def _step(self, folder: Path, name: str) -> Iterator[None]:
        with locked(folder, name):
            try:
                yield
            except Unavailable as reason:
                self.left_out.append(f"{name}: {reason}")

    def _python(self, name: str) -> Python:
        platform = self.platform
        record = platform.venv(name) / "interpreter.json"
        description = json.loads(record.read_text()) if record.exists() else None
        if description is None or not platform.is_there(description["executable"]):
            description = _create_venv(platform, name, record.parent)
            record.write_text(json.dumps(description, indent=2))
        wanted = list(platform.recipes[name].packages)
        if description["packages"] != wanted:
            print(f"installing {', '.join(wanted)} for {name}", flush=True)
            try:
                platform.add_packages(name, record.parent, wanted)
                description["packages"] = wanted
                record.write_text(json.dumps(description, indent=2))
            except Unavailable as reason:
                self.left_out.append(f"{', '.join(wanted)} on {name}: {reason}")
        return Python(name, description["executable"], description["packages"])


def tool(name: str) -> Path:
    """Where one of `TOOLS` is, if it could be installed."""
    return HOME / "tools/bin" / name


def _install_tools() -> None:
    stamp = HOME / "tools/requirements.txt"
    if tool("python").exists() and stamp.exists() and tuple(stamp.read_text().split()) == TOOLS:
        return
    print("installing the tools", flush=True)
    require(sys.executable, "-m", "venv", "--clear", stamp.parent)
    # One at a time, so that an old Python still gets those that support it.
    for requirement in TOOLS:
        require(tool("python"), "-m", "pip", "install", "--quiet", requirement)
    stamp.write_text("\n".join(TOOLS))


def _link_valgrind() -> None:
    link = tool("valgrind")
    if link.exists():
        return
    program = shutil.which("valgrind")
    if program is None:
        prefix = _empty_prefix(HOME, "valgrind")
        micromamba(prefix, "valgrind")
        program = str(prefix / "bin/valgrind")
    link.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.suppress(FileNotFoundError):
        link.unlink()
    link.symlink_to(program)


def _empty_prefix(home: Path, name: str) -> Path:
    prefix = home / "base" / name
    shutil.rmtree(prefix, ignore_errors=True)
    return prefix


def _create_venv(platform: Platform, name: str, venv: Path) -> dict[str, Any]:
    print("setting up", *filter(None, [platform.name, name]), flush=True)
    recipe, reasons = platform.recipes[name], []
    for source in recipe.sources:
        try:
            base = source(name, _empty_prefix(platform.home, "static-" * recipe.static + name))
            python = platform.create_venv(base, venv)
            script = Path(__file__).with_name("describe.py")
            description = json.loads(
                require(*platform.runner, python, "-I", script, env=platform.env())
            )
            if recipe.static != (description["library"] is None):
                raise Unavailable(f"{base} has {'a' if recipe.static else 'no'} shared library")
            return {**description, "name": name}
        except Unavailable as reason:
            reasons.append(str(reason))
    raise Unavailable("; ".join(reasons))


def _link_unusable(name: str) -> None:
    link = HOME / "unusable" / name
    if not link.exists():
        executable = UNUSABLE[name](_empty_prefix(HOME, name))
        link.parent.mkdir(exist_ok=True)
        with contextlib.suppress(FileNotFoundError):
            link.unlink()
        link.symlink_to(executable)
