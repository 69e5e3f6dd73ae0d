"""Compare the example `rust_json` with `json`, on seeded values and on damaged documents."""

import collections
import enum
import json
import math
import random
import struct
import threading

import rust_json

rng = random.Random(31)
Number = enum.IntEnum("Number", {"A": 7})
Pair = collections.namedtuple("Pair", "a b")
LETTERS = 'ab "\\/\b\f\n\r\t\0\x1f\x7fé€😀\ud800\udc00\uffff'
PIECES = [*'[]{},:"\\ \n-+.eE01u\t\0é😀\ud800\ufeff', "\\u", "\\ud83d", "\\ude00", "null", "NaN"]


class Text(str):
    def encode(self, *args):
        raise AssertionError


class Real(float):
    def __repr__(self):
        return "wrong"


class Backwards(list):
    def __iter__(self):
        return reversed(self)


def text():
    return "".join(rng.choices(LETTERS, k=rng.randrange(5)))


def scalar():
    whole = rng.getrandbits(rng.choice([3, 63, 64, 200])) * rng.choice([1, -1])
    (real,) = struct.unpack("d", struct.pack("Q", rng.getrandbits(64)))
    odd = [None, True, False, math.nan, math.inf, -math.inf, -0.0, Number.A, Real(0.5)]
    if rng.random() < 0.02:
        return rng.choice([b"bytes", 1j, frozenset(), (1,)])
    return rng.choice([whole, real, rng.uniform(-9, 9), text(), Text(text()), rng.choice(odd)])


def value(depth):
    if depth == 0 or rng.random() < 0.2:
        return scalar()
    items = [value(depth - 1) for _ in range(rng.randrange(4))]
    mapping = {rng.choice([text, text, scalar])(): item for item in items}
    moved = collections.OrderedDict(mapping)
    if moved:
        moved.move_to_end(next(iter(moved)))
    if rng.random() < 0.02:
        items.append([items])
        mapping["self"] = mapping
    return rng.choice([items, tuple(items), Backwards(items), Pair(items, items), mapping, moved])


def outcome(function, argument):
    """What the call gives or raises. `repr` tells 1 from 1.0, and 0.0 from -0.0."""
    try:
        return "value", repr(function(argument))
    except json.JSONDecodeError as error:
        assert error.doc is argument
        return error.msg, error.pos
    except (TypeError, ValueError) as error:
        return type(error).__name__, str(error)


seen = set()


def compare_loads(document):
    theirs, ours = outcome(json.loads, document), outcome(rust_json.loads, document)
    # Versions of `json` differ on a trailing comma, and on a `\u` escape that ends the document.
    if theirs[0].startswith("Illegal trailing comma"):
        assert ours[0].startswith("Expecting") and ours[1] > theirs[1], (document, ours)
    elif theirs == ("Invalid \\uXXXX escape", len(document) - 5):
        assert ours == theirs or ours[0].startswith("Unterminated"), (document, ours)
    else:
        assert ours == theirs, (document, ours, theirs)
    seen.add(ours[0])


def compare_dumps(sample):
    theirs, ours = outcome(json.dumps, sample), outcome(rust_json.dumps, sample)
    assert ours == theirs, (sample, ours, theirs)
    seen.add(ours[0])
    return ours[0] == "value"


for _ in range(600):
    sample = value(3)
    if compare_dumps(sample):
        document = json.dumps(sample, ensure_ascii=rng.random() < 0.5, indent=rng.choice([None, 1]))
        compare_loads(document)
        for _ in range(6):
            start = rng.randrange(len(document) + 1)
            end = rng.choice([start, start + 1, len(document)])
            compare_loads(document[:start] + rng.choice(["", *PIECES]) + document[end:])
for document in ["", "-", "-0", "-01", "1.", "1e", "1E+2", "1e999", "\ufeff1", '"\\/"', "9" * 5000]:
    compare_loads(document)
compare_loads('{"a": 1, "b": 2, "a": 3}')
compare_dumps(10**5000)
# Values, two classes of errors in writing, and each of the ten faults of a document.
assert len(seen) == 13, seen


def nest():
    for document in ["[" * 200 + "]" * 200, '{"a": ' * 200 + "1" + "}" * 200]:
        assert rust_json.dumps(rust_json.loads(document)) == document
    deep = []
    for _ in range(2000):
        deep = [deep]
    for function, argument in [
        (rust_json.loads, "[" * 10**6),
        (rust_json.loads, '{"a":' * 10**6),
        (rust_json.dumps, deep),
    ]:
        try:
            function(argument)
        except RecursionError:
            print("too deep")
    while deep:
        deep = deep.pop()


threading.stack_size(512 << 10)
thread = threading.Thread(target=nest)
thread.start()
thread.join()
