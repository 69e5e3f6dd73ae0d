"""Make seeded calls of each Rust callable and of its twin in Python, and compare the outcomes."""

import inspect
import random
import re


def fixed(a, b, c=3, *, d, e=5):
    return [a, b, c, d, e]


def open_ended(a, b=2, *rest, d, **more):
    return [a, b, d], list(rest), sorted(more.items())


FAULTS = {
    "twice": r"got multiple values for argument '(\w+)'",
    "unknown": r"got an unexpected keyword argument '(\w+)'",
    "too many": r"takes .* positional argument()",
    "missing": r"missing .*?required .*?argument[^']*'(\w+)'",
}


def outcome(function, args, kwargs):
    """The result, or else the kind of fault and the first parameter that it names."""
    try:
        return "result", function(*args, **kwargs)
    except TypeError as error:
        for kind, pattern in FAULTS.items():
            found = re.search(pattern, str(error))
            if found:
                return kind, found[1]
        raise


def compare(function, twin):
    assert inspect.signature(function) == inspect.signature(twin), function
    rng, seen = random.Random(1), set()
    for _ in range(2000):
        args = rng.sample(range(100), rng.randrange(6))
        names = rng.sample(["a", "b", "c", "d", "e", "rest", "more"], rng.randrange(5))
        kwargs = {name: rng.randrange(100) for name in names}
        kind, detail = expected = outcome(twin, args, kwargs)
        assert outcome(function, args, kwargs) == expected, (function, args, kwargs, expected)
        seen.add(kind)
        if kind != "result":
            # A call that does not fit is refused before any argument is converted.
            assert outcome(function, ["text"] * len(args), kwargs) == (kind, detail)
    assert seen >= ({"result", *FAULTS} if twin is fixed else {"result", "twice", "missing"})
