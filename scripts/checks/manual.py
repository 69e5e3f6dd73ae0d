#!/usr/bin/env python3
"""Check what the doctests cannot see of the README and the manual.

A reader sees Markdown and pastes from it, so a Rust block must be whole, with no hidden lines.
"""

from __future__ import annotations

import re
import sys
from pathlib import Path
from typing import Iterator

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^ *```(\S*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


def anchors(page: Path) -> set[str]:
    """The names that links can give to the page's headings."""
    headings = re.findall(r"^#+ (.+)$", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def faults(page: Path) -> Iterator[str]:
    """Say what is wrong with one page."""
    name, text = page.relative_to(ROOT).as_posix(), page.read_text()
    programs = [code for language, code in BLOCK.findall(text) if language.startswith("rust")]
    if name.startswith("docs/") and f'"{name}"' not in (ROOT / "runtime/src/manual.rs").read_text():
        yield "rustdoc lacks it, and its Rust code is not run: list it in runtime/src/manual.rs"
    for code in programs:
        if re.search(r"^\s*#( |$)", code, re.MULTILINE) or not re.search(
            r"fn main|extension!", code
        ):
            yield f"this block is not a whole program, or has hidden lines:\n{code}"
    if name.startswith("docs/") and f"({name})" not in (ROOT / "README.md").read_text():
        yield "the README's table lacks it"
    for file, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", BLOCK.sub("", text)):
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"the link to {file}#{anchor} leads nowhere"


def main() -> None:
    """Check every page."""
    pages = [ROOT / "README.md", ROOT / "Changelog.md", *sorted(ROOT.glob("docs/*.md"))]
    found = [f"{page.relative_to(ROOT)}: {fault}" for page in pages for fault in faults(page)]
    sys.exit("\n".join(found) or None)


if __name__ == "__main__":
    main()
