"""What Python does with the extension. scripts/benchmarking/operations.py has the titles."""

from __future__ import annotations

import json
from itertools import cycle
from typing import Iterator, NamedTuple


class Case(NamedTuple):
    """Three pieces of Python, which see the names of this module and those of the extension."""

    statement: str
    check: str
    setup: str = ""


def gives(expression: str, expected: str, setup: str = "") -> Case:
    return Case(f"result = {expression}", f"repr(result) == repr({expected})", setup)


def raises(expression: str, kind: str, text: str, setup: str = "") -> Case:
    statement = f"try: {expression}\nexcept {kind} as error: result = error"
    return Case(statement, f"result is not None and {text!r} in str(result)", setup)


def both_ways(name: str, holder: str, value: str) -> dict[str, Case]:
    setup = f"holder, value = {holder}(), {value}"
    return {
        f"from-{name}": Case("holder.set(value)", "holder.get() == value", setup),
        f"to-{name}": Case(
            "result = holder.get()", "result == value", f"{setup}; holder.set(value)"
        ),
    }


def words(stem: str, count: int = 100) -> list[str]:
    """Different texts, of 1 to 3 stems and a number."""
    return [f"{stem * (1 + number % 3)}{number}" for number in range(count)]


def orders(count: int) -> list[dict[str, object]]:
    cities = ["Leeds", "Zürich", "São Paulo", "Osaka", "Kraków", "Perth", "Austin"]
    return [
        {
            "id": 100_000 + number,
            "customer": {"name": f"Customer {number * 7919}", "city": cities[number % 7]},
            "status": "Shipped" if number % 3 else "Open",
            "lines": [
                {"article": f"A-{number * line % 977}", "quantity": line, "price": number / 8}
                for line in range(1, 2 + number % 4)
            ],
            "note": None if number % 5 else 'Leave it at the "back" door.\nRing twice.',
            "paid": number % 2 == 0,
        }
        for number in range(count)
    ]


def documents() -> Iterator[str]:
    """Records whose keys repeat, rows of numbers, and an index with other keys in each document."""
    document = {
        "orders": orders(200),
        "route": [[number / 16, -number / 32] for number in range(200)],
        "index": {word: number for number, word in enumerate(words("ref", 400))},
    }
    text = json.dumps(document, ensure_ascii=False)
    return cycle([text.replace('"ref', f'"{number}ref') for number in range(50)])


POINTS = "a, b = Point(1000, 2000), Point(1000, 3000)"
STACK = "stack = Stack([1000, 2000, 3000])"
READING = "{'sensor': 'boiler', 'time': 1000, 'value': 0.5}"

CASES = {
    "empty-loop": gives("None", "None"),
    "nothing": gives("nothing()", "None"),
    "function": gives("add(1000, 2000)", "3000"),
    "closure": gives("closure(1000, 2000)", "3000"),
    "text-argument": gives("measure('eleven long', 0.5)", "5.5"),
    "defaults": gives("scale(1000)", "1000"),
    "one-keyword": gives("scale(1000, plus=2000)", "3000"),
    "two-keywords": gives("scale(1000, by=2, plus=1000)", "3000"),
    "args": gives("count_args(1, 2, 3)", "3"),
    "kwargs": gives("count_kwargs(a=1, b=2)", "2"),
    "unused-kwargs": gives("with_options(1000)", "1000"),
    "calling-back": gives("apply(double, 1000)", "2000", "double = lambda x: 2 * x"),
    "construction": gives("Point(1000, 2000)", "Point(1000, 2000)"),
    "static-method": gives("Point.area(30, 100)", "3000"),
    "shared-method": gives("a.dot(b)", "7_000_000", POINTS),
    "exclusive-method": gives("stack.raise_limit(3000)", "3000", STACK),
    "getter": gives("a.x", "1000", POINTS),
    "setter": Case("stack.limit = 3000", "stack.limit == 3000", STACK),
    "len": gives("len(stack)", "3", STACK),
    "getitem": gives("stack[1]", "2000", STACK),
    "setitem": Case("stack[1] = 5000", "stack[1] == 5000", STACK),
    "contains": gives("2000 in stack", "True", STACK),
    "bool": gives("not stack", "True", "stack = Stack([])"),
    "iteration": Case(
        "for result in stack: pass", "result == 1099", "stack = Stack(list(range(1000, 1100)))"
    ),
    "eq": gives("a == b", "True", "a, b = Point(1000, 2000), Point(1000, 2000)"),
    "eq-wrong-type": gives("a == 7", "False", POINTS),
    "lt": gives("a < b", "True", POINTS),
    "hash": gives("hash(a)", "33_000", POINTS),
    "add": gives("a + b", "Point(2000, 5000)", POINTS),
    "call-instance": gives("a(2)", "4000", POINTS),
    "repr": gives("repr(a)", "'Point(1000, 2000)'", POINTS),
    "key-error": raises("look_up('absent')", "KeyError", "absent"),
    "index-error": raises("stack[7]", "IndexError", "", STACK),
    "wrong-argument": raises("add(1000, 'two')", "TypeError", "str"),
    "constant-keys": gives("record(1000)", "{'id': 1000, 'score': 0.5, 'active': True}"),
    **both_ways("ascii", "Text", "'A line of plain text. ' * 10"),
    **both_ways("unicode", "Text", "'Grüße aus Köln, 東京. ' * 10"),
    **both_ways("floats", "Floats", "[number / 4 for number in range(100)]"),
    **both_ways("texts", "Texts", "words('word')"),
    **both_ways("unicode-texts", "Texts", "words('größe')"),
    **both_ways("tuple", "Triple", "(1000, 0.5, 'three')"),
    **both_ways("pairs", "Pairs", "[(number, 1000 * number) for number in range(100)]"),
    **both_ways("table", "Table", "[list(range(100 * row, 100 * row + 5)) for row in range(20)]"),
    **both_ways("text-dict", "FloatsByText", "dict.fromkeys(words('key'), 0.5)"),
    **both_ways("int-dict", "IntsByInt", "{37 * number: number for number in range(100)}"),
    **both_ways("int-set", "IntSet", "{37 * number for number in range(100)}"),
    **both_ways("text-set", "TextSet", "set(words('tag'))"),
    "from-struct": gives("sum_reading(reading)", "1006.5", f"reading = {READING}"),
    "to-struct": gives("make_reading(1000)", READING),
    "from-enum": gives("size_of_input('three')", "5"),
    "json": Case(
        "text = next(texts); result = text, loads(text)",
        "repr(result[1]) == repr(json.loads(result[0]))",
        "texts = documents()",
    ),
    "serde": gives("copy_orders(value)", "value", "value = orders(200)"),
}
