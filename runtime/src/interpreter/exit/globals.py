"""The modules' globals at exit."""

from __future__ import annotations

import _weakref
import gc
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Container

    Namespace = dict[Any, Any]

Module = type(sys)
# The finalisers of `threading` need a lock that a stopped thread may keep for good.
LEFT_ALONE = {*sys.builtin_module_names, "threading"}
STANDARD_LIBRARY = os.path.dirname(getattr(os, "__file__", ""))


def namespaces() -> list[tuple[str, Namespace]]:
    """Give each module's top package and globals, newest first. C code may rely on its own."""
    found = {}
    for name, module in list(sys.modules.items()):
        if issubclass(type(module), Module) and name not in LEFT_ALONE:
            # Not `vars`, which would load a lazy module.
            namespace = Module.__getattribute__(module, "__dict__")
            if not str(namespace.get("__file__")).endswith((".so", ".pyd")):
                found[id(namespace)] = str(namespace.get("__name__")).partition(".")[0], namespace
    return list(found.values())[::-1]


def is_special(name: object) -> bool:
    """Whether it is a name such as `__builtins__`, which Python itself reads."""
    return not isinstance(name, str) or (name[:2] == "__" == name[-2:])


class TakenGlobals:
    """The values of all globals, in a cycle. The modules have `None` in their place."""

    def __init__(self) -> None:
        self.cycle = self
        # Not a copy of the dictionary: on 3.13t the collector may not see into one.
        self.copies = [(namespace, list(namespace.items())) for _, namespace in namespaces()]
        blanks = [{key: None for key, _ in copy if not is_special(key)} for _, copy in self.copies]
        for (namespace, _), blank in zip(self.copies, blanks):
            namespace.update(blank)

    def put_back(self) -> None:
        """Give the modules their values again."""
        for namespace, copy in self.copies:
            namespace.update(copy)
        self.copies.clear()


def take(on_collection: Callable[[], None]) -> tuple[TakenGlobals, object]:
    """Take all globals. While the second result lives, collecting the first calls back."""
    # A collection must be ours, and nothing may run during it that needs the globals.
    gc.disable()
    gc.callbacks.clear()
    sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
    taken = TakenGlobals()
    return taken, _weakref.ref(taken, lambda _: on_collection())


def is_standard(package: str, namespace: Namespace) -> bool:
    """Whether a module belongs to the standard library."""
    if getattr(namespace.get("__spec__"), "origin", None) == "frozen":
        return True
    start = os.path.join(STANDARD_LIBRARY, package)
    return str(namespace.get("__file__")).startswith((start + ".", start + os.sep))


def clear(spared: Container[str]) -> None:
    """Free what has a destructor and no finaliser, such as a database's connection.

    The standard library stays whole, and so do the `spared` packages.
    """
    for package, namespace in namespaces():
        if package not in spared and not is_standard(package, namespace):
            for name in list(namespace)[::-1]:
                if not is_special(name):
                    namespace[name] = None
    gc.collect()
