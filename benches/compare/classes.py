"""The loops over a Rust class and function. Each gives its last result."""

from itertools import repeat
from typing import Any


def method(module: Any, count: int) -> Any:
    counter = module.Counter(3000)
    for _ in repeat(None, count):
        result = counter.add(0)
    return result


def getter(module: Any, count: int) -> Any:
    counter = module.Counter(3000)
    for _ in repeat(None, count):
        result = counter.total
    return result


def construction(module: Any, count: int) -> Any:
    make = module.Counter
    for _ in repeat(None, count):
        counter = make(3000)
    return counter.total


def keywords(module: Any, count: int) -> Any:
    scale = module.scale
    for _ in repeat(None, count):
        result = scale(1000, by=2, plus=1000)
    return result


def length(module: Any, count: int) -> Any:
    counter = module.Counter(3000)
    for _ in repeat(None, count):
        result = len(counter)
    return result
