"""A wheel's platform tag, from Rust's target."""

from __future__ import annotations

import os
import re
import sysconfig
from typing import Mapping

from .cargo import Library
from .messages import fail
from .options import TABLE

PLATFORMS = {
    "aarch64-pc-windows-msvc": "win_arm64",
    "i686-pc-windows-msvc": "win32",
    "x86_64-pc-windows-gnu": "win_amd64",
    "x86_64-pc-windows-msvc": "win_amd64",
    "aarch64-unknown-linux-gnu": "linux_aarch64",
    "aarch64-unknown-linux-musl": "linux_aarch64",
    "i686-unknown-linux-gnu": "linux_i686",
    "x86_64-unknown-linux-gnu": "linux_x86_64",
    "x86_64-unknown-linux-musl": "linux_x86_64",
}
# The processor as wheels name it, and the oldest macOS that Rust supports on it.
MACOS = {
    "aarch64-apple-darwin": ("arm64", (11, 0)),
    "x86_64-apple-darwin": ("x86_64", (10, 12)),
}


def platform_tag(library: Library, own_tags: Mapping[str, str]) -> str:
    tag = own_tags.get(library.target) or PLATFORMS.get(library.target)
    if tag:
        return tag
    if library.target in MACOS:
        return _macos_tag(*MACOS[library.target])
    if library.is_for_this_machine:
        return re.sub(r"\W", "_", sysconfig.get_platform())
    fail(
        f"the wheel tag of {library.target} is not known: add "
        f'`platform-tags = {{ "{library.target}" = "TAG" }}` to {TABLE}'
    )


def _macos_tag(processor: str, oldest: tuple[int, int]) -> str:
    # rustc has accepted the variable, so it is made of numbers.
    wanted = os.environ.get("MACOSX_DEPLOYMENT_TARGET", "0") + ".0"
    major, minor = max(oldest, tuple(map(int, wanted.split(".")[:2])))
    # From macOS 11 on, installers know only tags that end in 0.
    return f"macosx_{major}_{minor if major == 10 else 0}_{processor}"
