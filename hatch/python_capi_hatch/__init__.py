"""A hatchling plugin that builds an extension with cargo. Its manual is docs/shipping.md."""

from __future__ import annotations

from hatchling.plugin import hookimpl

from .hook import CargoHook
from .version import CargoVersion


@hookimpl
def hatch_register_build_hook() -> type[CargoHook]:
    return CargoHook


@hookimpl
def hatch_register_version_source() -> type[CargoVersion]:
    return CargoVersion
