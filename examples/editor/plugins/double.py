"""Double the number on each line. If one line has none, nothing changes."""

from editor import Document


def run(document: Document) -> None:
    with document.transaction():
        for index, line in enumerate(document.lines):
            document[index] = str(2 * int(line))
