"""Rewrite a Cargo.toml for its place in an sdist."""

from __future__ import annotations

import posixpath
from pathlib import Path
from typing import Any, Iterator, Mapping

from .cargo import Workspace, read_manifest
from .messages import fail
from .options import LOCAL_CRATES
from .paths import join

# cargo accepts the spellings with `_` before the edition 2024.
DEPENDENCY_TABLES = (
    "dependencies",
    "build-dependencies",
    "build_dependencies",
    "dev-dependencies",
    "dev_dependencies",
)
WORKSPACE_KEYS = {"cargo-features", "patch", "profile", "replace", "workspace"}
RESOLVERS = {"2015": "1", "2018": "1", "2021": "2", "2024": "3"}


def overrides(manifest: Any) -> Iterator[Any]:
    """The entries of [patch] and [replace] that have a path."""
    for table in (*manifest.get("patch", {}).values(), manifest.get("replace", {})):
        yield from _entries_with_path(table)


def rewrite(
    folder: Path, workspace: Workspace, crates: set[Path], places: Mapping[Path, str]
) -> str:
    """Return the new text. `places` maps the folders of crates and workspaces into the sdist."""
    manifest = read_manifest(folder / "Cargo.toml")

    def path_to(other: Path) -> str:
        return posixpath.relpath(f"/{places[other]}", f"/{places[folder]}")

    if "package" in manifest and folder not in crates:
        _remove_package(manifest, workspace.members[folder]["edition"])
    for entry in (*_dependencies(manifest), *overrides(manifest)):
        dependency = join(folder, entry["path"])
        if dependency in crates and entry["path"] != path_to(dependency):
            entry["path"] = path_to(dependency)
    if "workspace" in manifest.get("package", {}):
        manifest["package"]["workspace"] = path_to(workspace.folder)

    table = manifest.get("workspace")
    if table is not None:
        table.pop("default-members", None)
        members = crates.intersection(workspace.members) - {folder}
        # One that is not listed may owe its membership to a crate that the sdist lacks.
        if members or "members" in table:
            table["members"] = sorted(map(path_to, members))
        # cargo would take the crates below this folder for members.
        if places[folder] == "." and any(it.startswith(LOCAL_CRATES) for it in places.values()):
            table["exclude"] = [*table.get("exclude", []), LOCAL_CRATES]
    return str(manifest.as_string())


def _remove_package(manifest: Any, edition: str) -> None:
    """Leave only the workspace, when the extension does not use the package at its root."""
    if "resolver" not in manifest["workspace"]:
        # The package chose the resolver, which decides the features of the dependencies.
        resolver = manifest["package"].get("resolver") or RESOLVERS.get(edition)
        if resolver is None:
            fail(f"the resolver of the edition {edition} is not known: set `workspace.resolver`")
        manifest["workspace"]["resolver"] = resolver
    for key in set(manifest) - WORKSPACE_KEYS:
        del manifest[key]


def _dependencies(manifest: Any) -> Iterator[Any]:
    for parent in (manifest, manifest.get("workspace", {}), *manifest.get("target", {}).values()):
        for name in DEPENDENCY_TABLES:
            yield from _entries_with_path(parent.get(name, {}))


def _entries_with_path(table: Any) -> Iterator[Any]:
    return (entry for entry in table.values() if isinstance(entry, Mapping) and "path" in entry)
