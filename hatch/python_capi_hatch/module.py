"""The extension module: where its library and its stub belong."""

from __future__ import annotations

from pathlib import Path, PurePosixPath

from hatchling.builders.wheel import WheelBuilder

from .messages import fail

LIBRARY_SUFFIXES = (".so", ".pyd")


class Module:
    def __init__(self, name: str, project: Path) -> None:
        self.name = name
        self.package, _, self.last_name = name.rpartition(".")
        self._folder = self._find_package(project) if self.package else project

    def in_source(self, suffix: str) -> Path:
        return self._folder / f"{self.last_name}{suffix}"

    def in_wheel(self, suffix: str) -> str:
        # Type checkers read no stub that lies loose among the installed packages.
        if suffix == ".pyi" and not self.package:
            return f"{self.name}-stubs/__init__.pyi"
        return self.name.replace(".", "/") + suffix

    def _find_package(self, project: Path) -> Path:
        """Find the folder that hatchling turns into the module's package."""
        wanted = PurePosixPath(*self.package.split("."))
        for file in WheelBuilder(str(project)).recurse_selected_project_files():
            if PurePosixPath(Path(file.distribution_path).as_posix()).parent == wanted:
                return Path(file.path).parent
        fail(
            f"the wheel has no package {self.package} to hold {self.name}: name its folder under "
            f'[tool.hatch.build.targets.wheel], as in `packages = ["python/{wanted.parts[0]}"]`'
        )
