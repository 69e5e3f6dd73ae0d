"""Targets and compilers that the test suite does not run on. docs/platforms.md has the table."""

from __future__ import annotations

import re
import shutil
import tempfile
from os import environ, pathsep
from pathlib import Path
from typing import Mapping, NamedTuple

from .binaries import WHOLE_WORKSPACE, light_features
from .jobs import Job
from .platforms.toolchain import install_debian_packages
from .shell import ROOT, locked, require, run
from .sources import micromamba

MACOS = "aarch64-apple-darwin"
MSVC = "x86_64-pc-windows-msvc"
# It is 32-bit and big-endian, and has no 64-bit atomics, so one check covers all three.
POWERPC = "powerpc-unknown-linux-gnu"


class Machine(NamedTuple):
    """A target with no verified layouts, for which Debian has a Python and a cross compiler."""

    cpu: str
    # Both Debian and qemu call it this.
    architecture: str


MACHINES = (Machine("i686", "i386"), Machine("s390x", "s390x"))


def jobs(home: Path, env: Mapping[str, str], *, everything: bool) -> list[Job]:
    """Install what the jobs need in `home`. With `env`, cargo has rust-src and macOS's std."""
    version = _declared_rust_version()
    oldest = {
        **env,
        "PATH": pathsep.join([str(_install_rust(home, version)), environ["PATH"]]),
        "CARGO_TARGET_DIR": str(ROOT / "target/oldest"),
    }
    # A folder of its own, since RUSTC_BOOTSTRAP has cargo build the macro's dependencies again.
    own_std = {**env, "RUSTC_BOOTSTRAP": "1", "CARGO_TARGET_DIR": str(ROOT / "target/own-std")}
    light = ["--workspace", light_features()]
    clippy = ["cargo", "clippy", *light, "--all-targets", f"--target={MACOS}"]
    least = ["cargo", "clippy", "--lib", "--no-default-features", f"--target={MACOS}"]
    check = ["cargo", "check", "-Zbuild-std", light_features(), f"--target={POWERPC}"]
    found = [
        Job(f"Rust {version}", ["cargo", "build", "--locked", *light], env=oldest),
        Job("clippy for macOS", [*clippy, "--", "-Dwarnings"], env=env),
        Job("clippy for macOS, with no features", [*least, "--", "-Dwarnings"], env=env),
        Job(f"check for {POWERPC}", check, env=own_std),
    ]
    if everything:
        # This also shows that the oldest Rust compiles the heavy features.
        msvc = ["cargo", "check", *WHOLE_WORKSPACE, f"--target={MSVC}"]
        found.append(Job(f"check for {MSVC}", msvc, env=oldest))
        found += [_run_on(machine, home, own_std) for machine in MACHINES]
    return found


def _declared_rust_version() -> str:
    text = (ROOT / "Cargo.toml").read_text()
    (version,) = re.findall(r'^rust-version = "(\d+\.\d+)"$', text, re.MULTILINE)
    return f"{version}.0"


def _install_rust(home: Path, version: str) -> Path:
    prefix, packages = home / f"rust-{version}", ("rust", f"rust-std-{MSVC}")
    with locked(home, prefix.name):
        if not all(any(prefix.glob(f"conda-meta/{name}-{version}-*")) for name in packages):
            print(f"installing Rust {version}", flush=True)
            shutil.rmtree(prefix, ignore_errors=True)
            micromamba(prefix, *(f"{name}={version}" for name in packages))
    return prefix / "bin"


def _run_on(machine: Machine, home: Path, env: Mapping[str, str]) -> Job:
    """Run tests/portable under qemu. It starts no process, which qemu could not follow."""
    cpu, architecture = machine
    install_debian_packages(
        ["qemu-user", f"gcc-{cpu}-linux-gnu", f"libc6-dev-{architecture}-cross"]
    )
    system = home / f"debian-{architecture}"
    with locked(home, system.name):
        if not system.exists():
            _unpack_debian_python(architecture, system)
    target = f"{cpu}-unknown-linux-gnu"
    variable = "CARGO_TARGET_" + target.upper().replace("-", "_")
    settings = {
        f"{variable}_LINKER": f"{cpu}-linux-gnu-gcc",
        f"{variable}_RUNNER": f"qemu-{architecture}",
        "QEMU_LD_PREFIX": str(system),
        "PYTHON_CAPI_PYTHON": str(system / "usr/bin/python3"),
    }
    command = ["cargo", "test", "-Zbuild-std", f"--target={target}", "--test=portable"]
    return Job(f"portable on {cpu}", command, env={**env, **settings})


def _unpack_debian_python(architecture: str, system: Path) -> None:
    """Unpack another machine's Python with all that it needs, and install nothing on this one."""
    print(f"unpacking Debian's Python for {architecture}", flush=True)
    with tempfile.TemporaryDirectory(dir=system.parent) as folder:
        scratch = Path(folder)
        (scratch / "partial").mkdir()
        (scratch / "archives/partial").mkdir(parents=True)
        settings = {
            "Dir::State::Lists": scratch,
            "Dir::State::Status": "/dev/null",
            "Dir::Cache": scratch,
            "APT::Architecture": architecture,
            "APT::Architectures": architecture,
        }
        apt_get = ["apt-get", "-qy", *(f"-o{key}={value}" for key, value in settings.items())]
        # A third-party source without this architecture fails the update, and does not matter.
        run([*apt_get, "update"], seconds=600)
        download = ["install", "--download-only", "--no-install-recommends"]
        require(*apt_get, *download, "python3", "^libpython3\\.[0-9]+$")
        for archive in scratch.glob("archives/*.deb"):
            require("dpkg", "-x", archive, scratch / "system")
        (scratch / "system").rename(system)
