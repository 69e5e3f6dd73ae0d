"""Find the crates and files on this machine that the extension is built from."""

from __future__ import annotations

from pathlib import Path
from typing import Iterator

from .cargo import Cargo, Crate, read_manifest
from .manifests import overrides
from .messages import fail
from .options import TABLE, Options
from .paths import join
from .selection import Selection

OPTIONAL_TARGETS = {"bench", "bin", "example", "test"}


def local_crates(cargo: Cargo) -> list[Crate]:
    """The extension's crate, and each one that it reaches by a path."""
    workspace = cargo.extension.workspace
    root_manifest = read_manifest(workspace.folder / "Cargo.toml")
    waiting = [cargo.extension.folder]
    waiting += [join(workspace.folder, it["path"]) for it in overrides(root_manifest)]
    crates: dict[Path, Crate] = {}
    while waiting:
        folder = waiting.pop(0)
        if folder in crates:
            continue
        crates[folder] = cargo.crate(folder)
        for dependency in crates[folder].metadata["dependencies"]:
            # cargo reads the dev-dependencies of the workspace's members even for a plain build.
            is_read = dependency["kind"] != "dev" or folder in workspace.members
            if is_read and "path" in dependency:
                waiting.append(Path(dependency["path"]))
    return list(crates.values())


def crate_files(cargo: Cargo, crate: Crate, selection: Selection) -> Iterator[Path]:
    """What cargo lists, and what the manifest needs even if cargo does not list it."""
    yield from filter(selection.keeps, cargo.list_files(crate))
    yield crate.manifest
    yield crate.workspace.folder / "Cargo.toml"

    manifest = read_manifest(crate.manifest)
    for target in crate.metadata["targets"]:
        kind = target["kind"][0]
        is_declared = kind in OPTIONAL_TARGETS and any(
            table.get("name") == target["name"] for table in manifest.get(kind, [])
        )
        file = join(crate.folder, target["src_path"])
        if (is_declared or kind not in OPTIONAL_TARGETS) and file.is_file():
            yield file
        if kind not in OPTIONAL_TARGETS and crate.folder in file.parent.parents:
            # cargo leaves out an ignored module in silence. Asking gets it into the warning.
            for source in file.parent.rglob("*.rs"):
                selection.keeps(source)
    for key in ("readme", "license_file"):
        file = join(crate.folder, crate.metadata[key] or ".")
        if file.is_file() and selection.keeps(file):
            yield file


def included_files(options: Options, selection: Selection) -> Iterator[Path]:
    for name in options.include:
        path = join(options.project, name)
        if not path.exists():
            fail(f"`include` in {TABLE} names {name}, but there is no file at that path")
        yield from selection.named(path)
