"""The extension module: where its library and its stub belong."""

from __future__ import annotations

from pathlib import Path, PurePosixPath

from hatchling.builders.plugin.interface import IncludedFile
from hatchling.builders.wheel import WheelBuilder

from .messages import fail
from .options import TABLE

LIBRARY_SUFFIXES = (".so", ".pyd")


class Module:
    def __init__(self, name: str, project: Path) -> None:
        self.name = name
        self.package, _, self.last_name = name.rpartition(".")
        # What hatchling would put in a wheel.
        self.project_files = _project_files(project)
        self._folder = self._find_package() if self.package else project
        self._refuse_namesake()

    def in_source(self, suffix: str) -> Path:
        return self._folder / f"{self.last_name}{suffix}"

    def in_wheel(self, suffix: str) -> str:
        # Type checkers read no stub that lies loose among the installed packages.
        if suffix == ".pyi" and not self.package:
            return f"{self.name}-stubs/__init__.pyi"
        return self.name.replace(".", "/") + suffix

    def _find_package(self) -> Path:
        """Find the folder that hatchling turns into the module's package."""
        wanted = PurePosixPath(*self.package.split("."))
        for file in self.project_files:
            if PurePosixPath(Path(file.distribution_path).as_posix()).parent == wanted:
                return Path(file.path).parent
        fail(
            f"the wheel has no package {self.package} to hold {self.name}: name its folder under "
            f'[tool.hatch.build.targets.wheel], as in `packages = ["python/{wanted.parts[0]}"]`'
        )

    def _refuse_namesake(self) -> None:
        """Python imports either a package or a library of one name, never both."""
        package = Path(*self.name.split("."))
        for file in self.project_files:
            if file.path.endswith(".py") and package in Path(file.distribution_path).parents:
                fail(
                    f"the library and a Python package are both {self.name}, so one would hide "
                    f'the other: set `module = "{self.name}.{self.last_name}"` in {TABLE}'
                )


def _project_files(project: Path) -> list[IncludedFile]:
    try:
        return list(WheelBuilder(str(project)).recurse_selected_project_files())
    except ValueError:
        # There is no Python code. If the cause is a bad option, the wheel's build reports it.
        return []
