#!/usr/bin/env python3
"""Check what the doctests cannot see of the README and the manual.

A reader sees Markdown and pastes from it, so a Rust block must be whole, with no hidden lines.
Every link must lead somewhere, and so must each mention of a page in a source file.
"""

from __future__ import annotations

import re
import subprocess
import sys
from pathlib import Path
from typing import Iterator

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^ *```(\S*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
MENTION = r"docs/[a-z/-]+\.md(#[a-z0-9-]+)?"


def anchors(page: Path) -> set[str]:
    """The names that links can give to the page's headings."""
    headings = re.findall(r"^#+ (.+)$", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(target: Path, anchor: str) -> bool:
    """Whether the file exists, and has the heading if one is given."""
    return target.exists() and (not anchor or anchor in anchors(target))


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
    if name.startswith("docs/"):
        table = "docs/contributing.md" if page.parent.name == "contributing" else "README.md"
        link = page.relative_to((ROOT / table).parent).as_posix()
        if f"({link})" not in (ROOT / table).read_text():
            yield f"{table} has no link to it"
    for file, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", BLOCK.sub("", text)):
        if not leads_somewhere(page.parent / file if file else page, anchor):
            yield f"the link to {file}#{anchor} leads nowhere"


def stale_mentions() -> Iterator[str]:
    """Name the comments and messages that cite a page which is not there."""
    command = ["git", "grep", "-InoE", MENTION, "--", ":!*.md"]
    for line in subprocess.check_output(command, cwd=ROOT, text=True).splitlines():
        place, _, mention = line.rpartition(":")
        file, _, anchor = mention.partition("#")
        if not leads_somewhere(ROOT / file, anchor):
            yield f"{place}: {mention} leads nowhere"


def untested_keys() -> Iterator[str]:
    """Compare the README's manifest with the file that its program is compiled with."""

    def keys(manifest: str) -> set[str]:
        lines = (line.partition("#")[0].strip() for line in manifest.splitlines())
        return {line for line in lines if line and not line.startswith("doc =")}

    example = "examples/extend/symbols.toml"
    shown = dict(BLOCK.findall((ROOT / "README.md").read_text()))["toml"]
    for line in sorted(keys(shown) ^ keys((ROOT / example).read_text())):
        yield f"README.md and {example} differ in: {line}"


def main() -> None:
    """Check every page."""
    pages = [ROOT / "README.md", ROOT / "Changelog.md", *sorted(ROOT.glob("docs/**/*.md"))]
    found = [f"{page.relative_to(ROOT)}: {fault}" for page in pages for fault in faults(page)]
    sys.exit("\n".join([*found, *stale_mentions(), *untested_keys()]) or None)


if __name__ == "__main__":
    main()
