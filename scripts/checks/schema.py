#!/usr/bin/env python3
"""Give what `python-capi schema` prints to a validator of JSON Schema.

It must accept every manifest in the repository, and refuse each of some wrong ones.
"""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from testing.binaries import WHOLE_WORKSPACE
from testing.install import HOME
from testing.shell import ROOT, Unavailable, require

VALIDATOR = "check-jsonschema==0.33.3"
VENV = ROOT / "target" / VALIDATOR.replace("==", "-")
PROGRAM = VENV / "bin/check-jsonschema"
OTHER_FORMATS = ("Cargo.toml", "pyproject.toml", "ruff.toml")
WRONG_ON_PURPOSE = (
    "manifest/tests/checker/cases/",
    "tests/ui/manifests/faults.toml",
    "tests/ui/manifests/latin1.toml",
)
WRONG = (
    "function.f = {}",
    "python = 3.9",
    "python = '3.9.1'",
    "functions.'Py*' = {}",
    "functions.PyLong_FromLong.sinse = '3.9'",
    "functions.f.type = 'c_int'",
    "functions.f.returns = 'owned'",
    "functions.f.error = 0.5",
    "functions.f.only = ['debug', 'linux']",
    "functions.f.symbol = []",
    "functions.f.fallback = 'is_odd'",
    "functions.f.optional = 'yes'",
    "functions.f.index = 65536",
    "functions.f.index = { '3.13-3.14t' = 1 }",
    "functions.f.args.a.steal = true",
    "functions.f.args.a.out = 'old'",
    "functions.f.args.a.range = [0]",
    "functions.f.args.a.ensure = 'sequence'",
    "functions.f.args.a.value = {}",
    "data.d.fallback = 'crate::d'",
    "fields.f.offset = { '3.7' = -1 }",
    "constants.C.targets = '16-bit'",
    "tables.t.cython = 1",
    "tables.t.abi = { index = 0 }",
)


def manifests() -> list[Path]:
    """The repository's manifests that are meant to be right."""
    names = require("git", "ls-files", "*.toml").splitlines()
    paths = (ROOT / name for name in names if not name.startswith(WRONG_ON_PURPOSE))
    return [path for path in paths if path.name not in OTHER_FORMATS]


def printed_schema() -> str:
    """Build the command, and run it."""
    # An example brings in the dev-dependencies' features, so this is the build that the tests use.
    targets = ("--bin=python-capi", "--example=extend")
    output = require("cargo", "build", *WHOLE_WORKSPACE, *targets, "--message-format=json")
    messages = (json.loads(line) for line in output.splitlines() if line.startswith("{"))
    (program,) = (
        message["executable"]
        for message in messages
        if message.get("executable") and message["target"]["kind"] == ["bin"]
    )
    return require(program, "schema")


def refusals(schema: Path, files: list[Path]) -> dict[Path, str]:
    """The files that the validator refuses, each with a reason."""
    command = [PROGRAM, "--schemafile", schema, "--output-format=json", *files]
    run = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if not run.stdout.startswith("{"):
        sys.exit(run.stdout + run.stderr)
    report = json.loads(run.stdout)
    if report.get("parse_errors"):
        sys.exit(f"not TOML: {report['parse_errors']}")
    return {Path(it["filename"]): f"{it['path']}: {it['message']}" for it in report["errors"]}


def main() -> None:
    """Install the validator if need be, and run it."""
    if not PROGRAM.exists():
        python = HOME / "venvs/3.12/bin/python"
        if not python.exists():
            print("left out: the manifest's schema, whose validator is installed with 3.12")
            return
        require(python, "-m", "venv", "--clear", VENV)
        require(VENV / "bin/python", "-m", "pip", "install", "--quiet", VALIDATOR)

    with tempfile.TemporaryDirectory() as folder:
        schema = Path(folder, "schema.json")
        schema.write_text(printed_schema(), encoding="utf-8")
        wrong = {Path(folder, f"{number}.toml"): text for number, text in enumerate(WRONG)}
        for path, text in wrong.items():
            path.write_text(text)
        right = manifests()
        refused = refusals(schema, [*right, *wrong])
    faults = [f"refused {path}: {refused[path]}" for path in right if path in refused]
    faults += [f"accepted {text}" for path, text in wrong.items() if path not in refused]
    if faults or ROOT / "symbols.toml" not in right:
        sys.exit("\n".join(faults) or "git does not list the manifests")
    print(f"accepted {len(right)} manifests, and refused {len(wrong)} wrong ones")


if __name__ == "__main__":
    try:
        main()
    except Unavailable as failure:
        sys.exit(str(failure))
