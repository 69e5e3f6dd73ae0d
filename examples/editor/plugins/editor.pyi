"""What the editor offers to its plugins."""

from collections.abc import Sequence
from typing import Any, NoReturn, final
from typing_extensions import Self

@final
class Document:
    """The text that is being edited, as a sequence of lines."""
    def __new__(cls, no_constructor: NoReturn, /) -> Self: ...
    @property
    def lines(self) -> list[str]:
        """A copy of all the lines."""
    @lines.setter
    def lines(self, lines: Sequence[str], /) -> None: ...
    def append(self, line: str) -> None:
        """Adds a line at the end."""
    def transaction(self) -> Transaction:
        """Groups the changes of a `with` block: if it fails or is stopped, all are undone."""
    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> str: ...
    def __setitem__(self, index: int, line: str, /) -> None: ...

@final
class Transaction:
    """The context manager that `Document.transaction` gives. Transactions may nest."""
    def __new__(cls, no_constructor: NoReturn, /) -> Self: ...
    def __enter__(self) -> None: ...
    def __exit__(self, kind: Any, _value: Any, _traceback: Any, /) -> None: ...
