"""What stands for an `async fn`, since a built-in function cannot say that it is one."""

from __future__ import annotations

import types

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


async def model(*args, **kwargs):  # type: ignore[no-untyped-def]
    pass


class CoroutineFunction:
    """Calls a built-in function. To `inspect`, it is a function with the code of `model`."""

    __slots__ = ("__call__", "__dict__", "__weakref__")
    __code__, __globals__ = model.__code__, model.__globals__
    __defaults__ = __kwdefaults__ = __closure__ = None

    def __init__(self, builtin: Any) -> None:
        self.__call__ = self.__wrapped__ = builtin
        self.__name__, self.__qualname__ = builtin.__name__, builtin.__qualname__
        self.__doc__, self.__module__ = builtin.__doc__, getattr(builtin, "__module__", "")
        self.__annotations__ = {}

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        return types.FunctionType

    @property
    def __signature__(self) -> Any:
        import inspect

        try:
            return inspect.signature(self.__wrapped__)
        except ValueError as error:
            raise AttributeError("__signature__") from error

    def __repr__(self) -> str:
        return f"<built-in async function {self.__qualname__}>"

    def __reduce__(self) -> Any:
        return self.__wrapped__.__reduce__()


class CoroutineMethod(CoroutineFunction):
    """One that binds to an instance."""

    def __get__(self, instance: object, owner: object = None) -> Any:
        return self if instance is None else types.MethodType(self, instance)


def wrap(builtin: Any) -> Any:
    """Give what takes the place of a function, or of a method's descriptor."""
    if isinstance(builtin, types.ClassMethodDescriptorType):
        return classmethod(CoroutineFunction(builtin))
    if isinstance(builtin, staticmethod):
        return staticmethod(CoroutineFunction(builtin.__func__))
    if isinstance(builtin, types.MethodDescriptorType):
        return CoroutineMethod(builtin)
    return CoroutineFunction(builtin)
