"""Build the library, and choose what a wheel gets besides the project's Python files."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from .cargo import Cargo, Library
from .messages import fail
from .module import LIBRARY_SUFFIXES, Module
from .options import TABLE, Options
from .paths import is_inside
from .tags import platform_tag


class Wheel(NamedTuple):
    tag: str
    # Each file, by its name in the wheel.
    files: dict[str, Path]


def build_wheel(options: Options, cargo: Cargo, module: Module, *, editable: bool) -> Wheel:
    _refuse_other_libraries(module)
    if options.is_sdist:
        _touch_sources(options.project, cargo.extension.workspace.target_folder)
    library = cargo.build()
    tag = f"py3-none-{platform_tag(library, options.platform_tags)}"
    # A search of the bytes also works for a library that cannot be loaded here.
    if f"PyInit_{module.last_name}\0".encode() not in library.file.read_bytes():
        fail(
            f"the library does not define the module {module.name}: write "
            f"`extension!({module.last_name}, ...)`, or correct `module` or `features` in {TABLE}"
        )
    if editable and not library.is_for_this_machine:
        fail(f"an editable install runs here, but cargo is set to build for {library.target}")

    suffix = ".pyd" if library.file.suffix == ".dll" else ".so"
    files = {module.in_wheel(suffix): library.file}
    if options.stub:
        files[module.in_wheel(".pyi")] = _stub(library, module, options.stub)
    if editable and module.package:
        in_source = module.in_source(suffix)
        # Writing into the old file would crash a Python that has it loaded.
        os.replace(shutil.copy(library.file, f"{in_source}.new"), in_source)
        return Wheel(tag, {})
    return Wheel(tag, files)


def _refuse_other_libraries(module: Module) -> None:
    """Other build tools leave files such as `name.abi3.so`, which Python tries first."""
    for suffix in LIBRARY_SUFFIXES:
        pattern = module.in_source(f".*{suffix}")
        for file in pattern.parent.glob(pattern.name):
            fail(f"Python would import {file} in place of the new library: delete it")


def _touch_sources(project: Path, target_folder: Path) -> None:
    """An sdist's files have one old date, so a shared target folder would seem up to date."""
    for file in project.rglob("*"):
        if not is_inside(file, target_folder) and not file.is_symlink():
            os.utime(file)


def _stub(library: Library, module: Module, function: str) -> Path:
    stub = module.in_source(".pyi")
    if library.is_for_this_machine:
        # In a process of its own, since a library cannot be unloaded. Not with -I, which
        # would drop the PYTHONPATH by which pip supplies the build's requirements.
        program = [sys.executable, str(Path(__file__).with_name("write_stub.py"))]
        if subprocess.call([*program, module.name, str(library.file), function, str(stub)]) != 0:
            fail(
                f"calling {module.name}.{function} for the stub failed, for the reason above: "
                f"mend that, or remove `stub` from {TABLE}"
            )
    elif not stub.is_file():
        fail(
            f"a library for {library.target} cannot run here to write {stub}: "
            "build for this machine first"
        )
    return stub
