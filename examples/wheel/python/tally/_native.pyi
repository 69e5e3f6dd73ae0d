from collections.abc import Mapping
from typing import Any, final
from typing_extensions import Self

@final
class Tally:
    """Counts how often each word occurs."""
    def __new__(cls, counts: Mapping[str, int] | None = None) -> Self: ...
    def add(self, text: str) -> None:
        """Counts the words of a text."""
    def most_common(self) -> str:
        """The word that occurs most often. Of several, the first in the alphabet."""
    def __getitem__(self, word: str, /) -> int: ...
    def __len__(self) -> int: ...
    def __reduce__(self) -> tuple[Any, tuple[dict[str, int]]]: ...

def words(text: str) -> list[str]:
    """Splits a text into its words, in lower case."""

def _stub(arg1: Any, /) -> str: ...
