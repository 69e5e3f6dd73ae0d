"""The objects on which fallbacks are compared with the real functions, and what a call did."""

import collections
import ctypes
import gc
import re
import sys
import types

import values as plain


def overriding(base, *names):
    """Make a subclass whose overrides fail, as a C function for `base` never calls them."""
    return type("Overriding", (base,), dict.fromkeys(names, plain.Raiser.fail))


def having(**members):
    return type("Having", (), members)


def raising(kind):
    def fail(*args):
        raise kind

    return fail


def returning():
    return [(yield 1)]


def suspended():
    running = returning()
    next(running)
    return running


INT = overriding(int, "__index__", "__int__", "__lt__", "__eq__", "bit_length", "to_bytes")
STR = overriding(str, "__getitem__", "encode")
STR.__eq__ = lambda self, other: False
BYTES = overriding(bytes, "join")
LIST = overriding(list, "__getitem__", "__iadd__", "__setitem__", "clear", "extend")
DICT = overriding(dict, "__contains__", "__getitem__", "__missing__", "get", "pop", "setdefault")
ERROR = type("Error", (Exception,), {"args": property(plain.Raiser.fail)})
STOP = type("Stop", (StopIteration,), {"value": property(plain.Raiser.fail)})
META = overriding(type, "__getattribute__", "__index__", "__next__", "__anext__", "__set__")
INSTANCES = {
    "descriptor that sets": having(__set__=None),
    "descriptor that deletes": having(__delete__=None),
    "not an async iterator": having(__aiter__=lambda self: self),
    "static async iterable": having(__aiter__=staticmethod(plain.stream)),
    "unbound async iterable": having(__aiter__=having(__anext__=None)),
    "raiser of KeyError": having(__getitem__=raising(KeyError), __getattr__=raising(KeyError)),
    "raiser of IndexError": having(__getitem__=raising(IndexError)),
    "iterator that returns": having(__next__=raising(STOP), send=lambda self, it: [it]),
    "only an int": having(__int__=lambda self: 3),
    "instance of a metaclass's class": META("Made", (), {}),
}

# What not every version has is left out, so that all versions try the same cases.
MAKERS = {
    label: make
    for label, make in plain.VALUES.items()
    if label not in ("released memoryview", "PickleBuffer", "frozendict")
}
MAKERS.update(INSTANCES)
MAKERS.update(
    {
        "False": lambda: False,
        "two-byte str": lambda: "a\u0100",
        "Latin-1 str": lambda: "a\xff",
        "overriding int": lambda: INT(-(2**70)),
        "overriding str": lambda: STR("12"),
        "overriding bytes": lambda: BYTES(b", "),
        "overriding list": lambda: LIST([[1]]),
        "overriding dict": lambda: DICT(real=[1]),
        "overriding exception": lambda: ERROR([1]),
        "overriding metaclass": lambda: META("Made", (), {}),
        "defaultdict": lambda: collections.defaultdict(list),
        "dict of None": lambda: {None: None},
        "dotted class": lambda: type("outer.Inner", (), {"__module__": "__main__"}),
        "class of no module": lambda: type("Lost", (), {"__module__": 7}),
        "class with slots": lambda: having(__slots__=()),
        "static type": lambda: collections.OrderedDict,
        "property": property,
        "generator that returns": suspended,
        "instance with special names": lambda: types.SimpleNamespace(__next__=1, __index__=1),
        "name in sys": lambda: "maxunicode",
        "sys": lambda: sys,
    }
)
for bits in (7, 8, 30, 31, 32, 63, 64):
    for text in (f"2**{bits} - 1", f"2**{bits}", f"-(2**{bits})", f"-(2**{bits}) - 1"):
        MAKERS[text] = eval(f"lambda: int(str({text}))")

MADE, EVENTS, WRITTEN = [], [], []
MODULES = set()


def noting(make):
    # Caches and garbage move the count of a shared object, such as `None`, at any time.
    is_shared = make() is make()

    def make_and_note():
        note = [make()]
        note.append(None if is_shared else sys.getrefcount(note[0]))
        MADE.append(note)
        return note[0]

    return make_and_note


VALUES = {label: noting(make) for label, make in MAKERS.items()}


def audit(event, args):
    if event in ("real", "strict"):
        EVENTS.append((event, args))
    if event == "strict":
        raise ArithmeticError


def prepare():
    plain.prepare()
    sys.stderr = types.SimpleNamespace(write=WRITTEN.append, flush=int)
    sys.real = [1]
    if hasattr(sys, "addaudithook"):
        sys.addaudithook(audit)
    # What a fallback or a case imports stays loaded.
    for name in ("_struct", "math", "time", "traceback"):
        __import__(name)
    MODULES.update(sys.modules)


def reset(collect):
    for log in (MADE, EVENTS, WRITTEN):
        log.clear()
    if len(sys.modules) != len(MODULES):
        for name in set(sys.modules) - MODULES:
            del sys.modules[name]
    gc.enable()
    if collect:
        gc.collect()


def show(value):
    """Describe an object in words that do not depend on where it is, or on the version."""
    kind = type(value)
    if kind in (tuple, list):
        return f"{kind.__name__}({', '.join(map(show, value))})"
    if kind is dict:
        return f"dict({show([it for it in value.items() if it[0] != '__builtins__'])})"
    for base in (int, float, str, bytes):
        if issubclass(kind, base):
            return f"{kind.__name__}({base.__repr__(value)})"
    for index, note in enumerate(MADE):
        if note[0] is value:
            return f"argument {index}"
    return type.__repr__(value if issubclass(kind, type) else kind)


def contents(value):
    """Show what a call may have changed in an argument."""
    kind = type(value)
    if issubclass(kind, dict):
        return show(dict(dict.items(value)))
    if issubclass(kind, list):
        return show(list.copy(value))
    if issubclass(kind, BaseException):
        return show(BaseException.args.__get__(value))
    if kind in (types.ModuleType, plain.Plain) and value is not sys:
        # Before 3.11 a bare module has none.
        own = getattr(value, "__dict__", None) or {}
        return show({} if "EPERM" in own else own)
    return ""


def describe(result):
    # Any more references are those of a shared object.
    return show(result), min(sys.getrefcount(result), 10)


def counts():
    return [sys.getrefcount(note[0]) - note[1] for note in MADE if note[1]]


def effects():
    written = re.sub("0x[0-9a-fA-F]+", "", "".join(WRITTEN))
    added = set(sys.modules) - MODULES if len(sys.modules) != len(MODULES) else ()
    changed = [contents(note[0]) for note in MADE]
    return repr((changed, show(EVENTS), written, sorted(added), gc.isenabled()))


def in_frames(address):
    """Call a C function under each kind of frame."""
    function = ctypes.PYFUNCTYPE(None)(address)
    try:
        raise KeyError
    except KeyError:
        function()
    exec("function()", {"function": function}, collections.UserDict())
