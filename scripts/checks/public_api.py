#!/usr/bin/env python3
"""Compare the public API, as rustdoc shows it, with its listing in `tests/api`.

With `--add`, write new items into the listing. A line is never taken out for you: programs use it.
The wrappers of `CApi` have their own listing, `tests/catalog/wrappers.txt`.
"""

from __future__ import annotations

import html
import re
import sys
from pathlib import Path
from typing import Iterator

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from testing.binaries import WHOLE_WORKSPACE
from testing.shell import ROOT, Unavailable, require

PAGES = ROOT / "target/doc/python_capi"
LISTINGS = ROOT / "tests/api"
WRAPPERS = ROOT / "tests/catalog/wrappers.txt"

DECLARATION = re.compile(r'<pre class="rust item-decl">(.*?)</pre>', re.DOTALL)
FUNCTION = re.compile(r"\bfn (\w+)")
HEADER = re.compile(r'<h([34]) class="code-header">(.*?)</h\1>', re.DOTALL)
NUMBER = re.compile(r"(pub const \w+: \w+ = )(?:_; // )?(-?(?:0x[\da-f]+|[\d_]+)).*")
DEFAULTED = re.compile(r" const \w+: \w+ = [^;]*;")
# Of the traits that users never name, they rely only on Send and Sync.
INCIDENTAL = re.compile(r" !?(Drop|Freeze|(Unsafe)?Unpin|(Ref)?UnwindSafe|Structural\w+) for ")


def text(markup: str) -> str:
    """One line of Rust, from rustdoc's markup."""
    markup = (
        re.sub(r"<summary.*?</summary>|ⓘ", "", markup)
        .replace("div>", "div> ")
        .replace("<div", " <div")
    )
    line = " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())
    return line.replace("( ", "(").replace(", )", ")").rstrip(", ")


def items(page: Path) -> Iterator[str]:
    """The declaration on a page, the impls, and the members of those that are inherent."""
    content = page.read_text(encoding="utf-8").partition('id="blanket-implementations"')[0]
    kind, name, _ = page.name.split(".")
    path = "::".join([*page.parent.relative_to(PAGES).parts, name])
    for declaration in DECLARATION.findall(content)[:1]:
        line = text(declaration)
        if line.startswith("#[non_exhaustive] pub enum"):
            # A line for each variant, since adding one breaks nobody.
            line, _, variants = line.partition(" { ")
            yield from (f"{path}: {variant}" for variant in variants.rstrip(" ,}").split(", "))
        if kind == "trait":
            # Nor does a constant with a default.
            yield from (f"{path}:{constant}" for constant in DEFAULTED.findall(line))
            line = DEFAULTED.sub("", line)
        yield f"{path}: {line}"
    owner = ""
    for level, markup in HEADER.findall(content) if kind != "type" else ():
        line = text(markup)
        if level == "3":
            owner = line if line.startswith("impl") else ""
            if " for " in owner and not INCIDENTAL.search(owner):
                yield f"{path}: {owner}"
        elif owner and " for " not in owner:
            yield f"{path}: {line}"


def meaning(line: str) -> str:
    """The line with a constant's value in decimal, however the source spelt it."""
    return NUMBER.sub(lambda match: f"{match[1]}{int(match[2], 0)}", line)


def compare(listing: Path, actual: set[str]) -> list[str]:
    """Return the differences from `listing`."""
    listed = {meaning(line): line for line in listing.read_text().splitlines()}
    found = {meaning(line): line for line in actual}
    if sys.argv[1:] == ["--add"]:
        listed = {**found, **listed}
        listing.write_text("".join(f"{line}\n" for line in sorted(listed.values())))
    gone, new = sorted(listed.keys() - found.keys()), sorted(found.keys() - listed.keys())
    differences = [f"changed or removed, which breaks users: {listed[key]}" for key in gone]
    return differences + [f"new; list it with --add: {found[key]}" for key in new]


def broken_links() -> Iterator[str]:
    """rustdoc does not check the links between the manual's pages, which are plain addresses."""
    for page in PAGES.glob("manual/*/index.html"):
        content = page.read_text(encoding="utf-8").partition('<section id="main-content"')[2]
        for file, anchor in re.findall(r'<a href="([^":#]+)(?:#([^"]*))?"', content):
            target = page.parent / file
            if not target.exists() or (
                anchor and f'id="{anchor}"' not in target.read_text("utf-8")
            ):
                yield f"in rustdoc, the link from {page.parent.name} to {file}#{anchor} is broken"


def main() -> None:
    """Fail on any difference."""
    try:
        # The same as the rustdoc lint, so that it has nothing left to do.
        command = ["cargo", "doc", *WHOLE_WORKSPACE, "--no-deps", "--lib"]
        require(*command, "--target-dir", ROOT / "target", env={"RUSTDOCFLAGS": "-D warnings"})
    except Unavailable as failure:
        sys.exit(str(failure))
    actual = {line for page in PAGES.rglob("*.*.html") for line in items(page)}
    wrappers = set(FUNCTION.findall(WRAPPERS.read_text()))
    actual -= {
        line for line in actual if line.startswith("CApi:") and wrappers & {*FUNCTION.findall(line)}
    }
    symbols = {line for line in actual if line.startswith("CApiSymbols: pub fn")}
    differences = compare(LISTINGS / "symbols.txt", symbols)
    differences += compare(LISTINGS / "items.txt", actual - symbols)
    sys.exit("\n".join([*differences, *broken_links()]) or None)


if __name__ == "__main__":
    main()
