"""Python's protocol for pickling and copying, for an instance with Rust values.

Every instance is made again by its constructor, so none can be without its values. What would not
bring them back is refused as it is pickled, and not when it is loaded.
"""

from __future__ import annotations

import copyreg
import functools

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

copyreg_private: Any = copyreg
ARGUMENT_METHODS = {"__getnewargs__", "__getnewargs_ex__"}


def defined_names(cls: type, key: str) -> set[str]:
    """The names in the class and its mixins, but not in a base that lacks some of its values."""
    rust_class = next(each for each in cls.__mro__ if {key, "__reduce__"} <= vars(each).keys())
    bases = rust_class.__mro__[1:]
    return {name for each in cls.__mro__ if each not in bases for name in vars(each)}


def has_python_new(cls: type) -> bool:
    return not isinstance(cls.__new__, type(len))


def constructor(cls: type, key: str, names: set[str], needs_arguments: bool | None) -> Any:
    """The `__new__` that the arguments are for. A subclass's may read a Rust base's otherwise."""
    if names & ARGUMENT_METHODS:
        source = next(each for each in cls.__mro__ if vars(each).keys() & ARGUMENT_METHODS)
        suits_rust = key in vars(source)
    else:
        suits_rust = not needs_arguments
    rust_class = next(each for each in cls.__mro__ if key in vars(each))
    return (cls if has_python_new(cls) and not suits_rust else rust_class).__new__


def fault_in(cls: type, names: set[str], needs_arguments: bool | None) -> str | None:
    if needs_arguments is None:
        return "the class has no constructor; give it one, or a __reduce__"
    if names & ARGUMENT_METHODS:
        return None
    if not {"__getstate__", "__setstate__"} <= names:
        return "the class needs __getnewargs__, or __getstate__ and __setstate__, or __reduce__"
    if needs_arguments and not has_python_new(cls):
        return "its constructor takes arguments, so the class needs __getnewargs__ too"
    return None


def new_arguments(instance: Any, names: set[str]) -> tuple[Any, Any]:
    arguments: Any = None
    keywords: Any = {}
    if "__getnewargs_ex__" in names:
        arguments, keywords = instance.__getnewargs_ex__()
    elif "__getnewargs__" in names:
        arguments = instance.__getnewargs__()
    # Rust's empty tuple is None.
    arguments = () if arguments is None else arguments
    if not isinstance(arguments, tuple):
        raise TypeError(f"__getnewargs__ should return a tuple, not '{type(arguments).__name__}'")
    return arguments, keywords


def state_of(instance: Any) -> Any:
    """What `__getstate__` gives, or else the attributes that Python keeps."""
    cls = type(instance)
    if getattr(cls, "__getstate__", None) is not getattr(object, "__getstate__", None):
        return instance.__getstate__()
    attributes = dict(instance.__dict__) if cls.__dictoffset__ else {}
    names = copyreg_private._slotnames(cls)
    slots = {name: getattr(instance, name) for name in names if hasattr(instance, name)}
    if isinstance(instance, BaseException):
        # Its `__setstate__` assigns each item of a dict.
        has_plain_args = getattr(cls, "args", None) is vars(BaseException)["args"]
        return {**attributes, **slots, **({"args": instance.args} if has_plain_args else {})}
    return (attributes or None, slots) if slots else attributes or None


def reduce(instance: Any, key: str, needs_arguments: bool | None) -> tuple[Any, ...]:
    """`key` marks a Rust class. `needs_arguments` is None for a class with no constructor."""
    cls = type(instance)
    names = defined_names(cls, key)
    fault = fault_in(cls, names, needs_arguments)
    if fault:
        module = "" if cls.__module__ in ("builtins", "__main__") else f"{cls.__module__}."
        raise TypeError(f"cannot pickle or copy '{module}{cls.__qualname__}' objects: {fault}")
    arguments, keywords = new_arguments(instance, names)
    new = constructor(cls, key, names, needs_arguments)
    if new is not cls.__new__:
        make = functools.partial(new, cls, *arguments, **keywords)
        # `deepcopy` copies the arguments of the call, and not the callable.
        return functools.partial.__call__, (make,), state_of(instance)
    if keywords:
        return copyreg_private.__newobj_ex__, (cls, arguments, keywords), state_of(instance)
    return copyreg_private.__newobj__, (cls, *arguments), state_of(instance)
