"""What `load_file` and `load_source` run: an `importlib` loader for text that is not on `sys.path`.

`multiprocessing` starts its children afresh on Windows, on macOS and from 3.14, and they import a
task's function by name. So each child is sent this file, and the text of every loaded module.
"""

from __future__ import annotations

import _imp
import contextlib
import importlib
import importlib.util
import io
import linecache
import sys
from importlib.machinery import FileFinder, ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType, ModuleType

TYPE_CHECKING = False  # Importing `typing` would slow down the first load.
if TYPE_CHECKING:
    from typing import Any, NoReturn

# The text of this file, which whoever runs it supplies.
SOURCE: str = globals()["SOURCE"]

# By module name: the last load that succeeded, and the loads that are running.
loaded: dict[str, TextLoader] = {}
loading: list[str] = []
# In a child process, by module name: how to load it, or why that is impossible.
inherited: dict[str, tuple[str, str | bytes, list[str] | None] | str] = {}


class TextLoader:
    """Runs a module from its text, and writes no bytecode."""

    def __init__(self, name: str, path: str, source: str | bytes) -> None:
        self.name, self.path, self.source = name, path, source

    def spec(self) -> ModuleSpec:
        loader: Any = self
        spec = ModuleSpec(self.name, loader, origin=self.path)
        spec.has_location = True
        return spec

    def for_reload(self) -> TextLoader:
        return self

    def get_source(self, name: str) -> str:
        source = self.source
        return source if isinstance(source, str) else importlib.util.decode_source(source)

    def get_code(self, name: str) -> CodeType:
        return compile(self.source, self.path, "exec", dont_inherit=True)

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        previous, code = loaded.get(self.name), None
        loading.append(self.name)
        try:
            code = self.get_code(self.name)
            if isinstance(self.source, str):
                self.quote_as(self.path)
            else:
                linecache.cache.pop(self.path, None)
            exec(code, vars(module))
        except BaseException:
            # Tracebacks find text by file name, which the module that stays in use must keep.
            if previous and previous.path == self.path:
                previous.quote_as(self.path)
                if code:
                    file = f"{self.path} (failed reload)"
                    _imp._fix_co_filename(code, file)  # type: ignore[attr-defined]
                    self.quote_as(file)
            raise
        finally:
            loading.remove(self.name)
        loaded[self.name] = self

    def quote_as(self, file: str) -> None:
        """Have tracebacks quote this text. An entry with no modification time never expires."""
        # Some versions compile a comment that they cannot decode.
        with contextlib.suppress(UnicodeError):
            lines = io.StringIO(self.get_source(self.name), newline=None)
            ended = [line.rstrip("\n") + "\n" for line in lines]
            linecache.cache[file] = len(self.source), None, ended, file


class FileLoader(TextLoader, SourceFileLoader):  # type: ignore[misc]
    """Adds what `importlib` does for a file: packages, and data beside the module."""

    @staticmethod
    def read(name: str, path: str) -> FileLoader:
        return FileLoader(name, path, SourceFileLoader(name, path).get_data(path))

    def spec(self) -> ModuleSpec:
        spec = importlib.util.spec_from_file_location(self.name, self.path, loader=self)
        assert spec  # It is `None` only without a loader.
        return spec

    def for_reload(self) -> TextLoader:
        return self.read(self.name, self.path)


class SubmoduleLoader(SourceFileLoader):
    """Ties the bytecode of a loaded package's submodule to its text.

    Python ties it to the file's size and the second of its last change, which an edit can keep.
    """

    def path_stats(self, path: str) -> dict[str, Any]:
        source = self.get_data(path)
        digest: Any = importlib.util.source_hash(source)
        return {"mtime": int.from_bytes(digest[:4], "little"), "size": len(source)}


