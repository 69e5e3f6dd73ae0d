"""Find the crates and files on this machine that the extension is built from."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, Callable, Iterator

from .cargo import Cargo, Crate, read_manifest
from .manifests import overrides
from .messages import fail, warn
from .options import TABLE, Options
from .paths import is_inside, join

SETTINGS = (".cargo/config.toml", ".cargo/config", "rust-toolchain.toml", "rust-toolchain")
OPTIONAL_TARGETS = {"bench", "bin", "example", "test"}

# Whether the project leaves a file out, given whether cargo's listing is selective.
IsExcluded = Callable[[Path, bool], bool]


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


def crate_files(cargo: Cargo, crate: Crate, is_excluded: IsExcluded) -> Iterator[Path]:
    """What cargo lists, and what the manifest needs even if cargo does not list it."""
    listing = cargo.list_files(crate)
    yield from (file for file in listing.files if not is_excluded(file, listing.is_selective))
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
    for key in ("readme", "license_file"):
        if crate.metadata[key] and join(crate.folder, crate.metadata[key]).is_file():
            yield join(crate.folder, crate.metadata[key])


def workspace_files(options: Options, extension: Crate) -> Iterator[Path]:
    """The lock file, the settings that apply to the extension, and the files of `include`."""
    workspace = extension.workspace.folder
    if (workspace / "Cargo.lock").is_file():
        yield workspace / "Cargo.lock"

    # An unpacked sdist has them already, and perhaps at another place.
    included = [] if options.is_sdist else list(_included_files(options))
    yield from included

    cargo_home = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
    for folder in (extension.folder, *extension.folder.parents):
        for file in (folder / name for name in SETTINGS):
            if not file.is_file() or file.parent == cargo_home:
                continue
            if is_inside(folder, workspace) or is_inside(folder, options.project):
                yield file
            elif file not in included:
                warn(
                    f"{file} applies to builds here, but is outside the workspace and so not in "
                    f"the sdist: if the library needs it, add it to `include` in {TABLE}"
                )
            if file.parent.name == ".cargo" and _replaces_crates(read_manifest(file)):
                fail(
                    f"{file} replaces crates by path, which an sdist cannot follow: "
                    f"move that to [patch] in {workspace / 'Cargo.toml'}"
                )


def _replaces_crates(config: Any) -> bool:
    return bool(config.get("paths") or list(overrides(config)))


def _included_files(options: Options) -> Iterator[Path]:
    for name in options.include:
        path = join(options.project, name)
        if not path.exists():
            fail(f"`include` in {TABLE} names {name}, but there is no file at that path")
        if path.is_file():
            yield path
        for folder, _, files in os.walk(path, followlinks=True):
            yield from (Path(folder, file) for file in files)
