"""The files that are open at exit, whoever holds them."""

from __future__ import annotations

import _io
import _thread
import gc
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The classes whose instances lose something unless they are closed.
KINDS = (
    ("_io", "_IOBase"),
    ("shelve", "Shelf"),
    ("tempfile", "_TemporaryFileWrapper"),
    ("zipfile", "ZipFile"),
)
BUFFERS = (_io.BufferedWriter, _io.BufferedRandom)
# A flush is all that these need. Closing one could close the host's standard output.
PLAIN = (*BUFFERS, _io.BufferedRWPair, _io.TextIOWrapper)
# How long another thread may keep a buffer locked, in seconds.
LOCK_LIMIT = 2


def is_open_for_writing(file: Any) -> bool:
    """Ask a file. One that cannot answer is half made, or detached."""
    try:
        return not getattr(file, "closed", False) and getattr(file, "writable", lambda: True)()
    except Exception:
        return False


def layers(file: Any, files: dict[int, Any]) -> dict[int, Any]:
    """Give `file` and those of `files` that it is built on."""
    seen, parts = {}, [file]
    while parts:
        part = parts.pop()
        if id(part) not in seen and (id(part) in files or type(part) is dict):
            seen[id(part)] = part
            parts += gc.get_referents(part)
    return {key: part for key, part in seen.items() if key in files}


def all_files() -> dict[int, Any]:
    """Give the files by their `id`, open or not. No code of theirs runs."""
    named = [getattr(sys.modules.get(module), name, None) for module, name in KINDS]
    kinds = [kind for kind in named if isinstance(kind, type)]
    gc.unfreeze()
    objects = gc.get_objects()
    classes = dict(zip(map(id, map(type, objects)), map(type, objects)))
    # Not `isinstance`, which runs the code of proxies and of abstract classes.
    wanted = {
        key
        for key, cls in classes.items()
        if any(type.__subclasscheck__(kind, cls) for kind in kinds)
    }
    files = {id(it): it for it in objects if id(type(it)) in wanted}
    # Exit flushes the standard streams by itself.
    for stream in (sys.__stdin__, sys.__stdout__, sys.__stderr__):
        for key in layers(stream, files):
            del files[key]
    return files


def is_locked(buffer: Any) -> bool:
    """Whether a thread keeps its lock: one that writes to a full pipe, or that a fork left."""

    def take_the_lock() -> None:
        try:
            buffer.write(b"")
        except (OSError, ValueError):
            pass  # Flushing reports it.
        finally:
            waiting.release()

    waiting = _thread.allocate_lock()
    waiting.acquire()
    try:
        _thread.start_new_thread(take_the_lock, ())
    except RuntimeError:
        return False
    return not waiting.acquire(timeout=LOCK_LIMIT)


class Files:
    """Holds the files that it has found, so that the collector closes none of them."""

    def __init__(self, may_be_locked: bool) -> None:
        self.may_be_locked = may_be_locked
        self.has_closed_any = False
        # Outermost first.
        self.open: list[Any] = []
        # Those that were reported, and the files on top of them.
        self.failed: dict[int, Any] = {}

    def find(self) -> None:
        """Look through all objects."""
        files = {key: file for key, file in all_files().items() if is_open_for_writing(file)}
        for key, file in files.items():
            may_be_locked = self.may_be_locked and type(file) in BUFFERS and key not in self.failed
            if may_be_locked and is_locked(file):
                self.report("flush", file, "another thread is writing to it")
        below = {key: layers(file, files) for key, file in files.items()}
        self.failed.update(
            {key: file for key, file in files.items() if self.failed.keys() & below[key]}
        )
        # A raw file that is in a cycle with another is its inner part, as in `gzip`.
        self.open = sorted(
            (file for key, file in files.items() if key not in self.failed),
            key=lambda file: (-len(below[id(file)]), issubclass(type(file), _io._RawIOBase)),
        )

    def hold_all(self) -> None:
        """Hold every file without touching it."""
        self.open = list(all_files().values())

    def release_outermost(self) -> bool:
        """Let go of the files that no other is built on. False if none was held."""
        files = {id(file): file for file in self.open}
        below = {key: layers(file, files) for key, file in files.items()}
        inner = {part for key in files for part in below[key] if key not in below[part]}
        self.open = [files[key] for key in inner]
        return bool(files)

    def code(self) -> list[Any]:
        """Give the classes and the attributes of these files, which closing them may call."""
        found: list[Any] = []
        for file in self.open:
            found += [*type(file).__mro__, *gc.get_referents(file)]
            found += getattr(file, "__dict__", {}).values()
        return found

    def sync_shelves(self) -> None:
        """Write back what each shelf has in its cache."""
        for file in self.open:
            if hasattr(type(file), "sync"):
                self.call("sync", file)

    def find_and_flush(self) -> None:
        """Leave all files open."""
        self.find()
        self.flush()

    def flush(self) -> None:
        """Flush the files that were found."""
        self.sync_shelves()
        for file in self.open:
            if hasattr(type(file), "flush"):
                self.call("flush", file)

    def close(self) -> None:
        """Close the files that are open now, or flush those that need no more."""
        self.find()
        for file in self.open:
            if type(file) in PLAIN:
                self.call("flush", file)
            elif type(file).__module__ != "_io":
                self.call("close", file)
                self.has_closed_any = True
        self.open = [file for file in self.open if type(file).__module__ == "_io"]

    def flush_globals(self) -> None:
        """Flush the files on disk that are globals of a module."""
        for module in list(sys.modules.values()):
            for value in list(vars(module).values()) if type(module) is type(sys) else ():
                if type(value) in PLAIN and is_open_for_writing(value) and value.seekable():
                    try:
                        value.flush()
                    except OSError:
                        continue  # `close` reports it.

    def call(self, method: str, file: Any) -> None:
        """Call a method of a file that is still open, and report a failure."""
        try:
            if is_open_for_writing(file):
                getattr(file, method)()
        except Exception as error:
            self.report(method, file, f"{type(error).__name__}: {error}")

    def report(self, method: str, file: Any, cause: str) -> None:
        """Say on standard error that something is lost, once for a file and the files under it."""
        name = getattr(file, "name", None)
        if not any(getattr(other, "name", other) == name for other in self.failed.values()):
            what = type(file).__name__ if name is None else repr(name)
            line = f"python-capi: cannot {method} {what} at exit: {cause}\n"
            os.write(2, line.encode(errors="backslashreplace"))
        self.failed[id(file)] = file
