"""The objects that the sweep passes to wrappers, made afresh for each call."""

import builtins
import collections
import contextvars
import ctypes
import datetime
import gc
import io
import pickle
import sys
import types
import warnings
import weakref


class Sink:
    def write(self, text):
        return len(text)

    def flush(self):
        pass


class Plain:
    def method(self, *args):
        return args


class Liar:
    """Passes `isinstance` for a built-in type whose layout it does not have."""

    def __init__(self, claim):
        self.claim = claim

    @property
    def __class__(self):
        return self.claim


class Raiser:
    def fail(self, *args):
        raise ArithmeticError

    __bool__ = __call__ = __contains__ = __eq__ = __float__ = __getitem__ = __hash__ = fail
    __index__ = __iter__ = __len__ = __repr__ = __str__ = fail


class MakesNoException(Exception):
    def __new__(cls, *args):
        return object()


class Operand:
    def __index__(self):
        return 2

    def __matmul__(self, other):
        return [other]

    def __fspath__(self):
        return "verbose"


SUBCLASS = {
    base: type("Sub" + base.__name__, (base,), {})
    for base in (int, float, str, bytes, tuple, list, dict, set)
}
VARIABLE = contextvars.ContextVar("variable")
TARGET = Plain()


def function(*args, **kwargs):
    return [args, kwargs]


def closure():
    real = [1]
    return lambda: real


def generator():
    real = [1]
    yield real


def started():
    running = generator()
    next(running)
    return running


async def stream():
    yield 1


def caught():
    real = [1]
    try:
        raise KeyError(real)
    except KeyError as error:
        error.__cause__, error.__context__ = OSError(), EOFError()
        return error


def cleared_frame():
    frame = caught().__traceback__.tb_frame
    frame.clear()
    return frame


def token():
    return VARIABLE.set(None)


def released():
    view = memoryview(b"gone")
    view.release()
    return view


def altered(made, **attributes):
    for name, value in attributes.items():
        setattr(made, name, value)
    return made


def finished():
    running = generator()
    list(running)
    return running


def bare(cls):
    return lambda: cls.__new__(cls)


def instance_method():
    make = ctypes.pythonapi.PyInstanceMethod_New
    make.argtypes, make.restype = [ctypes.py_object], ctypes.py_object
    return make(function)


def capsule():
    make = ctypes.pythonapi.PyCapsule_New
    make.argtypes, make.restype = [ctypes.c_void_p] * 3, ctypes.py_object
    return make(1, None, None)


