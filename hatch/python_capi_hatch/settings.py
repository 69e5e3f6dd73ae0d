"""The settings of cargo and rustup that an sdist needs, and those that it must not have."""

from __future__ import annotations

import contextlib
import json
import os
from pathlib import Path
from typing import Any, Container, Iterator, Mapping

from tomlkit.exceptions import ParseError

from .cargo import Crate, read_manifest
from .manifests import overrides
from .messages import fail, warn
from .options import TABLE, Options
from .paths import is_inside, join
from .selection import Selection

SETTINGS = (".cargo/config.toml", ".cargo/config", "rust-toolchain.toml", "rust-toolchain")
TOKEN_KEYS = {"token", "secret-key"}


def settings_files(
    options: Options, extension: Crate, selection: Selection, included: Container[Path]
) -> Iterator[Path]:
    """The settings that apply to the extension, and the vendored crates that they name."""
    workspace, configs = extension.workspace.folder, {}
    for file in _applying_to(extension.folder):
        is_config = file.parent.name == ".cargo"
        config = read_manifest(file) if is_config else {}
        if config.get("paths") or list(overrides(config)):
            fail(
                f"{file} replaces crates by path, which an sdist cannot follow: "
                f"move that to [patch] in {workspace / 'Cargo.toml'}"
            )
        is_own = is_inside(file, workspace) or is_inside(file, options.project)
        if file in included or (is_own and selection.keeps(file)):
            configs[file] = config
            yield file
        else:
            reason = "ignored or excluded" if is_own else "outside the workspace"
            warn(
                f"{file} applies to builds here, but is {reason} and so not in the sdist: "
                f"if the library needs it, add it to `include` in {TABLE}"
            )
    for folder in _vendor_folders(configs):
        yield from selection.named(folder)
        # cargo refuses a vendored crate that lacks one of these, whatever git thinks of it.
        for checksums in folder.glob("*/.cargo-checksum.json"):
            names = [checksums.name, *json.loads(checksums.read_bytes())["files"]]
            yield from filter(Path.is_file, (checksums.parent / name for name in names))


def refuse_token(file: Path) -> None:
    """End the build if this is a file of cargo's settings that holds a registry's token."""
    if file.parent.name == ".cargo" and file.suffix in ("", ".toml"):
        with contextlib.suppress(ParseError, UnicodeDecodeError):
            if _has_token(read_manifest(file)):
                fail(
                    f"{file} holds a token, which the sdist would publish: move that to "
                    "credentials.toml in cargo's home, or have git ignore the file"
                )


def _has_token(table: Any) -> bool:
    return isinstance(table, Mapping) and any(
        key in TOKEN_KEYS or _has_token(value) for key, value in table.items()
    )


def _applying_to(crate: Path) -> Iterator[Path]:
    cargo_home = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
    files = (folder / name for folder in (crate, *crate.parents) for name in SETTINGS)
    return (file for file in files if file.is_file() and file.parent != cargo_home)


def _vendor_folders(configs: Mapping[Path, Any]) -> Iterator[Path]:
    sources = [
        (file, name, source)
        for file, config in configs.items()
        for name, source in config.get("source", {}).items()
    ]
    used = {source.get("replace-with") for _, _, source in sources}
    for file, name, source in sources:
        path = source.get("directory") or source.get("local-registry")
        if path and name in used:
            if os.path.isabs(path):
                fail(f"{file} takes crates from {path}: for an sdist, make that path relative")
            folder = join(file.parent.parent, path)
            if not folder.is_dir():
                fail(f"{file} takes crates from {folder}, which is not there: run `cargo vendor`")
            yield folder
