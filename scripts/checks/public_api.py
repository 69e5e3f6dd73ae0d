#!/usr/bin/env python3
"""Compare the public API with its snapshots in `tests/api`, and check the manual's links.

`--write` rewrites those snapshots, and `tests/catalog/wrappers.txt`, which has `CApi`'s wrappers.
A change to a line that the manual shows needs an upgrade step in the changelog.
"""

from __future__ import annotations

import argparse
import difflib
import re
import sys
import tempfile
from html.parser import HTMLParser
from pathlib import Path
from typing import Iterator
from urllib.parse import urlsplit

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from testing.binaries import WHOLE_WORKSPACE
from testing.install import HOME
from testing.shell import ROOT, Unavailable, locked, require

# It reads rustdoc's JSON, whose format a later Rust may change.
LISTER_VERSION = "0.52.0"
DOC = ROOT / "target/doc"
SNAPSHOTS = ROOT / "tests/api"
WRAPPERS = ROOT / "tests/catalog/wrappers.txt"

# Of the traits that users never name, they rely only on Send and Sync.
INCIDENTAL = re.compile(r"::(Freeze|(Unsafe)?Unpin|(Ref)?UnwindSafe|Structural\w+) for ")
FUNCTION = re.compile(r"\bfn ([\w:]+)")


def lister() -> Path:
    """Install cargo-public-api beside the interpreters, unless it is there."""
    root = HOME / f"cargo-public-api-{LISTER_VERSION}"
    program = root / "bin/cargo-public-api"
    with locked(HOME, "cargo-public-api"):
        if not program.exists():
            package = f"cargo-public-api@{LISTER_VERSION}"
            require("cargo", "install", "--locked", "--debug", "--root", root, package)
    return program


def rustdoc(**env: str) -> None:
    """With the options of the rustdoc lint, so that nothing is compiled again."""
    command = ["cargo", "doc", *WHOLE_WORKSPACE, "--no-deps", "--lib"]
    require(*command, "--target-dir", ROOT / "target", env=env)


def public_items() -> list[str]:
    """A line for each item and impl."""
    with tempfile.TemporaryDirectory() as folder:
        # Stable rustdoc writes JSON only with this variable. If cargo saw it, it would rebuild.
        wrapper = Path(folder, "rustdoc")
        wrapper.write_text('#!/bin/sh\nRUSTC_BOOTSTRAP=1 exec rustdoc "$@"\n')
        wrapper.chmod(0o755)
        rustdoc(RUSTDOC=str(wrapper), RUSTDOCFLAGS="-Zunstable-options --output-format=json")
    options = ["--omit=blanket-impls", "--include=function-parameter-names", "--color=never"]
    output = require(lister(), "--rustdoc-json", DOC / "python_capi.json", *options)
    # Its other lines are a warning about the toolchain, which it does not use here.
    items = [line for line in output.splitlines() if "python_capi" in line]
    return [line for line in items if not INCIDENTAL.search(line)]


def snapshots() -> dict[Path, list[str]]:
    """The lines that each file should have."""
    wrappers = {f"python_capi::CApi::{name}" for name in FUNCTION.findall(WRAPPERS.read_text())}
    items: list[str] = []
    symbols: list[str] = []
    for line in public_items():
        if line.startswith("pub fn python_capi::CApiSymbols::"):
            symbols.append(line)
        elif wrappers.isdisjoint(FUNCTION.findall(line)):
            items.append(line)
    return {SNAPSHOTS / "items.txt": items, SNAPSHOTS / "symbols.txt": symbols}


def write_wrappers() -> None:
    """The test that writes the list also compiles it, which a line that is out of date prevents."""
    before = WRAPPERS.read_text()
    WRAPPERS.write_text("safe_wrappers! {}\nunsafe_wrappers! {}\n")
    try:
        test = ["3.12", "-t", "catalog", "-k", "the_listing_has_every_wrapper"]
        require(ROOT / "scripts/test", *test, env={"PYTHON_CAPI_LIST_WRAPPERS": "1"})
    except BaseException:
        WRAPPERS.write_text(before)
        raise


def differences(file: Path, lines: list[str]) -> Iterator[str]:
    listed = file.read_text().splitlines()
    if listed != lines:
        yield f"{file.relative_to(ROOT)} is out of date; run scripts/checks/public_api.py --write"
        yield from difflib.unified_diff(listed, lines, "listed", "actual", n=0, lineterm="")


class Page(HTMLParser):
    """The anchors and the links of an HTML file."""

    def __init__(self, file: Path) -> None:
        super().__init__()
        self.anchors: set[str | None] = set()
        self.links: list[str] = []
        self.feed(file.read_text(encoding="utf-8"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        self.anchors.add(attributes.get("id"))
        if tag == "a":
            self.links.append(attributes.get("href") or "")


def broken_links() -> Iterator[str]:
    """rustdoc does not check the links between the manual's pages, which are plain addresses."""
    rustdoc(RUSTDOCFLAGS="-D warnings")
    pages = sorted(DOC.glob("python_capi/manual/*/**/index.html"))
    if not pages:
        yield "rustdoc wrote no page of the manual"
    for page in pages:
        for link in map(urlsplit, Page(page).links):
            target = (page.parent / link.path).resolve()
            # A link to the source names a range of lines, which is no anchor.
            if link.scheme or not link.path or (DOC / "src").resolve() in target.parents:
                continue
            if not target.exists() or (link.fragment and link.fragment not in Page(target).anchors):
                yield f"in rustdoc, the link from {page.parent.name} to {link.geturl()} is broken"


def main() -> None:
    """Fail on any difference."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="rewrite the snapshots")
    try:
        if parser.parse_args().write:
            write_wrappers()
            for file, lines in snapshots().items():
                file.write_text("".join(f"{line}\n" for line in lines))
            return
        faults = list(broken_links())
        for file, lines in snapshots().items():
            faults += differences(file, lines)
    except Unavailable as failure:
        sys.exit(str(failure))
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
