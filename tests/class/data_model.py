"""Run seeded operations on the classes of `data_model.rs` and on their twins, and compare."""

import collections.abc
import copy
import math
import operator
import os
import random
import re
import sys
import warnings

warnings.simplefilter("ignore", DeprecationWarning)
BINARY = ["add", "sub", "mul", "matmul", "truediv", "floordiv", "mod", "pow"]
BINARY += ["lshift", "rshift", "and", "xor", "or"]
# The operators that the classes with subclasses have.
INHERITED = ["add", "iadd", "sub", "mul", "pow", "eq", "ne", "lt", "ge"]
INTEGERS = [0, 1, -1, 7, 2**61 - 1, 2**63 - 1]
# What a method may give. One that Rust has a type for gets only values of that type.
TYPED_RESULTS = {
    "__len__": [0, 2, 2**63 - 1, 2**63, 2**64 - 1],
    "__bool__": [True, False],
    "__contains__": [True, False],
    "__next__": [1, 2, None],
    "Open.__hash__": [0, 5, 2**63 - 1, 2**63, 2**64 - 1, 8 * (2**61 - 1)],
    "Forward.__hash__": [*INTEGERS, -2, -(2**63)],
    "Forward.__eq__": [True, False],
}
RESULTS = [NotImplemented] * 4 + [*INTEGERS, 2**64, -(2**70), None, True, False, "text", b"bytes"]
RESULTS += [2.5, 1j, (), ["name"]]
calls = []
chance = random.Random()


class Ready:
    def __await__(self):
        return iter([])


def show(value):
    """Describe a value without calling any of the methods that are under test."""
    cls = type(value)
    if cls in (tuple, list):
        return [show(item) for item in value]
    if cls in (int, float, complex, str, bytes, bool, type(None), type(NotImplemented)):
        return re.sub(r"sample\.|0x[0-9a-fA-F]+", "", repr(value))
    return f"class {value.__name__}" if issubclass(cls, type) else cls.__name__


def report(method, this, given):
    calls.append((method, show(this), show(given)))
    name = method.partition(".")[2]
    if len(calls) > 20 or chance.random() < 0.1:
        if name == "__release_buffer__":
            return None
        raise chance.choice([KeyError, IndexError, AttributeError, TypeError])(method)
    if name == "__buffer__" and chance.random() < 0.8:
        return memoryview(b"lent")
    if name in ("__iter__", "__await__") and chance.random() < 0.7:
        return iter([1, 2])
    if name in ("__aenter__", "__aexit__", "__anext__") and chance.random() < 0.7:
        return Ready()
    if name == "__aiter__" and chance.random() < 0.7:
        return this
    if name == "__getattribute__" and chance.random() < 0.5:
        raise AttributeError(method)
    return chance.choice(TYPED_RESULTS.get(method) or TYPED_RESULTS.get(name) or RESULTS)


sys.report = report


def reporting(class_name, name):
    def method(self, *given):
        result = report(f"{class_name}.{name}", self, given)
        if name == "__next__" and result is None:
            raise StopIteration
        return result

    return method


def define(name, bases, names, disabled=()):
    methods = {each: reporting(name, each) for each in names}
    slots = {"__slots__": (), "__module__": "sample"}
    return type(name, bases, {**slots, **methods, **dict.fromkeys(disabled)})


def twin_of_typed():
    class Typed:
        __module__, __qualname__, __slots__ = "sample", "Typed", ("number",)

        def __new__(cls):
            self = object.__new__(cls)
            self.number = 3
            return self

        def __add__(self, other):
            return self.number + other.number if is_typed(other) else NotImplemented

        def __sub__(self, other):
            return self.number - other if type(other) is int else NotImplemented

        def __and__(self, other):
            return f"{self.number}{other}" if type(other) is str else NotImplemented

        def __eq__(self, other):
            return self.number == other.number if is_typed(other) else NotImplemented

        def __lt__(self, other):
            if other is None:
                return False
            return self.number < other.number if is_typed(other) else NotImplemented

        def __imul__(self, other):
            if type(other) is not int:
                return NotImplemented
            self.number *= other
            return self

    def is_typed(other):
        return issubclass(type(other), Typed)

    return Typed


def both_worlds(module):
    """Two lists of classes: Rust's with subclasses in Python, and the twins with the same."""
    ours = [cls for cls in vars(module).values() if isinstance(cls, type) and "names" in vars(cls)]
    twins = {object: object}
    for cls in ours:
        twins[cls] = define(cls.__name__, (twins[cls.__base__],), cls.names(), cls.disabled())
    worlds = [[*ours, module.Typed], [*map(twins.get, ours), twin_of_typed()]]
    overrides = [[], ["__radd__"], ["__add__", "__gt__"], ["__eq__", "__rsub__", "__rpow__"]]
    overrides += [["__getitem__", "__len__", "__ne__", "__iadd__"]]
    can_be_extended = [cls.__flags__ & 1 << 10 for cls in worlds[0]]
    for classes in worlds:
        for base in [cls for cls, is_open in zip(classes, can_be_extended) if is_open]:
            for index, names in enumerate(overrides):
                classes.append(define(f"{base.__name__}{index}", (base,), names))
    return worlds


