"""Check that each layer of the runtime imports only from itself and the layers below it.

Run as `python3 -m testing.layers`, from `scripts`.
`docs/contributing/architecture.md` describes the layers.
"""

from __future__ import annotations

import re
import sys
from pathlib import Path
from typing import Iterator

from .shell import ROOT

SOURCE = ROOT / "runtime/src"
# From the bottom up. The folders of one layer may use one another.
LAYERS = (
    ("ffi",),
    ("process",),
    ("library",),
    ("symbol",),
    ("capi", "object", "error"),
    ("api",),
    ("interpreter",),
    ("export",),
    ("memory",),
    ("derive", "environment", "frame", "logging", "native", "patch", "future", "worker"),
)
LEVELS = {folder: level for level, layer in enumerate(LAYERS) for folder in layer}
LOOSE_FILES = ("lib.rs", "manual.rs")

COMMENT = re.compile(r"^ *//.*", re.MULTILINE)
# `$crate` belongs to a macro, whose paths are the user's.
FROM_THE_ROOT = r"(?<![$\w])crate::|(?<!::)\b(?:super::){%d}"
INNER_BRACES = re.compile(r"(?<=.)\{[^{}]*\}", re.DOTALL)


def _first_names(path: str) -> list[str]:
    """Give `a` for `a::b`, and `a` and `c` for `{a::{b}, c}`."""
    if not path.startswith("{"):
        return re.findall(r"^\w+", path)
    group = path[: path.index(";")]
    while INNER_BRACES.search(group):
        group = INNER_BRACES.sub("", group)
    return re.findall(r"[{,]\s*(\w+)", group)


def _faults(file: Path) -> Iterator[str]:
    parts = file.relative_to(SOURCE).parts
    shown = file.relative_to(ROOT)
    if parts[0] not in LEVELS:
        yield f"{shown}: belongs in the folder of a layer: {', '.join(LEVELS)}"
        return
    text = COMMENT.sub("", file.read_text(encoding="utf-8"))
    depth = len(parts) - (file.name == "mod.rs")
    for match in re.finditer(FROM_THE_ROOT % depth, text):
        place = f"{shown}:{text.count(chr(10), 0, match.start()) + 1}"
        for name in _first_names(text[match.end() :]):
            if name not in LEVELS:
                yield f"{place}: import `{name}` from the layer that owns it, not from the root"
            elif LEVELS[name] > LEVELS[parts[0]]:
                yield f"{place}: `{parts[0]}` must not use `{name}`, which lies above it"


if __name__ == "__main__":
    files = [it for it in SOURCE.rglob("*.rs") if str(it.relative_to(SOURCE)) not in LOOSE_FILES]
    sys.exit("\n".join(fault for file in sorted(files) for fault in _faults(file)) or None)
