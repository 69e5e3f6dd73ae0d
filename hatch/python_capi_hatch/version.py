"""The package's version, from its crate's."""

from __future__ import annotations

import contextlib

from hatchling.version.source.plugin.interface import VersionSourceInterface
from packaging.version import InvalidVersion, Version

from .cargo import Cargo, read_manifest
from .messages import fail
from .options import NAME, read_options


class CargoVersion(VersionSourceInterface):
    PLUGIN_NAME = NAME

    def get_version_data(self) -> dict[str, str]:
        crate = Cargo(read_options(self.root)).extension
        # cargo would answer 0.0.0.
        if "version" not in read_manifest(crate.manifest)["package"]:
            fail(f"{crate.manifest} has no version: add one under [package]")
        return {"version": python_version(crate.metadata["version"])}

    def set_version(self, version: str, version_data: dict[str, str]) -> None:
        fail("the version comes from Cargo.toml: change it there")


def python_version(cargo_version: str) -> str:
    """Spell a version as Python does: 1.0.0-rc.1 is 1.0.0rc1."""
    with contextlib.suppress(InvalidVersion):
        version = Version(cargo_version)
        # 1.0.0-1 comes before 1.0.0 for cargo, and after it for Python.
        if not version.is_postrelease:
            return str(version)
    fail(
        f"Python has no version that means {cargo_version}: in Cargo.toml, write a pre-release as "
        "-alpha.N, -beta.N, -rc.N or -dev.N, or set `version` under [project] in pyproject.toml"
    )