def submodule_spec(name: str, folders: list[str]) -> ModuleSpec | None:
    for folder in folders:
        # The listing of a folder is cached by the time of its last change too.
        finder = sys.path_importer_cache.get(folder)
        if isinstance(finder, FileFinder):
            finder.invalidate_caches()
    spec = PathFinder.find_spec(name, folders)
    if not spec or not spec.origin or type(spec.loader) is not SourceFileLoader:
        return None
    spec.loader = SubmoduleLoader(name, spec.origin)
    return spec


def load(name: str, path: str, source: str | None) -> tuple[object, BaseException | None]:
    """Return the module, or else the exception, with a traceback that starts in the user's code."""
    install()
    try:
        loader = FileLoader.read(name, path) if source is None else TextLoader(name, path, source)
        return replace_module(loader), None
    except BaseException as error:
        traceback = error.__traceback__
        while traceback and traceback.tb_frame.f_globals is globals():
            traceback = traceback.tb_next
        return None, error.with_traceback(traceback)


def replace_module(loader: TextLoader) -> ModuleType:
    """Run a new module in place of any of its name. On failure, put back what was there."""
    name, module = loader.name, importlib.util.module_from_spec(loader.spec())
    if name == "__main__":
        # A script has no spec. With one, `multiprocessing` would not run it in its children.
        module.__spec__ = None
    parents: list[str] = []
    before = with_submodules(name)
    try:
        import_parents(name, parents)
        before = with_submodules(name)
        # What the old package imported belongs to it. What was loaded by name stays.
        if isinstance(loaded.get(name), FileLoader) and hasattr(before.get(name), "__path__"):
            for submodule in before.keys() - loaded.keys():
                sys.modules.pop(submodule, None)
        sys.modules[name] = module
        for submodule in with_submodules(name).keys() & loaded.keys() - {name}:
            bind_to_parent(submodule)
        loader.exec_module(module)
    except BaseException:
        for added in [*parents, *with_submodules(name).keys() - before.keys()]:
            sys.modules.pop(added, None)
        sys.modules.update(before)
        raise
    # As after `import`, a module may have put something else in its place.
    module = sys.modules.setdefault(name, module)
    for added in [*parents, name]:
        bind_to_parent(added)
    return module


def with_submodules(name: str) -> dict[str, ModuleType]:
    modules = sys.modules.copy()
    return {key: modules[key] for key in modules if f"{key}.".startswith(f"{name}.")}


def import_parents(name: str, made: list[str]) -> None:
    """Import the packages above `name`. One that exists nowhere is made empty, and listed."""
    parent = name.rpartition(".")[0]
    if not parent or parent in sys.modules:
        return
    import_parents(parent, made)
    try:
        importlib.import_module(parent)
    except ModuleNotFoundError as error:
        if error.name != parent:
            raise
        loaded[parent] = TextLoader(parent, f"<{parent}>", "")
        sys.modules[parent] = importlib.util.module_from_spec(loaded[parent].spec())
        made.append(parent)


def bind_to_parent(name: str) -> None:
    parent_name, _, attribute = name.rpartition(".")
    parent = sys.modules.get(parent_name)
    if parent is not None:
        setattr(parent, attribute, sys.modules[name])
        # `importlib` reloads and imports submodules only of a package.
        if not hasattr(parent, "__path__"):
            parent.__path__ = []


def install() -> None:
    finders: list[Any] = sys.meta_path
    if Finder not in finders:
        finders.insert(0, Finder)
        if "multiprocessing.spawn" in sys.modules:
            send_modules_to_children(importlib.import_module("multiprocessing.spawn"))


class Finder:
    """Serves reloads, submodules and child processes, and sees `multiprocessing` being imported."""

    @staticmethod
    def find_spec(name: str, path: Any = None, target: object = None) -> ModuleSpec | None:
        loader = getattr(target, "__loader__", None)
        if isinstance(loader, TextLoader):
            return loader.for_reload().spec()
        if name in inherited:
            return inherited_spec(name)
        if path and any(name.startswith(f"{package}.") for package in (*loaded, *loading)):
            return submodule_spec(name, path)
        spec: Any = PathFinder.find_spec(name, path) if name == "multiprocessing.spawn" else None
        if spec:
            spec.loader = SpawnLoader(spec.loader)
        return spec  # type: ignore[no-any-return]


