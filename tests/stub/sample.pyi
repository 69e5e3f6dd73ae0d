"""One of everything."""

from builtins import list as _list
from collections.abc import Mapping, Sequence
from enum import Enum, Flag, IntEnum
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
    def is_up(self) -> bool: ...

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
    __hash__: ClassVar[None]  # type: ignore[assignment, unused-ignore]

class Style(Flag):
    Bold = 1
    Italic = 2

class Level(IntEnum):
    Low = 1

class Role(str, Enum):
    Admin = 'admin'
    def __new__(cls, value: str) -> Self: ...
    @property
    def value(self) -> str: ...

@disjoint_base
class Shape:
    def __new__(cls, no_constructor: NoReturn, /) -> Self: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __lt__(self, other: Shape, /) -> bool: ...
    def __le__(self, other: Shape, /) -> bool: ...
    def __gt__(self, other: Shape, /) -> bool: ...
    def __ge__(self, other: Shape, /) -> bool: ...
    __hash__: ClassVar[None]  # type: ignore[assignment, unused-ignore]

@final
class Circle(Shape):
    def __new__(cls, no_constructor: NoReturn, /) -> Self: ...
    def __eq__(self, other: object, /) -> bool: ...  # type: ignore[override, unused-ignore]
    def __lt__(self, other: Circle, /) -> bool: ...  # type: ignore[override, unused-ignore]
    def __le__(self, other: Circle, /) -> bool: ...  # type: ignore[override, unused-ignore]
    def __gt__(self, other: Circle, /) -> bool: ...  # type: ignore[override, unused-ignore]
    def __ge__(self, other: Circle, /) -> bool: ...  # type: ignore[override, unused-ignore]
    def __hash__(self) -> int: ...  # type: ignore[override, unused-ignore]

@final
class Limit:
    @property
    def most(self) -> int: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __lt__(self, other: Limit, /) -> bool: ...
    def __le__(self, other: Limit, /) -> bool: ...
    def __gt__(self, other: Limit, /) -> bool: ...
    def __ge__(self, other: Limit, /) -> bool: ...
    def __hash__(self) -> int: ...
    def __new__(cls, most: int, /) -> Self: ...

@final
class Capped(Counter):
    @property
    def limit(self) -> Limit: ...
    @limit.setter
    def limit(self, value: Limit, /) -> None: ...
    @property
    def style(self) -> Style: ...
    @property
    def spare(self) -> Counter | None: ...
    def __new__(cls, limit: Limit, start: Counter | None = None) -> Self: ...

@final
class TooLarge(OverflowError):
    @property
    def by(self) -> int: ...
    def __new__(cls, by: int) -> Self: ...
    def __init__(self, by: int) -> None: ...

@final
class Digits(Sequence[int]):
    def __new__(cls) -> Self: ...
    def __len__(self) -> int: ...  # type: ignore[override, unused-ignore]
    def __getitem__(self, index: int, /) -> int: ...  # type: ignore[override, unused-ignore]
    def count(self, value: Any) -> int: ...  # type: ignore[override, unused-ignore]
    def index(self, value: Any, start: int = 0, stop: int | None = None) -> int: ...  # type: ignore[override, unused-ignore]

@final
class Lengths(Mapping[int, str]):
    def __new__(cls, no_constructor: NoReturn, /) -> Self: ...
    def __len__(self) -> int: ...  # type: ignore[override, unused-ignore]
    def __getitem__(self, number: int, /) -> str: ...  # type: ignore[override, unused-ignore]
    def __iter__(self) -> Steps: ...  # type: ignore[override, unused-ignore]
    def __contains__(self, _number: int, /) -> bool: ...  # type: ignore[override, unused-ignore]
    def get(self, key: int, default: Any = None) -> str | Any: ...  # type: ignore[override, unused-ignore]
    __reversed__: ClassVar[None]  # type: ignore[assignment, unused-ignore]
    __hash__: ClassVar[None]  # type: ignore[assignment, unused-ignore]

@final
class Guard:
    def __new__(cls, no_constructor: NoReturn, /) -> Self: ...
    __hash__: ClassVar[None]  # type: ignore[assignment, unused-ignore]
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
