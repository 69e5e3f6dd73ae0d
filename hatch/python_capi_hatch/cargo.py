"""Every question that the plugin asks of cargo."""

from __future__ import annotations

import json
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit

from .messages import fail
from .options import TABLE, Options


@dataclass(frozen=True)
class Workspace:
    """A crate that is in no workspace is the only member of its own."""

    folder: Path
    target_folder: Path
    # Each member's entry in `cargo metadata`, by its folder.
    members: dict[Path, dict[str, Any]]


@dataclass(frozen=True)
class Crate:
    folder: Path
    workspace: Workspace

    @property
    def manifest(self) -> Path:
        return self.folder / "Cargo.toml"

    @property
    def metadata(self) -> dict[str, Any]:
        return self.workspace.members[self.folder]


class Library(NamedTuple):
    file: Path
    # Rust's name for the platform.
    target: str
    is_for_this_machine: bool


def read_manifest(file: Path) -> Any:
    """Parse a manifest into a document that keeps its comments and layout."""
    return tomlkit.parse(file.read_text(encoding="utf-8-sig"))


class Cargo:
    """Runs cargo in the folder of the extension's crate, whose settings and toolchain apply."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._workspaces: list[Workspace] = []
        self.extension = self.crate(options.manifest.parent)

    def crate(self, folder: Path) -> Crate:
        for workspace in self._workspaces:
            if folder in workspace.members:
                return Crate(folder, workspace)
        manifest = folder / "Cargo.toml"
        command = ["metadata", "--format-version=1", "--no-deps", f"--manifest-path={manifest}"]
        metadata = json.loads(self._run(*command))
        members = {Path(it["manifest_path"]).parent: it for it in metadata["packages"]}
        if folder not in members:
            fail(f"{manifest} has no [package]: set `manifest-path` in {TABLE} to that of a member")
        root, target_folder = Path(metadata["workspace_root"]), Path(metadata["target_directory"])
        self._workspaces.append(Workspace(root, target_folder, members))
        return Crate(folder, self._workspaces[-1])

    def library_name(self) -> str:
        for target in self.extension.metadata["targets"]:
            if "cdylib" in target["crate_types"] and "example" not in target["kind"]:
                return str(target["name"])
        fail(f'{self.extension.manifest} needs `crate-type = ["cdylib"]` under [lib]')

    def list_files(self, crate: Crate) -> list[Path]:
        """The files that `cargo package` would take."""
        # A crate that was copied from a registry has one, and cargo's error does not say where.
        if (crate.folder / "Cargo.toml.orig").exists():
            fail(f"cargo cannot list the files of {crate.folder}: delete its Cargo.toml.orig")
        command = ["package", "--list", "--quiet", "--allow-dirty", "--exclude-lockfile"]
        package = [f"--manifest-path={crate.manifest}", f"--package={crate.metadata['name']}"]
        names = self._run(*command, *package).splitlines()
        # The list also has files that cargo would generate, such as Cargo.toml.orig.
        return [crate.folder / name for name in names if (crate.folder / name).is_file()]

    def build(self) -> Library:
        options, crate = self._options, self.extension
        command = ["build", "--lib", "--message-format=json-render-diagnostics"]
        # Without this, a workspace's root builds its `default-members`.
        command.append(f"--package={crate.metadata['id']}")
        command.append(f"--profile={options.profile}")
        command += [f"--features={feature}" for feature in options.features]
        if not options.default_features:
            command.append("--no-default-features")
        # A procedural macro can print lines of its own among cargo's.
        lines = self._run(*command).split("\n")
        messages = [json.loads(line) for line in lines if line.startswith('{"reason":')]
        files = [
            Path(file)
            for message in messages
            if message.get("package_id") == crate.metadata["id"]
            for file in message.get("filenames", [])
            if file.endswith((".so", ".dylib", ".dll"))
        ]
        if len(files) != 1:
            fail(
                f"cargo built {len(files)} shared libraries, and a wheel holds one: set "
                "CARGO_BUILD_TARGET to one target, and for musl add `-C target-feature=-crt-static`"
                " to RUSTFLAGS"
            )
        host = self._run("-vV").split("host: ")[1].split()[0]
        # Only the path tells the target, which a configuration file may have chosen.
        above_profile = files[0].parents[1]
        is_default = above_profile.samefile(crate.workspace.target_folder)
        target = host if is_default else above_profile.name
        return Library(files[0], target, target == host)

    def _run(self, *arguments: str) -> str:
        if not shutil.which("cargo"):
            fail("building needs cargo on PATH: install Rust")
        folder = self._options.manifest.parent
        done = subprocess.run(
            ["cargo", *arguments], cwd=folder, stdout=subprocess.PIPE, encoding="utf-8"
        )
        if done.returncode != 0:
            fail(f"`cargo {arguments[0]}` failed, for the reason above")
        return done.stdout
