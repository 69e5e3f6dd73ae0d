"""What Windows, Arm and musl have in common."""

from __future__ import annotations

import abc
from pathlib import Path
from typing import Sequence

from ..install import COMPILERS, Platform, Recipe, Source, tool
from ..shell import require

SOURCES = Path(__file__).parent


def recipes(source: Source, names: str) -> dict[str, Recipe]:
    """Each interpreter gets numpy, and 3.12 the compilers too."""
    special = {"3.12": Recipe([source], COMPILERS)}
    return {name: special.get(name, Recipe([source])) for name in names.split()}


class Emulated(Platform, abc.ABC):
    """A platform whose programs this machine builds with a cross compiler."""

    target: str
    slowness = 3
    # The interpreters that run unless others are named, and the one of a brief run, if any.
    usual: Sequence[str]
    first_choice: str | None
    # The only folders of tests/ that run there. If it is empty, all tests do.
    areas: Sequence[str] = ()
    debian_packages: Sequence[str]
    wheel_tags: Sequence[str]
    # Within a venv; `{}` stands for the interpreter's name.
    site_packages: str

    @abc.abstractmethod
    def prepare(self) -> None:
        """Make the emulator ready to run programs."""

    def env(self) -> dict[str, str]:
        """On a busy machine, an emulated Python takes longer to answer than the search allows."""
        return {"PYTHON_CAPI_TIMEOUT": "600"}

    def add_packages(self, name: str, venv: Path, packages: Sequence[str]) -> None:
        """Have this machine's pip unpack the platform's wheels."""
        options = [f"--platform={tag}" for tag in self.wheel_tags]
        options += [f"--python-version={name.rstrip('t')}", f"--abi=cp{name.replace('.', '')}"]
        options += ["--only-binary=:all:", "--no-compile", "--upgrade"]
        folder = venv / self.site_packages.format(name)
        require(tool("python"), "-m", "pip", "install", *options, "--target", folder, *packages)

    def compile(self, compiler: str, source: str, product: Path, *options: str) -> None:
        """Build one of the C files beside this module, unless `product` is newer."""
        file = SOURCES / source
        if not product.exists() or product.stat().st_mtime < file.stat().st_mtime:
            product.parent.mkdir(parents=True, exist_ok=True)
            # Another run may be using the old one.
            fresh = product.with_name(f"new-{product.name}")
            require(compiler, "-O1", "-Wall", "-Werror", file, "-o", fresh, *options)
            fresh.replace(product)
