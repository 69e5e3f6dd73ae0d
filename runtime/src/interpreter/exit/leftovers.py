"""The globals and files that are left when Python has let go of its modules, and collected."""

from __future__ import annotations

import _thread
import _weakref
import gc
import os
import stat
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

Module = type(sys)
# Nothing can be imported later, and `files.py` and `globals.py` need these.
KEPT = [__import__(name) for name in ("__future__", "_io")]
# In the order of `sys.modules`: a name, its module, and the `id` and `__name__` of its globals.
noted: list[tuple[str, Callable[[], Any], int, object]] = []
# The other threads that `threading` started, and the `ident` of any more that run Python code.
threads: list[Any] = []
unknown_threads: set[int] = set()


class CallsWhenFreed:
    """Stands where Python lets go of it at the right moment."""

    def __init__(self, function: Callable[[], None]) -> None:
        self.function = function

    def __del__(self) -> None:
        self.function()


class FreedModule(Module):  # type: ignore[valid-type,misc]
    """Takes the place of a module whose globals have outlived it."""

    __slots__ = ("__namespace",)

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.__namespace = namespace

    @property
    def __dict__(self) -> dict[str, Any]:  # type: ignore[override]
        return self.__namespace

    def __getattr__(self, name: str) -> Any:
        if name not in self.__namespace:
            raise AttributeError(name)
        return self.__namespace[name]


def call_before_modules_are_cleared(function: Callable[[], None]) -> None:
    """Python clears those that survive its collection, newest first, or on 3.7 oldest first."""
    others = sys.modules.copy()
    for name, module in others.items():
        if issubclass(type(module), Module):
            namespace = Module.__getattribute__(module, "__dict__")
            noted.append((name, _weakref.ref(module), id(namespace), namespace.get("__name__")))
    # Each copy of the crate has its own.
    holder = sys.modules[f"_python_capi_{id(noted)}"] = Module("python_capi")
    vars(holder)["last_step"] = CallsWhenFreed(function)
    KEPT.append(holder)
    if sys.version_info < (3, 8):
        # One call, so that no other thread finds a module missing.
        sys.modules.update(zip(others, map(sys.modules.pop, others, others.values())))


def note_threads() -> None:
    """Fill `threads` and `unknown_threads`."""
    threading, own = sys.modules.get("threading"), _thread.get_ident()
    if threading:
        others = (it for it in threading.enumerate() if it.ident != own)
        threads.extend(it for it in others if not isinstance(it, threading._DummyThread))
    unknown_threads.update(sys._current_frames().keys() - {own, *(it.ident for it in threads)})


def held_by_threads() -> set[int]:
    """Give the `id` of what daemon threads keep alive. Python leaves that alone too."""
    seen, objects = {id(sys.modules)}, threads
    # In early 3.12 this module's referents include freed objects, which would be freed again.
    faulty = sys.modules.get("_asyncio") or Module("")
    while objects:
        new = {id(it): it for it in objects if id(it) not in seen}
        seen.update(new)
        objects = [vars(it) if it is faulty else it for it in gc.get_referents(*new.values())]
    return seen


def is_on_disk(file: Any) -> bool:
    """Whether flushing it is sure to end, unlike a pipe's. A shelf has no descriptor."""
    try:
        return not hasattr(file, "fileno") or stat.S_ISREG(os.fstat(file.fileno()).st_mode)
    except Exception:
        return False


def flush_beside_threads(files: Any) -> None:
    """Flush a `Files` while the threads that may have locked one can still unlock it."""
    # A thread that is stopped in an automatic collection makes Python skip its last one. And
    # before 3.12, one inside `_current_frames` can deadlock.
    gc.set_threshold(0)
    note_threads()
    files.may_be_locked = False
    files.find()
    held = held_by_threads() if files.open else ()
    files.open = [file for file in files.open if id(file) not in held and is_on_disk(file)]
    files.flush()


def can_collect() -> bool:
    """It cannot if a thread was stopped in the middle of a collection."""
    before = gc.get_stats()
    gc.collect()
    return gc.get_stats() != before


def restore_modules() -> None:
    """Fill `sys.modules` again, with what has survived."""
    gc.unfreeze()
    wanted = {key for _, _, key, _ in noted}
    alive = {id(it): it for it in gc.get_objects() if id(it) in wanted and type(it) is dict}
    for name, reference, key, own_name in noted:
        if reference() is not None:
            sys.modules[name] = reference()
        elif key in alive and alive[key].get("__name__") is own_name:
            sys.modules[name] = FreedModule(alive[key])


def spare_what_threads_hold() -> Callable[[], None]:
    """Take those modules out of `sys.modules`, or all if a thread is unknown.

    The result closes the shelves that no thread holds. A shelf has no lock, and some are written
    only as they are closed.
    """
    held, shelf = held_by_threads(), getattr(sys.modules.get("shelve"), "Shelf", None)
    for name, _, key, _ in noted:
        if (key in held or unknown_threads) and name not in sys.builtin_module_names:
            sys.modules.pop(name, None)

    def close_shelves() -> None:
        if isinstance(shelf, type):
            for it in gc.get_objects():
                if type.__subclasscheck__(shelf, type(it)) and id(it) not in held:
                    it.close()

    return close_shelves
