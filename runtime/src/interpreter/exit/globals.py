"""The modules' globals at exit."""

from __future__ import annotations

import _weakref
import gc
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Sequence

    Namespace = dict[Any, Any]

Module = type(sys)
Function, Method = type(lambda: None), type(os.environ.get)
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


def packages_of(value: Any) -> set[str]:
    """Name the top packages that define a module, a function, a class or an object's class."""
    kind = type(value)
    if issubclass(kind, Module):
        names = [Module.__getattribute__(value, "__dict__").get("__name__")]
    elif kind is Function or kind is Method:
        names = [getattr(value, "__module__", None)]
    else:
        classes = (value if issubclass(kind, type) else kind).__mro__
        names = [getattr(cls, "__module__", None) for cls in classes]
    return {str(name).partition(".")[0] for name in names}


def clear(code: Sequence[object]) -> bool:
    """Free what has a destructor and no finaliser, such as a database's connection.

    The standard library stays whole. So do the packages of `code` and those that they import, and
    the result says whether there are any.
    """
    left = everything = [it for it in namespaces() if not is_standard(*it)]
    while code:
        spared = {package for value in code for package in packages_of(value)}
        code = [value for it in left if it[0] in spared for value in list(it[1].values())]
        left = [it for it in left if it[0] not in spared]
    for _, namespace in left:
        for name in list(namespace)[::-1]:
            if not is_special(name):
                namespace[name] = None
    gc.collect()
    return len(left) < len(everything)
