"""Paths as cargo compares them: absolute, with no `..`, and with links left as they are."""

from __future__ import annotations

import os
from pathlib import Path


def join(folder: Path, path: str) -> Path:
    return Path(os.path.normpath(folder / path))


def is_inside(path: Path, folder: Path) -> bool:
    return path == folder or folder in path.parents
