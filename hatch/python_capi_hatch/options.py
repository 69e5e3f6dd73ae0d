"""The plugin's table in pyproject.toml."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hatchling.metadata.core import ProjectMetadata

from .messages import fail
from .paths import join

NAME = "python-capi"
TABLE = f"[tool.hatch.build.hooks.{NAME}]"
# The folder of an sdist that holds crates from outside the project.
LOCAL_CRATES = "local-crates"
# If the extension's own crate is among those, this file says where its manifest is.
MOVED_MANIFEST = f"{LOCAL_CRATES}/manifest-path.txt"
# The names of an sdist's files. In an unpacked one, it does the job of git's index.
FILE_LIST = "python-capi-files.txt"

TYPES = {
    "module": str,
    "stub": str,
    "manifest-path": str,
    "features": list,
    "default-features": bool,
    "profile": str,
    "include": list,
    "platform-tags": dict,
}
TYPE_NAMES = {
    str: "a string",
    bool: "true or false",
    list: "a list of strings",
    dict: "a table of strings",
}
# hatchling reads these from the table of every hook.
HATCHLING_KEYS = {
    "dependencies",
    "enable-by-default",
    "require-runtime-dependencies",
    "require-runtime-features",
}


@dataclass(frozen=True)
class Options:
    project: Path
    # Whether the project is an unpacked sdist.
    is_sdist: bool
    module: str | None
    stub: str | None
    manifest: Path
    features: list[str]
    default_features: bool
    profile: str
    include: list[str]
    platform_tags: dict[str, str]


def read_options(root: str) -> Options:
    """Read the table from its file, since hatchling does not show it to a version source."""
    hatch = ProjectMetadata(root, None).hatch
    table = hatch.build_config.get("hooks", {}).get(NAME)
    if table is None or any(NAME in it.get("hooks", {}) for it in hatch.build_targets.values()):
        fail(f"the sdist and the wheel need the same options: put them in {TABLE} and nowhere else")
    for key in sorted(set(table) - HATCHLING_KEYS):
        _check(key, table[key])

    project = Path(root).absolute()
    is_sdist = (project / "PKG-INFO").is_file()
    manifest = join(project, table.get("manifest-path", "Cargo.toml"))
    if is_sdist and (project / MOVED_MANIFEST).is_file():
        manifest = project / (project / MOVED_MANIFEST).read_text(encoding="utf-8")
    if not manifest.is_file():
        fail(f"there is no file {manifest}: set `manifest-path` in {TABLE} to a Cargo.toml")
    return Options(
        project=project,
        is_sdist=is_sdist,
        module=table.get("module"),
        stub=table.get("stub"),
        manifest=manifest,
        features=table.get("features", []),
        default_features=table.get("default-features", True),
        profile=table.get("profile", "release"),
        include=table.get("include", []),
        platform_tags=table.get("platform-tags", {}),
    )


def _check(key: str, value: Any) -> None:
    if key not in TYPES:
        fail(f"{TABLE} has no key `{key}`: its keys are {', '.join(TYPES)}")
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else []
    if not isinstance(value, TYPES[key]) or not all(isinstance(item, str) for item in items):
        fail(f"`{key}` in {TABLE} must be {TYPE_NAMES[TYPES[key]]}, not {value!r}")
    if key == "module" and not all(part.isidentifier() for part in str(value).split(".")):
        fail(f"`module` in {TABLE} must be a name to import, such as tally._native, not {value!r}")
