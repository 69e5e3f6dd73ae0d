#!/usr/bin/env python3
"""Use python-capi as a stranger would: from its packages and from git, with no Python in sight.

Each time, a crate outside the checkout builds `tests/macro/usage` and the quickstart example.
The two binaries must run on every installed interpreter, and be rebuilt when only the crate's
`symbols.toml` changes. Only the quickstart has `allow_static_python!()`, which is also tried with
each linker.
"""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from testing.distribution import (
    CORE,
    FOR_PYO3,
    commit_working_tree,
    expect,
    path_without_python,
    unpack_packages,
)
from testing.install import NATIVE
from testing.shell import ROOT, Unavailable, require, run

# Kept between runs, so that third-party crates are built once.
CACHE = ROOT / "target/consumer"
PACKAGE = '[package]\nname = "consumer"\nedition = "2021"\n\n[profile.dev]\ndebug = false\n\n'
FEATURES = 'features = ["static-python"]'


def from_packages(scratch: Path) -> str:
    """Package the workspace, and return the part of Cargo.toml that depends on the result."""
    patch = unpack_packages(CORE, CACHE, scratch)
    check_notices()
    return f'[dependencies]\npython-capi = {{ version = "*", {FEATURES} }}\n\n{patch}'


def check_notices() -> None:
    """Each package has a copy of the licences: a link would not survive a Windows checkout."""
    archives = list(CACHE.glob("package/*.crate"))
    expected = len(CORE + FOR_PYO3) + 1
    expect(len(archives) == expected, f"not the libraries and the command: {archives}")
    for archive in archives:
        for name in ("README.md", "LICENSE-APACHE", "LICENSE-MIT"):
            packaged = require("tar", "xOf", archive, f"{archive.stem}/{name}")
            expect(packaged == (ROOT / name).read_text(), f"{archive.name} has another {name}")


def from_git(_scratch: Path) -> str:
    """Commit the working tree elsewhere, and return the part of Cargo.toml that depends on it."""
    repository = commit_working_tree(CACHE)
    return f"[dependencies]\npython-capi = {{ git = '{repository}', {FEATURES} }}"


def check(crate: Path, dependency: str, path: str) -> None:
    """Build and run a crate with this dependency on python-capi."""
    shutil.copytree(ROOT / "examples/quickstart", crate / "examples/quickstart")
    (crate / "src").mkdir()
    shutil.copy(ROOT / "tests/macro/usage/main.rs", crate / "src")
    shutil.copy(ROOT / "tests/macro/usage/symbols.toml", crate)
    shutil.copy(ROOT / "Cargo.lock", crate)
    (crate / "Cargo.toml").write_text(PACKAGE + dependency)

    def build() -> str:
        cargo = ["cargo", "build", "--bins", "--examples", "--target-dir", str(CACHE)]
        return require(*cargo, cwd=crate, env={"PATH": path})

    def on(python: Path) -> dict[str, str]:
        return {"PATH": path, "PYTHON_CAPI_PYTHON": str(python)}

    build()
    usage, quickstart = CACHE / "debug/consumer", CACHE / "debug/examples/quickstart"
    for binary in (usage, quickstart):
        libraries = require("ldd", binary)
        expect("libc" in libraries and "libpython" not in libraries, f"{binary}:\n{libraries}")
    venvs = NATIVE.installed_venvs()
    pythons = [venv / "bin/python" for venv in venvs]
    expect(bool(pythons), "no interpreter is installed: run `scripts/test --install`")
    for venv, python in zip(venvs, pythons):
        ok, printed = run([usage], seconds=600, env=on(python))
        if NATIVE.recipes[venv.name].static:
            is_right = not ok and "allow_static_python!()" in printed
        else:
            is_right = ok and printed == "3 [1, 2] json\n"
        expect(is_right, f"on {python} the example printed {printed!r}")
        version = require(python, "-c", "import sys; print('Python %d.%d.' % sys.version_info[:2])")
        printed = require(quickstart, env=on(python))
        expect(printed.startswith(version.strip()), f"on {python} quickstart printed {printed!r}")

    expect("Compiling" not in build(), "cargo rebuilt although nothing changed")
    with (crate / "symbols.toml").open("a") as manifest:
        manifest.write('\n[functions.Py_AddedLater]\nsignature = "fn()"\n')
    build()
    ok, printed = run([usage], seconds=60, env=on(pythons[0]))
    expect(not ok and "Py_AddedLater" in printed, f"the edited manifest was not used: {printed}")
    print(f"{crate.name}: built with no Python, and ran on {len(pythons)} interpreters")


def check_linkers(crate: Path, path: str) -> None:
    """`allow_static_python!()` works in an executable, but not with gold and not in a library."""
    (crate / "examples/plugin.rs").write_text(
        "#![forbid(unsafe_code)]\npython_capi::allow_static_python!();\n"
    )
    with (crate / "Cargo.toml").open("a") as manifest:
        manifest.write('\n[[example]]\nname = "plugin"\ncrate-type = ["cdylib"]\n')
    # Its thread-locals are what needs the linker's help.
    python = NATIVE.venv("3.15")
    if not python.exists():
        print("left out: the linkers, on 3.15")
        return
    env = {"PATH": path, "PYTHON_CAPI_PYTHON": str(python)}
    for linker in ("lld", "bfd", "gold"):
        cargo = ["cargo", "rustc", "--target-dir", str(CACHE), "--example"]
        flags = ["--", f"-Clink-arg=-fuse-ld={linker}"]
        if linker != "gold":
            require(*cargo, "quickstart", *flags, cwd=crate, env=env)
            printed = require(CACHE / "debug/examples/quickstart", env=env)
            expect(printed.startswith("Python 3.15"), f"with {linker} it printed {printed!r}")
        refused = "quickstart" if linker == "gold" else "plugin"
        ok, printed = run([*cargo, refused, *flags], seconds=600, cwd=crate, env=env)
        expect(not ok and "works only in an executable" in printed, f"with {linker}:\n{printed}")


def main() -> None:
    """Check both ways of depending on python-capi."""
    os.environ.pop("PYTHON_CAPI_PYTHON", None)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        path = path_without_python(scratch)
        try:
            for source in (from_packages, from_git):
                check(scratch / source.__name__, source(scratch), path)
            check_linkers(scratch / from_git.__name__, path)
        except Unavailable as failure:
            sys.exit(str(failure))


if __name__ == "__main__":
    main()
