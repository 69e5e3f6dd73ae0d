"""The build hook, which hands hatchling the files of the wheel and of the sdist."""

from __future__ import annotations

import shutil
import tempfile
from pathlib import Path
from typing import Any, Mapping

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from pathspec import GitIgnoreSpec

from .cargo import Cargo
from .messages import warn
from .module import LIBRARY_SUFFIXES, Module
from .options import NAME, Options, read_options
from .paths import is_inside
from .sdist import lay_out
from .wheel import build_wheel


class CargoHook(BuildHookInterface):  # type: ignore[type-arg]
    PLUGIN_NAME = NAME

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        options = read_options(self.root)
        cargo = Cargo(options)
        # Asked first, since it also checks the crate's type.
        library_name = cargo.library_name()
        module = Module(options.module or library_name, options.project)
        if self.target_name == "sdist":
            self._add(self._sdist_files(options, cargo, module), build_data)
        elif self.target_name == "wheel":
            wheel = build_wheel(options, cargo, module, editable=version == "editable")
            build_data.update(tag=wheel.tag, pure_python=False)
            # An editable install may have left one in the package, perhaps for another platform.
            self._leave_out(*map(module.in_wheel, LIBRARY_SUFFIXES))
            self._add(wheel.files, build_data)

    def _sdist_files(self, options: Options, cargo: Cargo, module: Module) -> dict[str, Path | str]:
        project, config = options.project, self.build_config
        built = [cargo.extension.workspace.target_folder, cargo.extension.folder / "target"]
        built += [Path(self.directory), project / "PKG-INFO"]
        built += map(module.in_source, LIBRARY_SUFFIXES)
        patterns = config.target_config.get("exclude", config.build_config.get("exclude", []))
        excluded = GitIgnoreSpec.from_lines([*config.default_global_exclude(), *patterns])

        def is_excluded(file: Path, is_selective: bool) -> bool:
            if not is_inside(file, project):
                return False
            # The output folder may also be the project's own, or one above it.
            if any(is_inside(file, path) and not is_inside(project, path) for path in built):
                return True
            # hatchling's own test adds .gitignore, which would drop a file that git tracks anyway.
            test = excluded.match_file if is_selective else config.path_is_excluded
            return bool(test(str(file.relative_to(project))))

        sdist = lay_out(options, cargo, is_excluded)
        for path in (*built, *sdist.moved):
            if is_inside(path, project):
                self._leave_out(path.relative_to(project).as_posix())
        # A build for another platform needs the stub, though git may ignore it.
        stub = module.in_source(".pyi")
        if stub.is_file():
            sdist.files[stub.relative_to(project).as_posix()] = stub
        for requirement in self.metadata.build.requires_complex:
            if (requirement.url or "").startswith(("file:", "git+file:")):
                warn(
                    f"this sdist builds only where {requirement.url} exists: before you publish "
                    f"it, give {requirement.name} a git URL under [build-system]"
                )
        return sdist.files

    def _leave_out(self, *names: str) -> None:
        """Keep hatchling from adding the project's own files or folders under these names."""
        self.build_config.build_reserved_paths.update(str(Path(name)) for name in names)

    def _add(self, files: Mapping[str, Path | str], build_data: dict[str, Any]) -> None:
        """Add copies: hatchling gives a file only one name, and would archive a link as a link."""
        self._leave_out(*files)
        forced = build_data["force_include"]
        for source, name in list(forced.items()):
            if Path(name).as_posix() in files:
                del forced[source]
        # It lives as long as this hook, until the archive is written.
        self._scratch = tempfile.TemporaryDirectory()
        for number, (name, content) in enumerate(sorted(files.items())):
            copy = Path(self._scratch.name, str(number))
            if isinstance(content, Path):
                shutil.copy2(content, copy)
            else:
                copy.write_bytes(content.encode())
            forced[str(copy)] = name
