"""One of everything."""

from builtins import list as _list
from enum import Enum
from fractions import Fraction as _Fraction
from os import PathLike
from typing import Any, ClassVar, NoReturn, final, type_check_only
from typing_extensions import Self, disjoint_base

__version__: str

class Rounding(Enum):
    """How to round."""
    Down = 0
    """Towards zero."""
    Up = 5

@disjoint_base
class Counter:
    """Counts "things".

    A second paragraph, with a \\ in it.
    """
    LIMIT: ClassVar[int]
    def __new__(cls, start: int = 0) -> Self: ...
    def add(self, by: int, *, times: int = 1) -> int:
        """Adds, and gives the new total."""
    def merge(self, other: Counter) -> None: ...
    @property
    def total(self) -> int:
        """The sum so far."""
    @total.setter
    def total(self, total: int | None, /) -> None: ...
    @property
    def list(self) -> _list[int]:
        """Its name hides the type that it returns."""
    @staticmethod
    def parse(text: str) -> Counter | None: ...
    @classmethod
    def kind(cls) -> str: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __add__(self, by: int, /) -> Counter: ...
    def __iadd__(self, by: int, /) -> Self: ...
    def __len__(self) -> int: ...
    def __call__(self, scale: float) -> float: ...
    def __iter__(self) -> Steps: ...
    __hash__: ClassVar[None]  # type: ignore[assignment]

@final
class Guard:
    def __new__(cls, no_constructor: NoReturn, /) -> Self: ...
    def __enter__(self) -> Self: ...
    def __exit__(self, _kind: Any, _value: Any, _traceback: Any, /) -> None: ...

def guard() -> Guard: ...

def halve(x: int, rounding: Rounding = ...) -> int:
    """Halves a number."""

def weigh(data: bytes, *sizes: int, **labels: bool) -> int: ...

class Missing(KeyError):
    """No such key."""

class Gone(Missing): ...

Absent = Missing

Fraction = _Fraction

import math as math

ZERO: Counter

PRIMES: tuple[Any, ...]

def join(folder: str | bytes | PathLike[str] | PathLike[bytes], *, name: str = '\xe9.txt') -> str:
    """Joins a name to a folder."""

def negate(arg1: float, /) -> float: ...

def count(*args: Any, **kwargs: Any) -> int: ...

@type_check_only
@final
class Steps:
    def __new__(cls, no_constructor: NoReturn, /) -> Self: ...
    def __next__(self) -> int: ...
    def __iter__(self) -> Self: ...
