"""Generated operations on containers, done by `rust` to one and by plain Python to its twin."""

import collections
import random

KEYS = [0, 1, 1.0, 2, 300, "a", "b", "é", None, (1, 2), float("nan")]
UNHASHABLE = [[], {1}]
INDICES = [0, 0, 1, 2, 3, 7, 300, 2**31, 2**32 - 1]


def recording(base, *names):
    """A subclass whose overrides record their calls."""

    def override(name):
        def method(self, *args):
            vars(self).setdefault("calls", []).append((name, repr(args)))
            return getattr(base, name)(self, *args)

        return method

    return type("Recording", (base,), {name: override(name) for name in names})


class Backwards(list):
    def __iter__(self):
        return reversed(self[:])

    def append(self, item):
        self.insert(0, item)


class Folding(dict):
    """It takes a key for its text, and has a `get` with no default."""

    def __setitem__(self, key, value):
        super().__setitem__(str(key), value)

    def __contains__(self, key):
        return super().__contains__(str(key))

    def get(self, key):
        return super().get(str(key))

    def items(self):
        return ([key, value] for key, value in sorted(super().items(), key=repr))


class Sealed(set):
    def add(self, member):
        raise PermissionError(member)


def reordered(pairs):
    ordered = collections.OrderedDict(pairs)
    for key in list(ordered)[::2]:
        ordered.move_to_end(key)
    return ordered


def attributes(pairs):
    """A dictionary that shares its keys with others of the class."""
    instance = type("Instance", (), {})()
    for key, value in pairs:
        setattr(instance, str(key), value)
    return vars(instance)


ITEMS = "__len__", "__iter__", "__getitem__"
MAKERS = {
    "dict": [
        dict,
        attributes,
        reordered,
        Folding,
        lambda pairs: collections.defaultdict(list, pairs),
        lambda pairs: collections.Counter(dict(pairs)),
        recording(dict, *ITEMS, "__setitem__", "__contains__", "get", "items"),
    ],
    "list": [list, Backwards, recording(list, *ITEMS, "__setitem__", "append")],
    "tuple": [tuple, recording(tuple, *ITEMS)],
    "set": [set, Sealed, recording(set, "__len__", "__iter__", "add")],
}


def dict_get(it, key):
    value = it.get(key)
    return (value,) if value is not None or key in it else None


def sequence_get(it, index):
    try:
        return (it[index],)
    except IndexError:
        return None


def assign(it, key, value):
    it[key] = value


def walk(it, visit):
    for item in it:
        visit(item)


def walk_items(it, visit):
    for key, value in it.items():
        visit((key, value))


PYTHON = {
    "dict_get": dict_get,
    "dict_set": assign,
    "dict_items": walk_items,
    "list_get": sequence_get,
    "list_set": assign,
    "list_append": lambda it, item: it.append(item),
    "tuple_get": sequence_get,
    "set_add": lambda it, member: it.add(member),
    "len": len,
    "walk": walk,
}


def change(it, how, key):
    if how == "clear":
        it.clear()
    if how in ("shrink", "swap") and len(it):
        it.pop(next(iter(it))) if isinstance(it, dict) else it.pop()
    if how in ("grow", "swap"):
        if isinstance(it, dict):
            it[key] = how
        else:
            (it.append if isinstance(it, list) else it.add)(key)


def outcome(function, it, name, arguments):
    seen = []

    def visit(item):
        seen.append(item)
        if len(seen) <= len(arguments) and not isinstance(it, tuple):
            change(it, *arguments[len(seen) - 1])

    try:
        result = function(it, *([visit] if name in ("walk", "dict_items") else arguments))
    except Exception as error:
        result = type(error), str(error)
    return repr((result, seen, it, getattr(it, "calls", None)))


def operation(rng, kind):
    name = rng.choice([it for it in PYTHON if it.startswith(kind) or "_" not in it])
    if name in ("walk", "dict_items"):
        changes = ["none"] * 4 + ["grow", "shrink", "swap", "swap", "clear"]
        return name, [(rng.choice(changes), rng.choice(KEYS)) for _ in range(rng.randrange(6))]
    is_index = name in ("list_get", "list_set", "tuple_get")
    first = rng.choice(INDICES if is_index else KEYS + UNHASHABLE)
    count = 0 if name == "len" else 2 if name.endswith("_set") else 1
    return name, [first, rng.choice(KEYS)][:count]


def compare(rust, seeds):
    """Give all the outcomes, so that the test can see which kinds were reached."""
    outcomes = []
    for seed in range(seeds):
        rng = random.Random(seed)
        for kind, makers in MAKERS.items():
            for make in makers:
                items = rng.sample(KEYS, rng.randrange(7))
                if kind == "dict":
                    items = [(key, rng.choice(KEYS)) for key in items]
                ours, twin = make(items), make(items)
                for _ in range(8):
                    name, arguments = operation(rng, kind)
                    found = outcome(rust[name], ours, name, arguments)
                    expected = outcome(PYTHON[name], twin, name, arguments)
                    assert found == expected, (seed, name, arguments, found, expected)
                    outcomes.append(found)
    return "\n".join(outcomes)