VALUES = {
    "None": lambda: None,
    "True": lambda: True,
    "zero": lambda: 0,
    "int": lambda: 7,
    "negative int": lambda: -300,
    "huge int": lambda: int("9" * 40),
    "huge negative int": lambda: -int("9" * 40),
    "float": lambda: float("2.5"),
    "nan": lambda: float("nan"),
    "complex": lambda: complex(1, 2),
    "empty str": lambda: "",
    "digits": lambda: str(12),
    "attribute name": lambda: "real",
    "module name": lambda: "math",
    "file name": lambda: "verbose",
    "wide str": lambda: "\xe9\0%s\n\U0001f600",
    "surrogate": lambda: "\udc80",
    "empty bytes": lambda: b"",
    "bytes": lambda: bytes([49, 50]),
    "bad bytes": lambda: b"\xff\0\\",
    "bytearray": lambda: bytearray(b"12"),
    "memoryview": lambda: memoryview(bytearray(b"1234"))[::2],
    "empty tuple": lambda: (),
    "tuple": lambda: ([1], "real", 7),
    "struct sequence": lambda: sys.float_info,
    "empty list": list,
    "list": lambda: [9, 7, 8],
    "list of str": lambda: ["ab", "cd"],
    "list of bytes": lambda: [b"ab"],
    "empty dict": dict,
    "dict": lambda: {"real": [1], 7: "x", 49: 50, 50: 49},
    "keywords": lambda: {"real": [1]},
    "OrderedDict": lambda: collections.OrderedDict(real=[1]),
    "set": lambda: {7, "real"},
    "frozenset": lambda: frozenset([7]),
    "date": lambda: datetime.date(2024, 2, 29),
    "timedelta": lambda: datetime.timedelta(hours=-3),
    "timestamp": lambda: (86400.5,),
    "range": lambda: range(3),
    "slice": lambda: slice(1, None, -1),
    "bad slice": lambda: slice("a", 10**40, 0),
    "iterator": lambda: iter([[1], 2]),
    "spent iterator": lambda: iter(()),
    "generator": started,
    "finished generator": finished,
    "unstarted generator's frame": lambda: UNSTARTED.gi_frame,
    "async generator": stream,
    "function": closure,
    "variadic function": lambda: function,
    "method": lambda: Plain().method,
    "built-in method": lambda: [1].copy,
    "instance method": instance_method,
    "code": lambda: generator.__code__,
    "module code": lambda: compile("real = [1]", "verbose", "exec"),
    "closure code": lambda: closure().__code__,
    "cell": lambda: closure().__closure__[0],
    "frame": lambda: caught().__traceback__.tb_frame,
    "cleared frame": cleared_frame,
    "generator's frame": lambda: SUSPENDED.gi_frame,
    "traceback": lambda: caught().__traceback__,
    "module": lambda: altered(types.ModuleType("made"), __file__="verbose"),
    "misnamed module": lambda: altered(types.ModuleType("made"), __name__=7, __file__=[]),
    "imported module": lambda: __import__("errno"),
    "built-in type": lambda: float,
    "object type": lambda: object,
    "class": lambda: type("Fresh", (), {}),
    "extension type": lambda: type(__import__("_struct").Struct("i")),
    "exception class": lambda: ModuleNotFoundError,
    "class that needs arguments": lambda: UnicodeDecodeError,
    "class that makes no exception": lambda: MakesNoException,
    "warning class": lambda: UserWarning,
    "exception": caught,
    "warning": lambda: UserWarning("real"),
    "SystemExit": SystemExit,
    "decode error": lambda: UnicodeDecodeError("ascii", b"a\xffb", 1, 2, "why"),
    "encode error": lambda: UnicodeEncodeError("ascii", "a\xe9b", 1, 2, "why"),
    "translate error": lambda: UnicodeTranslateError("a\xe9b", 1, 2, "why"),
    "altered decode error": lambda: altered(VALUES["decode error"](), object=b"", reason=7),
    "altered encode error": lambda: altered(VALUES["encode error"](), start=99, end=0),
    "empty translate error": lambda: UnicodeTranslateError("", 0, 0, ""),
    "weak proxy": lambda: weakref.proxy(TARGET),
    "weak reference": lambda: weakref.ref(TARGET),
    "dead weak reference": lambda: weakref.ref(Plain()),
    "capsule": capsule,
    "context": contextvars.Context,
    "context variable": lambda: VARIABLE,
    "token": token,
    "file": lambda: io.StringIO("one\ntwo\n"),
    "instance": lambda: altered(Plain(), real=[1]),
    "operand": Operand,
    "raiser": Raiser,
    "bare module": bare(types.ModuleType),
    "bare decode error": bare(UnicodeDecodeError),
    "bare encode error": bare(UnicodeEncodeError),
    "bare translate error": bare(UnicodeTranslateError),
    "bare OrderedDict": bare(collections.OrderedDict),
    "int subclass": lambda: SUBCLASS[int](3),
    "float subclass": lambda: SUBCLASS[float](3),
    "str subclass": lambda: SUBCLASS[str]("real"),
    "module name subclass": lambda: SUBCLASS[str]("math"),
    "bytes subclass": lambda: SUBCLASS[bytes](b"12"),
    "tuple subclass": lambda: SUBCLASS[tuple]([[1]]),
    "list subclass": lambda: SUBCLASS[list]([[1]]),
    "dict subclass": lambda: SUBCLASS[dict](real=[1]),
    "set subclass": lambda: SUBCLASS[set]([7]),
}
for claim in (int, str, tuple, list, dict, type, ValueError):
    VALUES["false " + claim.__name__] = lambda claim=claim: Liar(claim)
if not hasattr(sys, "gettotalrefcount"):
    # Plain Python that iterates over one aborts a debug build of 3.11.
    VALUES["released memoryview"] = released
if hasattr(pickle, "PickleBuffer"):
    VALUES["PickleBuffer"] = lambda: pickle.PickleBuffer(b"12")
if hasattr(builtins, "frozendict"):
    VALUES["frozendict"] = lambda: builtins.frozendict(real=[1])
SUSPENDED, UNSTARTED = started(), generator()


def prepare():
    """Silence what wrappers print, and hide today's objects from the collector to keep it quick."""
    sys.stdout = sys.stderr = Sink()
    sys.unraisablehook = lambda report: None
    warnings.simplefilter("ignore")
    for make in VALUES.values():
        make()
    gc.collect()
    gc.freeze()


def total():
    """All references on a debug build, and all blocks of memory on any other."""
    sys.path_importer_cache.clear()
    gc.collect()
    getattr(sys, "_clear_internal_caches", sys._clear_type_cache)()
    return getattr(sys, "gettotalrefcount", sys.getallocatedblocks)()


def in_a_handler(address):
    try:
        raise KeyError
    except KeyError:
        ctypes.PYFUNCTYPE(None)(address)()
