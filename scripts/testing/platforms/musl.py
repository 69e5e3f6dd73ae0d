"""Linux x86-64 with musl, whose programs this machine runs itself."""

from __future__ import annotations

import os
import shutil
import tempfile
from pathlib import Path

from ..install import Recipe
from ..shell import require
from ..sources import debian_program, updated_apt_get
from .emulated import Emulated
from .toolchain import MUSL_LIBRARIES

COMPILER = "musl-gcc"
TRIPLET = "x86_64-linux-musl"
# Debian's musl-gcc answers with glibc's folder, whose headers Python's build would then use.
WRAPPER = f"""#!/bin/sh
case $1 in *-print-multiarch) echo {TRIPLET} ;; *) exec {COMPILER} "$@" ;; esac
"""


def _unpack_source(scratch: Path) -> Path:
    """Download the source of this machine's Debian Python, as CPython released it."""
    archives = require(
        "apt-get", "indextargets", "--format=$(REPO_URI) $(RELEASE)", "Origin: Debian"
    )
    sources = scratch / "sources.list"
    sources.write_text("".join(f"deb-src {it} main\n" for it in {*archives.splitlines()}))
    apt_get = updated_apt_get(scratch, f"-oDir::Etc::SourceList={sources}")
    require(*apt_get, "source", "--download-only", "--tar-only", debian_program(), cwd=scratch)
    (archive,) = scratch.glob("*.orig.tar.?z")
    (scratch / "source").mkdir()
    require("tar", "xf", archive, "--strip-components=1", cwd=scratch / "source")
    return scratch / "source"


def _built_from_source(_name: str, prefix: Path) -> Path:
    """Build CPython with ctypes, and with no other module that needs a library."""
    for folder in ("bin", "include", "lib"):
        (prefix / folder).mkdir(parents=True)
    compiler = prefix / "bin/cc"
    compiler.write_text(WRAPPER)
    compiler.chmod(0o755)
    # Debian's libffi calls nothing that only glibc has.
    shutil.copy("/usr/lib/x86_64-linux-gnu/libffi_pic.a", prefix / "lib/libffi.a")
    for header in Path("/usr/include/x86_64-linux-gnu").glob("ffi*.h"):
        shutil.copy(header, prefix / "include")
    options = [
        f"--prefix={prefix}",
        f"--build={TRIPLET}",
        "--enable-shared",
        "--disable-test-modules",
        "--without-ensurepip",
        "--without-static-libpython",
        "--with-pkg-config=no",
        f"CC={compiler}",
        "OPT=-O1 -DNDEBUG",
        # musl's own 128 KB are too few for a thread of Python's, so distributions set this too.
        f"CPPFLAGS=-I{prefix}/include -DTHREAD_STACK_SIZE=0x100000",
        f"LDFLAGS=-L{prefix}/lib -Wl,-rpath,{prefix}/lib",
    ]
    with tempfile.TemporaryDirectory() as folder:
        source = _unpack_source(Path(folder))
        require("./configure", *options, cwd=source, seconds=1800)
        require("make", f"-j{os.cpu_count()}", cwd=source, seconds=1800)
        require("make", "install", cwd=source, seconds=1800)
    return prefix / "bin/python3"


class Musl(Emulated):
    """A CPython built here, on Debian's musl."""

    name = "musl"
    home = MUSL_LIBRARIES.parent
    target = "x86_64-unknown-linux-musl"
    slowness = 1
    # numpy's wheels need musl 1.2.4, and Debian 12 has 1.2.3.
    recipes = {"source": Recipe([_built_from_source], packages=())}
    usual = ("source",)
    first_choice = None
    debian_packages = ("musl-tools", "libffi-dev", "make")
    # What depends on the C library: its loader, threads, forks and exit.
    areas = ("objects", "portable", "static_python", "stress", "threads")
    cannot_run = {
        "finalizing::finalisation_ends_no_thread": "musl drops a stopped thread's thread-locals",
        "no_unwinding::": "it is a mock of musl, for glibc",
    }

    def env(self) -> dict[str, str]:
        """Name the compiler for the tests."""
        return {**super().env(), "CC": COMPILER}

    def prepare(self) -> None:
        """Make the `libgcc_s` that Rust links to, which Debian has only for glibc."""
        self.compile(COMPILER, "find_object.c", MUSL_LIBRARIES / "find_object.o", "-c", "-fPIC")
        (MUSL_LIBRARIES / "libgcc_s.so").write_text("INPUT(find_object.o -lgcc_eh)\n")
