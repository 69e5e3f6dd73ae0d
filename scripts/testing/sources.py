"""Where interpreters come from. Each source returns an executable or raises `Unavailable`."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
from pathlib import Path

from .shell import Unavailable, require, run

DEBIAN_PYTHON = Path("/usr/bin/python3")
PRINT_NAME = """
import sys
print('%d.%d' % sys.version_info[:2] + 't' * ('t' in getattr(sys, 'abiflags', '')))
"""


def installed(name: str, _prefix: Path) -> Path:
    """Find `name`, such as 3.12 or 3.14t, among pyenv's versions or on PATH."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    candidates = [*sorted(pyenv.glob(f"versions/{name.rstrip('t')}.*/bin/python"))]
    candidates += map(Path, filter(None, [shutil.which(f"python{name}"), sys.executable]))
    for candidate in candidates:
        if run([candidate, "-c", PRINT_NAME], seconds=30).output.strip() == name:
            return candidate
    raise Unavailable("not in pyenv or on PATH")


def micromamba(prefix: Path, *arguments: str) -> None:
    """Create `prefix` with packages from conda-forge."""
    channel = ["--override-channels", "-c", "conda-forge"]
    require("micromamba", "create", "-qy", *channel, "-p", prefix, *arguments)


def conda_forge(name: str, prefix: Path, *options: str) -> Path:
    """Install conda-forge's build."""
    version = name.rstrip("t")
    # From 3.13 the build string tells the two flavours apart.
    build = f"=*_cp{name.replace('.', '')}" if int(version.split(".")[1]) >= 13 else ""
    micromamba(prefix, *options, f"python={version}.*{build}")
    return prefix / "bin/python"


def debian_program() -> str:
    """The name of Debian's own Python and of its package, such as python3.11."""
    if not (Path("/etc/debian_version").exists() and DEBIAN_PYTHON.exists()):
        raise Unavailable("this is not Debian with its python3")
    return DEBIAN_PYTHON.resolve().name


def updated_apt_get(scratch: Path, *options: str) -> list[str]:
    """The command for an apt with package lists of its own, which are fresh and need no root."""
    (scratch / "lists/partial").mkdir(parents=True)
    apt_get = ["apt-get", "-q", f"-oDir::State::Lists={scratch}/lists", f"-oDir::Cache={scratch}"]
    # One unreachable third-party source fails the update and does not matter to us.
    run([*apt_get, *options, "update"], seconds=600)
    return [*apt_get, *options]


def unpack_debian(prefix: Path, *packages: str) -> None:
    """Unpack Debian's packages into `prefix`, without installing them on the machine."""
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        require(*updated_apt_get(scratch), "download", *packages, cwd=scratch)
        prefix.mkdir(parents=True)
        for archive in scratch.glob("*.deb"):
            require("dpkg", "-x", archive, prefix)


def _debian(prefix: Path, flags: str, *packages: str) -> Path:
    """Unpack a build with its standard library and headers. `{}` stands for `debian_program`."""
    python = debian_program()
    names = ["lib{}-dev", "lib{}-minimal", "lib{}-stdlib", *packages]
    unpack_debian(prefix, *(name.format(python) for name in names))
    # The usual pyconfig.h only forwards to a file that it expects under /usr/include.
    for config in prefix.glob(f"usr/include/*/{python}{flags}/pyconfig.h"):
        shutil.copy(config, prefix / f"usr/include/{python}{flags}")
    # Debian's record of the build names the machine's own libraries.
    for record in prefix.glob(f"usr/lib/{python}/_sysconfigdata*.py"):
        record.write_text(record.read_text().replace("'LIBDIR': '/", f"'LIBDIR': '{prefix}/"))
    executable = prefix / f"usr/bin/{python}{flags}"
    compile_all = ["-m", "compileall", "-q", "-x", "/test/", f"{prefix}/usr/lib/{python}"]
    run([executable, *compile_all], seconds=600)
    return executable


def debian(_name: str, prefix: Path, *packages: str) -> Path:
    """Debian's Python as `python3` brings it: an executable, and no shared library."""
    return _debian(prefix, "", "{}-minimal", *packages)


def debian_debug(_name: str, prefix: Path) -> Path:
    """Debian's debug build."""
    return _debian(prefix, "d", "{}-dbg", "lib{}-dbg")