class SpawnLoader:
    """Extends `multiprocessing.spawn` once something imports it, which most programs never do."""

    def __init__(self, loader: Any) -> None:
        self.loader = loader

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self.loader
        exec(self.loader.get_code(module.__name__), vars(module))
        send_modules_to_children(module)


def send_modules_to_children(spawn: Any) -> None:
    """A child unpickles the "preparation data" first, and ignores keys that it does not know."""
    original = spawn.get_preparation_data
    spawn.get_preparation_data = lambda name: {**original(name), Inheritance(): None}


class Inheritance:
    """Unpickling this runs this file in the child, and fills its `inherited`."""

    def __reduce__(self) -> tuple[Any, ...]:
        modules = dict(inherited)
        for name, module in sys.modules.copy().items():
            spec = vars(module).get("__spec__") if type(module) is ModuleType else None
            if name in loading:
                modules[name] = "it is still being loaded; start processes from a function"
            elif name in loaded and (not spec or spec.loader is loaded[name]):
                search = getattr(module, "__path__", None)
                modules[name] = loaded[name].path, loaded[name].source, search and list(search)
            elif spec and not (spec.loader or spec.origin or hasattr(module, "__path__")):
                modules[name] = "it exists only in the program that embeds Python"
        modules.pop("__main__", None)
        namespace = {"__name__": __name__, "SOURCE": SOURCE, "modules": modules}
        return exec, (f"{SOURCE}\ninherited.update(modules)\ninstall()", namespace)


def inherited_spec(name: str) -> ModuleSpec | None:
    """A pool's worker that cannot unpickle its task dies, and the pool waits for ever. So if that
    is what imports the module, a failure is put off until the task runs, which reports it."""
    frame: Any = sys._getframe(2)
    while frame.f_back and frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    is_for_task = frame.f_globals.get("__name__", "").startswith("multiprocessing.")
    entry = inherited[name]
    if isinstance(entry, str):
        loader: Any = TaskLoader(entry)
        return ModuleSpec(name, loader) if is_for_task else None
    path, source, search = entry
    spec: Any = (TextLoader if isinstance(source, str) else FileLoader)(name, path, source).spec()
    spec.submodule_search_locations = search
    if is_for_task:
        spec.loader = TaskLoader(spec.loader)
    return spec  # type: ignore[no-any-return]


class TaskLoader:
    """Loads a module or, failing that, makes one whose every member raises when it is called."""

    def __init__(self, loader_or_reason: TextLoader | str) -> None:
        self.loader_or_reason = loader_or_reason

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: Any) -> None:
        name, reason = module.__name__, self.loader_or_reason
        if not isinstance(reason, str):
            module.__loader__ = module.__spec__.loader = reason
            try:
                return reason.exec_module(module)
            except (Exception, SystemExit) as error:
                reason = f"{type(error).__name__}: {error}"

        def member(_owner: object, attribute: str) -> type:
            if attribute.startswith("__"):
                raise AttributeError(attribute)
            return Unavailable

        class UnavailableType(type):
            __getattr__ = member

        # A class can stand in for a function, for a class, and for an instance or its method.
        class Unavailable(metaclass=UnavailableType):
            __getattr__ = member

            def __init__(self, *args: object, **keywords: object) -> NoReturn:
                raise ImportError(
                    f"a child process cannot import {name!r} ({reason}). Move the task to a module"
                    " that plain Python can import, or use multiprocessing.pool.ThreadPool"
                )

            __call__ = __init__

        vars(module).clear()
        vars(module).update(__name__=name, __path__=[], __getattr__=lambda a: member(None, a))
