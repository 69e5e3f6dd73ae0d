#!/usr/bin/env python3
"""Run `tests/arrow` with the oldest arrow-rs that `Cargo.toml` accepts.

The lock file has the newest. This chooses another as `docs/arrow.md` tells users to, in a crate
that depends on python-capi.
"""

from __future__ import annotations

import re
import shutil
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from testing.install import HOME
from testing.shell import ROOT, Unavailable, require

CRATE = ROOT / "target/oldest-arrow"
PARTS = ("arrow-array", "arrow-data", "arrow-schema")
MANIFEST = """\
[workspace]

[package]
name = "oldest-arrow"
edition = "2024"

[[test]]
name = "arrow"
path = "../../tests/arrow/main.rs"

[dependencies]
arrow-array = "={version}"
arrow-schema = "={version}"
fastrand = "2"
libc = "0.2"
python-capi = {{ path = "../..", features = ["arrow", "static-python"] }}
serde_json = "1"
tempfile = "3"

[profile.dev]
debug = false
"""


def locked_versions(name: str) -> list[str]:
    """The versions of a crate in the lock file, oldest first."""
    return re.findall(rf'"{name}"\nversion = "(.*)"', (CRATE / "Cargo.lock").read_text())


def main() -> None:
    """Lock the crate to the oldest release, and run the tests."""
    entry = re.search(
        r'^arrow-array = .*">=(\d+), <(\d+)"', (ROOT / "Cargo.toml").read_text(), re.M
    )
    if entry is None:
        sys.exit("Cargo.toml gives arrow-array no range of major versions")
    oldest = f"{entry[1]}.0.0"
    CRATE.mkdir(parents=True, exist_ok=True)
    (CRATE / "Cargo.toml").write_text(MANIFEST.format(version=oldest))
    shutil.copy(ROOT / "Cargo.lock", CRATE)
    (newest,) = locked_versions(PARTS[0])
    if not newest.startswith(f"{int(entry[2]) - 1}."):
        sys.exit(f"Cargo.lock has arrow-rs {newest}, so no test has the newest that is accepted")

    require("cargo", "update", "--workspace", cwd=CRATE)
    for name in PARTS:
        for version in set(locked_versions(name)) - {oldest}:
            require("cargo", "update", f"{name}@{version}", "--precise", oldest, cwd=CRATE)
    python = HOME / "venvs/3.12/bin/python"
    env = {"PYTHON_CAPI_PYTHON": str(python)} if python.exists() else {}
    if not env:
        print("left out: the oldest arrow-rs with pyarrow, which is in the venv of 3.12")
    print(require("cargo", "test", "--quiet", "--test=arrow", cwd=CRATE, env=env))


if __name__ == "__main__":
    try:
        main()
    except Unavailable as failure:
        sys.exit(str(failure))
