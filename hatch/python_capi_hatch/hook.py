"""The build hook, which hands hatchling the files of the wheel and of the sdist."""

from __future__ import annotations

import contextlib
import shutil
import tempfile
from pathlib import Path
from typing import Any, Iterable, Mapping

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.builders.plugin.interface import IncludedFile

from .cargo import Cargo
from .gitignore import GitIgnore
from .messages import warn
from .module import LIBRARY_SUFFIXES, Module
from .options import FILE_LIST, NAME, Options, read_options
from .paths import is_inside
from .sdist import lay_out
from .selection import Selection
from .settings import refuse_token
from .wheel import build_wheel


class CargoHook(BuildHookInterface):  # type: ignore[type-arg]
    PLUGIN_NAME = NAME

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        options = read_options(self.root)
        cargo = Cargo(options)
        # Asked first, since it also checks the crate's type.
        library_name = cargo.library_name()
        module = Module(options.module or library_name, options.project)
        built = [cargo.extension.workspace.target_folder, cargo.extension.folder / "target"]
        built += [Path(self.directory), options.project / "PKG-INFO", options.project / FILE_LIST]
        built += map(module.in_source, LIBRARY_SUFFIXES)
        # `pip install .` must work on a machine that has a checkout but no git.
        git = GitIgnore(options, needs_git=self.target_name == "sdist")
        selection = Selection(options, self.build_config, git, built)
        with contextlib.closing(git):
            if self.target_name == "sdist":
                self._add_sdist_files(options, cargo, module, selection, build_data)
            elif self.target_name == "wheel":
                wheel = build_wheel(options, cargo, module, editable=version == "editable")
                build_data.update(tag=wheel.tag, pure_python=False)
                # An editable install may have left one in the package, maybe for another platform.
                self._leave_out(*map(module.in_wheel, LIBRARY_SUFFIXES))
                self._add(wheel.files, build_data)
                if version != "editable":
                    self._filter(module.project_files, selection)
                    selection.report(wheel.files.values())

    def _add_sdist_files(
        self,
        options: Options,
        cargo: Cargo,
        module: Module,
        selection: Selection,
        build_data: dict[str, Any],
    ) -> None:
        project, config = options.project, self.build_config
        sdist = lay_out(options, cargo, selection)
        files: dict[str, Path | str] = {**selection.listed, **sdist.files}
        # A build for another platform needs the stub, though git may ignore it.
        stub = module.in_source(".pyi")
        if stub.is_file():
            files[stub.relative_to(project).as_posix()] = stub

        for path in (*selection.built, *sdist.moved):
            if is_inside(path, project):
                self._leave_out(path.relative_to(project).as_posix())
        forced = build_data["force_include"]
        for source in list(forced):
            # The .gitignore of the place where this sdist was unpacked.
            if options.is_sdist and Path(source).parent in project.parents:
                del forced[source]
        selected = self._filter(config.builder.recurse_selected_project_files(), selection)
        # Another hook may be about to write one of these.
        present = {
            key: it for key, it in {**config.force_include, **forced}.items() if Path(key).exists()
        }
        selected += config.builder.recurse_forced_files(present)
        others = {Path(it.distribution_path).as_posix(): Path(it.path) for it in selected}
        files = {**{name: it for name, it in others.items() if it.is_symlink()}, **files}

        everything = {**others, **files}
        sources = [it for it in everything.values() if isinstance(it, Path)]
        for file in sources:
            refuse_token(file)
        selection.report(sources)
        files[FILE_LIST] = "".join(f"{name}\n" for name in sorted(everything))
        self._add(files, build_data)
        for requirement in self.metadata.build.requires_complex:
            if (requirement.url or "").startswith(("file:", "git+file:")):
                warn(
                    f"this sdist builds only where {requirement.url} exists: before you publish "
                    f"it, give {requirement.name} a git URL under [build-system]"
                )

    def _filter(self, files: Iterable[IncludedFile], selection: Selection) -> list[IncludedFile]:
        """Narrow hatchling's own choice, for which it reads only one .gitignore."""
        kept, dropped = [], set()
        for file in files:
            path = Path(file.path)
            if selection.keeps(path):
                if path.is_file():
                    kept.append(file)
                    continue
                warn(f"left out {path}, which is neither a file nor a link to one")
            dropped.add(Path(file.relative_path))
        # Unlike a reserved path, an excluded one can still be a later hook's artifact.
        config, is_excluded = self.build_config, self.build_config.path_is_excluded
        config.path_is_excluded = lambda path: Path(path) in dropped or is_excluded(path)
        return kept

    def _leave_out(self, *names: str) -> None:
        """Keep hatchling from adding the project's own files or folders under these names."""
        self.build_config.build_reserved_paths.update(str(Path(name)) for name in names)

    def _add(self, files: Mapping[str, Path | str], build_data: dict[str, Any]) -> None:
        """Add copies: hatchling gives a file only one name, and would archive a link as a link."""
        self._leave_out(*files)
        for forced in (self.build_config.force_include, build_data["force_include"]):
            for source, name in list(forced.items()):
                if Path(name).as_posix() in files:
                    del forced[source]
        forced = build_data["force_include"]
        # It lives as long as this hook, until the archive is written.
        self._scratch = tempfile.TemporaryDirectory()
        for number, (name, content) in enumerate(sorted(files.items())):
            copy = Path(self._scratch.name, str(number))
            if isinstance(content, Path):
                shutil.copy2(content, copy)
            else:
                copy.write_bytes(content.encode("utf-8", "surrogateescape"))
            forced[str(copy)] = name
