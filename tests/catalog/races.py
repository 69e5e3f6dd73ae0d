"""The objects of the race sweep, and the thread that changes them and the interpreter's state."""

import builtins
import codecs
import contextlib
import contextvars
import faulthandler
import functools
import itertools
import sys
import threading
import time
import types
import warnings

import values as plain

COUNTER = itertools.count(1000)
SIZES = itertools.cycle((1, 120, 2, 30, 60))
PATH_HOOKS = sys.path_hooks[:]
HAS_GIL = getattr(sys, "_is_gil_enabled", lambda: True)()


def text():
    """A new string, which is freed as soon as its holder lets go."""
    return f"text{next(COUNTER)}"


def data():
    return text().encode()


def size():
    """Large and small in turn, so that a container's storage moves."""
    return next(SIZES)


def refill(make_item):
    def change(items):
        fresh = [make_item() for _ in range(size())]
        items.clear()
        (items.extend if hasattr(items, "extend") else items.update)(fresh)

    return change


def append_one_by_one(items):
    """Unlike `refill`, this spends most of its time inside the list's own code."""
    fresh = [text() for _ in range(300)]
    items.clear()
    list(map(items.append, fresh))


def refill_dict(items):
    refill(lambda: (text(), [1]))(items)
    for name in ("real", "__name__", "__package__", "__module__"):
        items[name] = text()


def assign(**makers):
    def change(target):
        for name, make in makers.items():
            setattr(target, name, make())

    return change


def generator():
    for _ in range(200):
        yield [1]


def pair():
    return text(), [1]


def new_traceback():
    return plain.caught().__traceback__


def unicode_error(label, make_object):
    return plain.VALUES[label], assign(
        object=make_object, reason=text, encoding=text, start=size, end=size
    )


# How to make each object, and how to change it.
SHARED = {
    "dict": (lambda: {"real": [1]}, refill_dict),
    "OrderedDict": (plain.VALUES["OrderedDict"], refill_dict),
    "list of str": (lambda: ["real"], refill(text)),
    "list of appended str": (lambda: ["real"], append_one_by_one),
    "list of bytes": (lambda: [b"real"], refill(data)),
    "list of int": (lambda: [1], refill(size)),
    "list of numbers": (lambda: [1], refill(COUNTER.__next__)),
    "list of pairs": (lambda: [pair()], refill(pair)),
    "set": (lambda: {"real"}, refill(text)),
    "bytearray": (lambda: bytearray(b"12"), refill(lambda: 49)),
    "instance": (plain.VALUES["instance"], assign(real=text, __dict__=lambda: {"real": [1]})),
    "class": (
        lambda: type("Fresh", (UserWarning,), {"real": [1]}),
        assign(real=text, __name__=text, __qualname__=text, __module__=text),
    ),
    "function": (
        lambda: lambda first=1, *args, **kwargs: None,
        assign(__name__=text, __qualname__=text, __defaults__=lambda: (text(),), real=text),
    ),
    "cell": (plain.VALUES["cell"], assign(cell_contents=text)),
    "module": (
        plain.VALUES["module"],
        assign(real=text, __name__=text, __file__=text, __doc__=text),
    ),
    "exception": (
        plain.caught,
        assign(args=pair, __cause__=OSError, __context__=EOFError, __traceback__=new_traceback),
    ),
    "decode error": unicode_error("decode error", data),
    "encode error": unicode_error("encode error", text),
    "translate error": unicode_error("translate error", text),
    "traceback": (new_traceback, assign(tb_next=new_traceback)),
    "generator": (generator, next),
    "context": (contextvars.Context, lambda context: context.run(plain.VARIABLE.set, text())),
    "file": (
        plain.VALUES["file"],
        lambda file: (file.seek(0), file.truncate(), file.write(text())),
    ),
}

# The other arguments of a call. The first that makes it succeed is used, and a loop that
# multiplies in place must not grow, so the only integers come first and are 0 and 1.
PARTNERS = [
    "attribute name", "True", "zero", "variadic function", "empty tuple", "tuple", "bytes", "list",
    "keywords", "dict", "set", "None", "slice", "module code", "module name", "imported module",
    "warning class", "exception", "file", "instance", "context variable", "raiser", "huge int",
]  # fmt: skip


def change_state(_):
    """Replace what C functions look up by themselves, always with an equal."""
    sys.path_hooks[:] = map(functools.partial, PATH_HOOKS)
    for name in ("path", "path_hooks", "meta_path"):
        items = getattr(sys, name)
        setattr(sys, name, items[:])
        items.clear()
    sys.path_importer_cache = {"real": text()}
    sys.stdout, sys.stderr, sys.real, builtins.real = plain.Sink(), plain.Sink(), text(), text()
    sys.modules["real"] = types.ModuleType("real")
    warnings.filters = [("ignore", None, Warning, None, 0)]
    warnings.onceregistry = {}
    warnings._filters_mutated()
    for name in ("real", "replace"):
        codecs.register_error(name, lambda error: ("?", error.end))

    def search(name):
        return (
            codecs.CodecInfo(codecs.utf_8_encode, codecs.utf_8_decode) if name == "real" else None
        )

    if hasattr(codecs, "unregister"):
        codecs.register(search)
        codecs.lookup("real")
        codecs.unregister(search)


class Racer(threading.Thread):
    """Changes one thing over and over, until it is given another."""

    def __init__(self):
        super().__init__(daemon=True)
        self.job, self.rounds = None, 0
        faulthandler.enable(sys.__stderr__, all_threads=False)
        sys.setswitchinterval(1e-6)
        self.start()

    def follow(self, label, target):
        _, is_shared, name = label.partition("shared ")
        self.job, self.rounds = (SHARED[name][1] if is_shared else change_state, target), 0
        if HAS_GIL:
            sys.setprofile(self.give_way)

    def give_way(self, frame, event, _):
        """Let this thread have a round whenever C enters or leaves Python code.

        With a GIL, a short switch interval alone seldom puts a switch there on a busy machine.
        """
        # On 3.12 a generator that is resumed while a profiler sees it yield crashes plain Python.
        if event in ("call", "return") and frame.f_back is None and frame.f_code not in IGNORED:
            goal = self.rounds + 1
            while self.rounds < goal:
                time.sleep(1e-5)

    def progress(self):
        if HAS_GIL and not self.rounds:
            time.sleep(1e-5)
        return self.rounds

    def rest(self):
        sys.setprofile(None)
        self.job = None

    def run(self):
        while True:
            job = self.job
            for _ in range(2 if job else 0):
                with contextlib.suppress(Exception):
                    job[0](job[1])
            if self.job is job:
                self.rounds += 1
            # With no processor to spare, it is waking up that interrupts the caller inside C.
            time.sleep(1e-5)


IGNORED = {it.__code__ for it in (Racer.follow, Racer.progress, Racer.rest, generator)}
VALUES = {label: plain.VALUES[label] for label in PARTNERS}
VALUES.update({"shared " + label: make for label, (make, _) in SHARED.items()})
prepare = plain.prepare
