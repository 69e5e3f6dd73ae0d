"""Sort the lines."""

from editor import Document


def run(document: Document) -> None:
    document.lines = sorted(document.lines, key=str.casefold)
    print(f"sorted {len(document)} lines")
