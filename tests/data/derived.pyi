from collections.abc import Mapping, Sequence
from typing import Any, Literal, Protocol, TypedDict

class _RowLike(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def extra(self) -> Any: ...

_RowDict = TypedDict('_RowDict', {'name': str, 'count': int, 'extra': Any})

class _OptionsLike(Protocol): ...

_OptionsDict = TypedDict('_OptionsDict', {'max-size': int, 'type': int | None})

class _InputNearLike(Protocol):
    @property
    def x(self) -> float: ...

_InputNearDict = TypedDict('_InputNearDict', {'x': float})

class _LinkLike(Protocol):
    @property
    def next(self) -> Any | None: ...

_LinkDict = TypedDict('_LinkDict', {'next': Any | None})

def row(arg1: Mapping[str, Any] | _RowLike, /) -> _RowDict: ...

def rows(arg1: Sequence[Mapping[str, Any] | _RowLike], /) -> list[_RowDict]: ...

def options(arg1: Mapping[str, Any] | _OptionsLike, /) -> _OptionsDict: ...

def choose(arg1: Literal['it\'s all'] | str | tuple[int, int] | Sequence[int] | Mapping[str, Any] | _InputNearLike, /) -> Literal['it\'s all'] | str | tuple[int, int] | list[int] | _InputNearDict: ...

def span(arg1: tuple[int, int], /) -> tuple[int, int]: ...

def json(arg1: None | bool | int | float | str | Mapping[str, Any] | Sequence[Any], /) -> None | bool | int | float | str | dict[str, Any] | list[Any]: ...

def link(arg1: Mapping[str, Any] | _LinkLike, /) -> _LinkDict: ...
