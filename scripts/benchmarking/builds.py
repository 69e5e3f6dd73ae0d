"""Build the contestants. What is built for a peer is kept, since no change here affects it."""

from __future__ import annotations

import hashlib
import os
import shlex
import shutil
from pathlib import Path
from typing import NamedTuple, Sequence

from testing.install import HOME, tool
from testing.shell import locked

from .programs import (
    ABI3,
    COMPARE,
    EMBEDDING,
    EXTENSION,
    NANOBIND,
    OURS,
    OUTPUT,
    UNLINKED,
    C,
    Interpreter,
    run,
)

# Beside the interpreters that they are built for.
PEERS = HOME.resolve() / "peers"
NANOBIND_VERSION = "3.1.0"


class Build(NamedTuple):
    """How to make a program, and where it will be."""

    command: list[str | Path]
    environment: dict[str, str]
    program: Path


def can_build(library: str, python: Interpreter) -> bool:
    """Each peer has an oldest Python, and abi3 does not cover free threading."""
    oldest = {OURS: 7, C: 12, NANOBIND: 10}.get(library, 9)
    return python.minor >= oldest and not (library == ABI3 and python.free_threaded)


def command(library: str, python: Interpreter, program: str = EMBEDDING) -> list[str | Path]:
    """Build a contestant, and give the command that runs it."""
    built = build(library, python, program)
    if program != EXTENSION:
        return [built]
    folder = OUTPUT / "modules" / f"{library}-{python.name}"
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(built, folder / "subject.so")
    return [python.executable, "-S", COMPARE / "extension/driver.py", folder]


def build(library: str, python: Interpreter, program: str) -> Path:
    """python-capi's one binary serves every interpreter."""
    folder = OUTPUT / OURS if library in (OURS, UNLINKED) else PEERS / f"{library}-{python.name}"
    folder.mkdir(parents=True, exist_ok=True)
    if library == NANOBIND:
        return _nanobind(python, folder)
    if library == C:
        flags: list[str | Path] = ["-O3", "-DNDEBUG", "-pthread", "-I", python.headers]
        source = f"c/{program}.c"
        run([*_compiler("CC", "cc"), *flags, source, python.library, "-o", folder / program])
        return folder / program
    recipe = cargo_build(library, program, python, folder)
    run([*recipe.command, *(["--features=records"] * (program == EXTENSION))], recipe.environment)
    return recipe.program


def cargo_build(library: str, program: str, python: Interpreter, folder: Path) -> Build:
    """Cargo's default release profile, for everyone."""
    package = {OURS: "capi", UNLINKED: UNLINKED}.get(library, "pyo3")
    words: list[str | Path] = ["cargo", "build", "--quiet", "--release", "--target-dir", folder]
    environment = {"PYO3_CONFIG_FILE": str(_pyo3_config(python))} if package == "pyo3" else {}
    if program == EXTENSION:
        words.append(f"--package={package}-extension")
        return Build(words, environment, folder / f"release/lib{package}_extension.so")
    words += [f"--package=with-{package}", f"--bin={package}-{program}"]
    words += ["--features=abi3"] if library == ABI3 else []
    words += [f"--features={program}"] if program in ("awaiting", "data") else []
    return Build(words, environment, folder / f"release/{package}-{program}")


def _pyo3_config(python: Interpreter) -> Path:
    """Have PyO3 link the very file that the others use; conda's sysconfig names a static one."""
    path = PEERS / f"pyo3-{python.name}.txt"
    text = (
        f"implementation=CPython\nversion=3.{python.minor}\nshared=true\n"
        f"lib_name={python.library.name[len('lib') :].partition('.so')[0]}\n"
        f"lib_dir={python.library.parent}\n"
        f"build_flags={'Py_GIL_DISABLED' if python.free_threaded else ''}\n"
    )
    # Writing it again would rebuild PyO3.
    if not path.exists() or path.read_text() != text:
        PEERS.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return path


def _nanobind(python: Interpreter, folder: Path) -> Path:
    """The flags of nanobind's own release build, with `-O3` where that has `-Os`."""
    installed = PEERS / f"nanobind-{NANOBIND_VERSION}"
    home = installed / "nanobind"
    with locked(PEERS, "nanobind"):
        if not home.exists():
            install = ["pip", "install", "--quiet", f"nanobind=={NANOBIND_VERSION}", "--no-deps"]
            run([tool("uv"), *install, "--python", python.executable, "--target", installed])
        flags = ["-std=c++17", "-O3", "-fPIC", "-fvisibility=hidden", "-fno-strict-aliasing"]
        flags += ["-fno-stack-protector", "-DNDEBUG", "-DNB_COMPACT_ASSERTIONS"]
        flags += ["-mtls-dialect=gnu2"] if os.uname().machine == "x86_64" else []
        flags += ["-DNB_FREE_THREADED"] if python.free_threaded else []
        flags += [
            f"-I{it}" for it in (python.headers, home / "include", home / "ext/robin_map/include")
        ]
        sources = [home / "src/nb_combined.cpp", COMPARE / "extension/nanobind/calls.cpp"]
        objects = [_compile(source, flags, folder) for source in sources]
        run([*_compiler("CXX", "c++"), "-shared", *objects, "-o", folder / "subject.so"])
    return folder / "subject.so"


def _compile(source: Path, flags: Sequence[str], folder: Path) -> Path:
    """Compile a C++ file, unless the same text has been compiled in the same way."""
    words = [*_compiler("CXX", "c++"), *flags]
    digest = hashlib.sha256(source.read_bytes() + " ".join(words).encode()).hexdigest()
    compiled = folder / f"{source.stem}-{digest[:16]}.o"
    if not compiled.exists():
        run([*words, "-c", source, "-o", folder / "partial.o"])
        (folder / "partial.o").rename(compiled)
    return compiled


def _compiler(variable: str, default: str) -> list[str]:
    return shlex.split(os.environ.get(variable) or default)
