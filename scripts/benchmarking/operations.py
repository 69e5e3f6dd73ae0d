"""The operations, by section. The programs in benches/compare know them by these names."""

from __future__ import annotations

from typing import NamedTuple

from .programs import EMBEDDING, EXTENSION, NANOBIND, PYO3


class Operation(NamedTuple):
    """A row of a table."""

    name: str
    title: str
    # An operation of weight 10 runs a tenth as often.
    weight: int = 1
    # It has a target of its own: no more instructions than PyO3.
    is_slot: bool = False
    # It does too little for a ratio to be held to a limit. It still counts in the median.
    is_trivial: bool = False
    is_in_c: bool = False


class Section(NamedTuple):
    """A table. Each row is held against the better of `peers`."""

    title: str
    program: str
    peers: tuple[str, ...]
    operations: list[Operation]


def _both_ways(name: str, title: str, weight: int = 40) -> list[Operation]:
    ways = ("from", "to")
    return [Operation(f"{way}-{name}", f"{title}, {way} Python", weight) for way in ways]


CALLS = Section(
    "Python calls Rust",
    EXTENSION,
    (PYO3, NANOBIND),
    [
        Operation("nothing", "A function of no arguments"),
        Operation("function", "A function of two integers"),
        Operation("closure", "A closure of two integers"),
        Operation("text-argument", "A function of a `&str` and a float"),
        Operation("defaults", "Two defaults"),
        Operation("one-keyword", "One keyword and a default"),
        Operation("two-keywords", "Two keywords"),
        Operation("args", "`*args`"),
        Operation("kwargs", "`**kwargs`"),
        Operation("unused-kwargs", "`**kwargs`, with none given"),
        Operation("calling-back", "A function that calls its argument"),
        Operation("constant-keys", "A function that builds a dict of three keys"),
        Operation("construction", "Construction and release"),
        Operation("static-method", "A static method"),
        Operation("shared-method", "A method of `&self` and an instance"),
        Operation("exclusive-method", "A method of `&mut self`"),
        Operation("getter", "Reading a property"),
        Operation("setter", "Setting a property"),
        Operation("len", "`len(a)`", is_slot=True),
        Operation("getitem", "`a[i]`", is_slot=True),
        Operation("setitem", "`a[i] = x`"),
        Operation("contains", "`x in a`", is_slot=True),
        Operation("bool", "`not a`", is_slot=True),
        Operation("iteration", "Iterating over 100 items", 40, is_slot=True),
        Operation("eq", "`a == b`", is_slot=True),
        Operation("eq-wrong-type", "`a == 7`, an operand of the wrong type"),
        Operation("lt", "`a < b`"),
        Operation("hash", "`hash(a)`", is_slot=True),
        Operation("add", "`a + b`", is_slot=True),
        Operation("call-instance", "`a(x)`"),
        Operation("repr", "`repr(a)`"),
        Operation("key-error", "Raising `KeyError(key)`, which Python catches", 10),
        Operation("index-error", "`a[i]` raising `IndexError`", 10),
        Operation("wrong-argument", "An argument of the wrong type", 10),
    ],
)

CONVERSIONS = Section(
    "Arguments and results",
    EXTENSION,
    (PYO3,),
    [
        *_both_ways("ascii", "`String` of 220 ASCII characters", 1),
        *_both_ways("unicode", "`String` of 200 characters, not ASCII", 4),
        *_both_ways("floats", "`Vec` of 100 floats"),
        *_both_ways("texts", "`Vec` of 100 ASCII strings"),
        *_both_ways("unicode-texts", "`Vec` of 100 other strings"),
        *_both_ways("tuple", "`(i64, f64, String)`", 1),
        *_both_ways("pairs", "`Vec` of 100 pairs of integers"),
        *_both_ways("table", "`Vec` of 20 `Vec`s of 5 integers"),
        *_both_ways("text-dict", "`HashMap` of 100 strings to floats"),
        *_both_ways("int-dict", "`HashMap` of 100 integers to integers"),
        *_both_ways("int-set", "`HashSet` of 100 integers"),
        *_both_ways("text-set", "`HashSet` of 100 strings"),
        *_both_ways("struct", "A derived struct of three fields", 2),
        Operation("from-enum", "A derived enum's second variant, from Python", 10),
    ],
)

EMBEDDED = Section(
    "Rust calls Python",
    EMBEDDING,
    (PYO3,),
    [
        Operation("int", "`PyLong_FromLong` and release", is_in_c=True),
        Operation("clone", "Clone and drop an object", is_trivial=True, is_in_c=True),
        Operation("attribute", "Reading an attribute", is_in_c=True),
        Operation("set-attribute", "Setting an attribute"),
        Operation("call-nothing", "A call with no arguments"),
        Operation("call", "A call with two integers", is_in_c=True),
        Operation("method", "A method call", is_in_c=True),
        Operation("keyword", "A call with a keyword", is_in_c=True),
        Operation("get-item", '`o["key"]`'),
        Operation("set-item", '`o["key"] = x`'),
        Operation("new-keys", "Filling a dict with 100 keys that do not repeat", 40),
        Operation("length", "`len(o)`"),
        Operation("compare", "`a < b`"),
        Operation("operator", "`a + b`"),
        Operation("is-instance", "`isinstance`"),
        Operation("iterator", "Summing an iterator of 100", 40),
        Operation("dict-items", "Summing a `Dict` of 100", 40),
        Operation("append", "Appending 100 integers to a `List`", 40),
        Operation("to-list", "`Vec<i64>` of 1,000 to a list", 100, is_in_c=True),
        Operation("from-list", "A list of 1,000 to `Vec<i64>`", 100, is_in_c=True),
        Operation("to-str", "`&str` to Python", is_in_c=True),
        Operation("from-str", "Python to `String`", is_in_c=True),
        Operation("raise", "A function raises, and Rust catches", 2, is_in_c=True),
        Operation("missing-key", "Catching a dict's `KeyError`", 2),
        Operation("nested-attach", "Nested attach", is_trivial=True, is_in_c=True),
        Operation("attach", "Repeated attach on a Rust thread", 4, is_trivial=True),
        Operation("row", "Attach and call, per row", 4),
    ],
)

JOBS = Section(
    "Whole jobs",
    EXTENSION,
    (PYO3,),
    [
        Operation("json", "JSON text to Python objects", 500),
        Operation("serde", "200 records through serde and back, against pythonize", 500),
    ],
)

SECTIONS = [CALLS, CONVERSIONS, EMBEDDED, JOBS]