def statement(source):
    def run(a, b):
        names = {"a": a, "b": b, "result": None}
        exec(code, names)
        return names["result"]

    code = compile(source, "<operation>", "exec")
    run.__name__ = source
    return run


def in_a_class(source):
    return statement(f"class Holder: field = a\nholder = Holder()\n{source}")


def awaiting(source):
    return statement(f"async def run(): {source}\nresult = run().send(None)")


def on_first(function):
    def run(a, _):
        return function(a)

    run.__name__ = function.__name__
    return run


def operations():
    names = [f"__{prefix}{word}__" for word in BINARY for prefix in ("", "i")]
    names += ["lt", "le", "eq", "ne", "gt", "ge", "getitem", "delitem", "contains"]
    of_two = [divmod, *(getattr(operator, name) for name in names)]
    of_one = [repr, str, bytes, own_hash, bool, len, int, float, complex, abs, next, iter, reversed]
    of_one += [list, round, math.trunc, math.floor, math.ceil, os.fspath, callable]
    of_one += [operator.neg, operator.pos, operator.invert, operator.index, operator.length_hint]
    sources = [
        "result = pow(a, b, 5)",
        "result = pow(2, 3, a)",
        "result = a == a, a != a",
        "result = a + a",
        "a[b] = 5",
        "result = a(b, 1)",
        "result = round(a, 2)",
        "result = format(a, 'x')",
        "result = [*reversed(a)][:3]",
        "result = isinstance(1, a), issubclass(int, a)",
        "with a as result: pass",
        "with a: 1 / 0",
        "result = a.name",
        "a.name = b",
        "del a.name",
        "result = object.__setattr__(a, 'name', 1)",
        "result = __import__('types').resolve_bases((a,))",
    ]
    rest = [
        *map(statement, sources),
        *map(in_a_class, ["result = holder.field", "result = Holder.field", "holder.field = b"]),
        in_a_class("del holder.field"),
        *map(awaiting, ["return await a", "\n async with a: pass", "\n async for _ in a: break"]),
    ]
    of_one += [has_name_among_attributes, copies_itself, is_hashable]
    if sys.version_info >= (3, 12):
        rest.append(statement("with memoryview(a) as view: result = bytes(view)"))
    return of_two, [*map(on_first, of_one), *rest]


def own_hash(value):
    result = hash(value)
    return "by identity" if result == object.__hash__(value) else result


def has_name_among_attributes(value):
    return "name" in dir(value)


def copies_itself(value):
    return hasattr(type(value), "__copy__") and copy.copy(value)


def is_hashable(value):
    return issubclass(type(value), collections.abc.Hashable)


def outcome(operation, makers, seed):
    chance.seed(seed)
    calls.clear()
    try:
        result = show(operation(*(make() for make in makers)))
    except Exception as error:
        result = type(error).__name__, re.sub(r"sample\.", "", str(error))
    return result, calls[:]


def is_comparable(operation, names):
    """Leave out what differs by design."""
    # These have `__index__` and `__buffer__`.
    is_rich = [name.startswith(("Full", "Open", "Heir", "Overrider")) for name in names]
    # To Rust such an operand is an integer.
    if names[0].startswith("Typed") and is_rich[1]:
        return False
    # Before 3.12 only Rust's classes can lend memory.
    borrows = is_rich[0] and names[0] != "Full" and operation.__name__ in ("bytes", "int", "float")
    return sys.version_info >= (3, 12) or not borrows


def compare(module, seeds):
    worlds, (of_two, others) = both_worlds(module), operations()
    builtins = [lambda: 2, lambda: 2.5, lambda: "a", lambda: [1], lambda: None, lambda: {1}]
    reached, differences = set(), []
    for seed in seeds:
        pick = random.Random(seed)
        operation = pick.choice(pick.choice([of_two, others]))
        if operation in of_two and pick.random() < 0.5:
            operation = getattr(operator, pick.choice(INHERITED))
        count = len(worlds[0])
        first = 0 if pick.random() < 0.3 else pick.randrange(count)
        root = worlds[0][first].__mro__[-2]
        related = [index for index, cls in enumerate(worlds[0]) if root in cls.__mro__]
        second = pick.choice([pick.choice(related), pick.randrange(count + len(builtins) * 4)])
        indexes = [first, second][:: pick.choice([1, -1]) if operation in of_two else 1]
        makers = [[[*world, *builtins * 4][index] for index in indexes] for world in worlds]
        names = [make.__name__ for make in makers[0]]
        if is_comparable(operation, names):
            got, expected = (outcome(operation, each, seed) for each in makers)
            if got != expected:
                differences.append(f"{seed}: {operation.__name__} {names}\n {got}\n {expected}")
            reached.update(method for method, *_ in got[1])
    assert not differences, "\n".join([f"{len(differences)} differ", *differences[:12]])
    # Only a `dict` asks for `__missing__`.
    reached.add("Full.__missing__")
    if sys.version_info < (3, 12):
        reached.update(["Full.__buffer__", "Full.__release_buffer__", "Open.__buffer__"])
    ours = [cls for cls in worlds[0] if "names" in vars(cls)]
    unreached = {f"{cls.__name__}.{name}" for cls in ours for name in cls.names()} - reached
    assert not unreached, unreached
