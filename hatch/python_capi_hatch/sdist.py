"""Lay out the Rust sources in an sdist, so that it builds the same library on any machine.

The files of one workspace keep their positions relative to one another, so cargo finds inherited
keys, profiles and settings as it did. A workspace inside the project stays where it is. Any other
gets a folder in `local-crates`, and the paths that lead from one to another are rewritten.
"""

from __future__ import annotations

import itertools
import os
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from . import manifests
from .cargo import Cargo
from .options import LOCAL_CRATES, MOVED_MANIFEST, Options
from .paths import is_inside
from .selection import Selection
from .settings import settings_files
from .sources import crate_files, included_files, local_crates


class Tree(NamedTuple):
    """A folder of this machine, and its name in the sdist."""

    source: Path
    destination: PurePosixPath

    def place(self, path: Path) -> str:
        return str(self.destination.joinpath(*path.relative_to(self.source).parts))


class Sdist(NamedTuple):
    # Each file, or its new text, by its name in the sdist.
    files: dict[str, Path | str]
    # Rust sources of the project that went to `local-crates`, where alone they are compiled.
    moved: list[Path]


def lay_out(options: Options, cargo: Cargo, selection: Selection) -> Sdist:
    extension, crates = cargo.extension, local_crates(cargo)
    selection.add_crates(crates)
    # An unpacked sdist has them already, and perhaps at another place.
    shared = set() if options.is_sdist else set(included_files(options, selection))
    shared |= set(settings_files(options, extension, selection, shared))
    shared.update(filter(Path.is_file, [extension.workspace.folder / "Cargo.lock"]))
    # By workspace, with the extension's first.
    files = {extension.workspace.folder: shared}
    for crate in crates:
        found = crate_files(cargo, crate, selection)
        files.setdefault(crate.workspace.folder, set()).update(found)
    trees = _choose_trees(options.project, files)

    sdist = Sdist({}, [])
    for root, tree in trees.items():
        for file in files[root]:
            sdist.files[tree.place(file)] = file
            is_rust = file.suffix == ".rs" or file.name == "Cargo.toml"
            if is_rust and tree.source != options.project:
                sdist.moved.append(file)

    workspaces = {
        folder: crate.workspace
        for crate in crates
        for folder in (crate.folder, crate.workspace.folder)
    }
    places = {folder: trees[it.folder].place(folder) for folder, it in workspaces.items()}
    crate_folders = {crate.folder for crate in crates}
    for folder, workspace in workspaces.items():
        name = trees[workspace.folder].place(folder / "Cargo.toml")
        sdist.files[name] = manifests.rewrite(folder, workspace, crate_folders, places)
        if folder == extension.folder and name.startswith(f"{LOCAL_CRATES}/"):
            sdist.files[MOVED_MANIFEST] = name
    return sdist


def _choose_trees(project: Path, files: dict[Path, set[Path]]) -> dict[Path, Tree]:
    """Give each workspace the tree that its files go to."""
    trees: dict[Path, Tree] = {}
    for root in files:
        # A member or a README may lie outside the workspace's folder.
        top = Path(os.path.commonpath([root, *files[root]]))
        first = next(iter(trees.values()), None)
        if first is None and is_inside(top, project):
            trees[root] = Tree(project, PurePosixPath())
        elif first is not None and is_inside(top, first.source):
            trees[root] = first
        else:
            trees[root] = Tree(top, _free_folder(top.name or "root", project, trees))
    return trees


def _free_folder(name: str, project: Path, trees: dict[Path, Tree]) -> PurePosixPath:
    # Some file systems ignore case.
    taken = {tree.destination.name.lower() for tree in trees.values()}
    taken.update(path.name.lower() for path in project.glob(f"{LOCAL_CRATES}/*"))
    names = itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))
    return PurePosixPath(LOCAL_CRATES, next(it for it in names if it.lower() not in taken))
