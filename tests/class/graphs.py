"""Generated graphs of objects, built once with the Rust `Writer` and once with its twin."""

import gc
import random
import sys

# The name of each node, by its `id`. A dropped value cannot tell it.
names = {}


class Twin:
    """`Writer`, in Python."""

    __slots__ = ("__weakref__", "is_dropped", "links", "name", "sink")

    def __new__(cls, name, sink):
        self = super().__new__(cls)
        self.name, self.sink, self.links, self.is_dropped = name, sink, [], False
        return self

    def link(self, other):
        self.links.append(other)

    def use(self):
        if self.is_dropped:
            raise RuntimeError("was dropped")

    def __del__(self):
        self.is_dropped = True
        self.sink(self.name, len(self.links))
        self.sink = None
        while self.links:
            del self.links[0]


def is_usable(writer):
    try:
        writer.use()
    except RuntimeError as error:
        assert "was dropped" in str(error), error
        return False
    return True


def kinds(base, events, rescued):
    """The classes of a graph's nodes."""

    def finish(writer):
        # A Rust value is dropped after a subclass's `__del__`, with no call.
        if base is Twin:
            Twin.__del__(writer)

    class Plain(base):
        pass

    class WithDel(base):
        def __del__(self):
            events.append(("del", is_usable(self)))
            finish(self)

    class Inherits(WithDel):
        pass

    class RescuesItself(base):
        def __del__(self):
            rescued.append(self)
            finish(self)

    class User:
        def __init__(self, name, sink):
            self.links = []

        def link(self, other):
            self.links.append(other)

        def __del__(self):
            for other in self.links:
                if isinstance(other, base):
                    events.append(("use", names[id(other)], is_usable(other)))

    class Rescuer(User):
        def __del__(self):
            rescued.extend(self.links)

    return [base, base, base, Plain, WithDel, Inherits, RescuesItself, User, User, Rescuer]


def history(base, seed):
    """What happens as the graph of `seed` is let go, collected, and let go by its rescuers."""
    events, rescued, choose = [], [], random.Random(seed)
    classes = kinds(base, events, rescued)
    nodes = [
        # Only its node holds each sink, so the sink is garbage too.
        choose.choice(classes)(name, lambda *whole: events.append(("drop", *whole)))
        for name in range(choose.randint(1, 9))
    ]
    names.update((id(node), name) for name, node in enumerate(nodes))
    for _ in range(choose.randint(0, 2 * len(nodes))):
        choose.choice(nodes).link(choose.choice(nodes))
    writers = sum(isinstance(node, base) for node in nodes)
    choose.shuffle(nodes)
    nodes.clear()
    for _ in range(2):
        events.append(("collect",))
        gc.collect()
    events += [("use", names[id(it)], is_usable(it)) for it in rescued if isinstance(it, base)]
    while rescued:
        rescued.clear()
        gc.collect()

    dropped = []
    for kind, *details in events:
        if kind == "drop":
            dropped.append(details[0])
        elif kind == "use":
            assert details[1] == (details[0] not in dropped), (seed, events)
    assert len(dropped) == len(set(dropped)) == writers, (seed, events)
    return events


def compare(writer, seeds):
    gc.disable()
    gc.freeze()
    for seed in seeds:
        got, expected = history(writer, seed), history(Twin, seed)
        if not getattr(sys, "_is_gil_enabled", lambda: True)():
            # The collector goes by address, so the order of one collection's events differs.
            got, expected = (sorted(e for e in it if e[0] != "use") for it in (got, expected))
        assert got == expected, (seed, got, expected)
