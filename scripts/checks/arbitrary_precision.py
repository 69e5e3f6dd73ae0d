#!/usr/bin/env python3
"""Run the tests of serde_json's values with its feature `arbitrary_precision`.

Any crate in a user's build can turn that on, and it changes how a number is serialised. Only
serde_json and what depends on it are built again.
"""

from __future__ import annotations

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from testing.install import HOME
from testing.shell import ROOT, Unavailable, require


def main() -> None:
    """Build `tests/data` with the feature, and run its module `json`."""
    python = HOME / "venvs/3.12/bin/python"
    env = {"PYTHON_CAPI_PYTHON": str(python)} if python.exists() else {}
    features = ("--workspace", "--all-features", "--features=serde_json/arbitrary_precision")
    output = require("cargo", "test", *features, "--test=data", "json::", cwd=ROOT, env=env)
    print(output)
    if "ok. 0 passed" in output:
        sys.exit("no test was run")


if __name__ == "__main__":
    try:
        main()
    except Unavailable as failure:
        sys.exit(str(failure))
