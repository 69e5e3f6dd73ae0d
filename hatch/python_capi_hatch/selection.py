"""The one filter for the files that hatchling, cargo and the options offer to an archive."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, Callable, Iterable, Iterator

from pathspec import GitIgnoreSpec

from .cargo import Crate
from .gitignore import GitIgnore
from .messages import warn
from .options import FILE_LIST, TABLE, Options
from .paths import is_inside

VERSION_CONTROL = {".bzr", ".git", ".hg", ".jj", ".pijul", ".svn"}


class Selection:
    """`config` is hatchling's for the archive, and `built` holds what builds write."""

    def __init__(self, options: Options, config: Any, git: GitIgnore, built: list[Path]) -> None:
        self._project = project = options.project
        self._config, self._git = config, git
        patterns = config.target_config.get("exclude", config.build_config.get("exclude", []))
        self._excluded = GitIgnoreSpec.from_lines([*config.default_global_exclude(), *patterns])
        # The folders that are wanted even where a rule ignores them as a whole.
        self._roots = {project}
        # For each path that git ignores, the highest ignored folder above it, or itself.
        self._ignored: dict[Path, Path] = {}
        self.built = built
        # The files that an unpacked sdist came with, by name.
        self.listed: dict[str, Path] = {}
        if options.is_sdist and (project / FILE_LIST).is_file():
            names = (project / FILE_LIST).read_text("utf-8", "surrogateescape").split("\n")
            self.listed = {name: project / name for name in names if (project / name).is_file()}

    def add_crates(self, crates: Iterable[Crate]) -> None:
        for crate in crates:
            self._roots |= {crate.folder, crate.workspace.folder}

    def keeps(self, path: Path) -> bool:
        """Judge a file or a folder. `report` names those that were left out for git's sake."""
        roots = (it for it in (path, *path.parents) if it in self._roots)
        root = next(roots, self._project)
        # The output folder may also be the project's own, or one above it.
        if any(is_inside(path, it) and root in it.parents for it in self.built):
            return False
        if is_inside(path, self._project):
            name = path.relative_to(self._project).as_posix() + "/" * path.is_dir()
            if name in self.listed or self._config.path_is_artifact(name):
                return True
            if path.is_file() and str(path) in self._config.only_include:
                return True
            if self._excluded.match_file(name):
                return False
        # The folders come first, since one may be a link or a repository of its own.
        for part in (*(it for it in reversed(path.parents) if root in it.parents), path):
            if part.name in VERSION_CONTROL:
                return False
            if part != root and not self._config.ignore_vcs and self._git.ignores(part, root):
                self._ignored[path] = part
                return False
        return True

    def named(self, path: Path) -> Iterator[Path]:
        """The files at a path that the user named. One that would be left out is taken whole."""
        if path.is_file():
            return iter([path])
        if not self.keeps(path):
            return _walk(path, lambda _: True, set())
        self._roots.add(path)
        return _walk(path, self.keeps, set())

    def report(self, shipped: Iterable[Path]) -> None:
        """Warn of what was left out, since only its author knows whether the build reads it."""
        present = {part for file in shipped for part in (file, *file.parents)}
        missing = {path if top in present else top for path, top in self._ignored.items()} - present
        if missing:
            names = sorted(Path(os.path.relpath(it, self._project)).as_posix() for it in missing)
            warn(
                f"left out, since git ignores them: {', '.join(names)}. If the build reads one, "
                f"add it to `include` in {TABLE}; if the wheel needs one, to `artifacts`"
            )


def _walk(folder: Path, keeps: Callable[[Path], bool], above: set[Path]) -> Iterator[Path]:
    # A link may lead back to a folder that is being walked.
    if folder.resolve() in above:
        return
    for path in folder.iterdir():
        if path.name in VERSION_CONTROL:
            continue
        if path.is_dir():
            yield from _walk(path, keeps, above | {folder.resolve()})
        elif path.is_file() and keeps(path):
            yield path
