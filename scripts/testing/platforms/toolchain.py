"""The cross compilers, the emulators, and a Rust with other platforms' standard libraries."""

from __future__ import annotations

import os
import shutil
import tempfile
from pathlib import Path
from typing import Sequence

from ..shell import ROOT, Unavailable, locked, require, run
from ..sources import micromamba

HOME = (ROOT / "target/platforms").resolve()
RUST = HOME / "rust"
MUSL_LIBRARIES = HOME / "musl/lib"
VERSION = "1.94.0"
PACKAGES = (
    "rust",
    "rust-src",
    "rust-std-aarch64-unknown-linux-gnu",
    "rust-std-aarch64-apple-darwin",
)


def env() -> dict[str, str]:
    """The environment in which `cargo` is this toolchain."""
    return {
        "PATH": os.pathsep.join([str(RUST / "bin"), os.environ["PATH"]]),
        "CARGO_TARGET_DIR": str(ROOT / "target/cross"),
        "CARGO_PROFILE_DEV_DEBUG": "false",
        # Most of these builds are made once, and then incremental state only costs time.
        "CARGO_INCREMENTAL": "0",
        "CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER": "aarch64-linux-gnu-gcc",
        "CARGO_TARGET_X86_64_UNKNOWN_LINUX_MUSL_LINKER": "musl-gcc",
        # Users need only the first flag. The others are for a standard library that was built here.
        "CARGO_TARGET_X86_64_UNKNOWN_LINUX_MUSL_RUSTFLAGS": (
            f"-Ctarget-feature=-crt-static -Clink-self-contained=no -L{MUSL_LIBRARIES}"
        ),
        # Tells tests/support that another platform's tests run emulated.
        "PYTHON_CAPI_TEST_EMULATED": "1",
    }


def install_debian_packages(packages: Sequence[str]) -> None:
    """Install on the machine those of `packages` that it lacks."""
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status}"]
    missing = [name for name in packages if run([*query, name], seconds=60).output != "installed"]
    if not missing:
        return
    if os.geteuid() != 0 or not shutil.which("apt-get"):
        raise Unavailable(f"on Debian, run as root: apt-get install {' '.join(missing)}")
    print(f"installing {', '.join(missing)}", flush=True)
    # One unreachable third-party source fails the update and does not matter to us.
    run(["apt-get", "-q", "update"], seconds=600)
    install = ["apt-get", "-qy", "install", "--no-install-recommends"]
    require(*install, *missing, env={"DEBIAN_FRONTEND": "noninteractive"})


def install_rust() -> None:
    """Install conda-forge's Rust, which leaves the machine's own as it is."""
    with locked(HOME, "rust"):
        if not all(any(RUST.glob(f"conda-meta/{name}-{VERSION}-*")) for name in PACKAGES):
            print(f"installing Rust {VERSION}", flush=True)
            shutil.rmtree(RUST, ignore_errors=True)
            micromamba(RUST, *(f"{name}={VERSION}" for name in PACKAGES))


def add_target(target: str) -> None:
    """Build the standard library for `target` into the toolchain, if conda-forge had none."""
    folder = RUST / "lib/rustlib" / target
    with locked(HOME, "rust"):
        if folder.exists():
            return
        print(f"building the standard library for {target}", flush=True)
        with tempfile.TemporaryDirectory(dir=HOME) as scratch:
            crate = Path(scratch)
            (crate / "Cargo.toml").write_text(
                '[package]\nname = "empty"\nedition = "2024"\n[lib]\npath = "lib.rs"\n[workspace]\n'
            )
            (crate / "lib.rs").touch()
            unstable = {**env(), "RUSTC_BOOTSTRAP": "1", "CARGO_TARGET_DIR": scratch}
            build = ["cargo", "build", "-Zbuild-std=std,panic_unwind,test", f"--target={target}"]
            require(*build, cwd=crate, env=unstable)
            (crate / "built/lib").mkdir(parents=True)
            for library in crate.glob(f"{target}/debug/deps/*.rlib"):
                if not library.name.startswith("libempty-"):
                    library.rename(crate / "built/lib" / library.name)
            (crate / "built").rename(folder)
