#!/usr/bin/env python3
"""Build PyO3 programs with python-capi-pyo3 and no Python in sight, and run them on each Python.

A build is slow, so each source, PyO3 release and profile is covered once:

    By default   from packages   the example's PyO3   dev                lld, then GNU ld
    --arm        from git        the release before   release, fat LTO   GNU ld

`scripts/test-platforms` makes the second; for a free-threaded Python it is not abi3.
`--release` makes the second for this machine, with lld.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Mapping, NamedTuple, Sequence

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from testing import distribution
from testing.distribution import expect
from testing.install import NATIVE
from testing.platforms import toolchain
from testing.platforms.arm import Arm
from testing.shell import ROOT, Outcome, Unavailable, drop_python_variables, require, run

CACHE = ROOT / "target/pyo3"
EXAMPLE, SCENARIOS = "examples/pyo3_app", "pyo3/tests/scenarios"
EARLIER_PYO3 = "0.29"
OUR_DEPENDENCY = re.compile(r"^(python-capi\S*) = .*", re.MULTILINE)
PYO3_VERSION = re.compile(r'^((?:numpy|pyo3) = [^"]*")[\d.]+', re.MULTILINE)
GNU_LD = "-Clink-arg=-fuse-ld=bfd"
WORKSPACE = f"""
[workspace]
members = ["{EXAMPLE}", "{SCENARIOS}"]
resolver = "3"

[profile.dev]
debug = false
incremental = false

[profile.release]
lto = true
"""


class Venv(NamedTuple):
    """One that `scripts/test` or `scripts/test-platforms` installed."""

    folder: Path
    minor: int
    free_threaded: bool
    # None if it has no shared library.
    library: Path | None

    @staticmethod
    def at(folder: Path) -> Venv:
        record = json.loads((folder / "interpreter.json").read_text())
        library = Path(record["library"]) if record["library"] else None
        return Venv(folder, record["minor"], record["free_threaded"], library)

    @property
    def chosen(self) -> dict[str, str]:
        return {"PYTHON_CAPI_PYTHON": str(self.folder)}

    @property
    def problem(self) -> str | None:
        """Why a build for `abi3-py39` must refuse it."""
        if self.minor < 9:
            return "and Python 3.9 or later is needed"
        if self.free_threaded:
            return "and a build with the GIL is needed"
        return None if self.library else "has no shared library"


class Program(NamedTuple):
    """A built executable, with what it needs to run."""

    command: Sequence[str | Path]
    env: Mapping[str, str]

    def prints(self, text: str, env: Mapping[str, str], *arguments: str | Path) -> None:
        """It succeeds, and writes just `text`."""
        outcome = run([*self.command, *arguments], seconds=300, env={**self.env, **env})
        expect(outcome == (True, text), f"{self.command} {arguments} with {env}:\n{outcome.output}")

    def refuses(self, text: str, env: Mapping[str, str], *arguments: str) -> None:
        """It exits with 1, and says `text`."""
        status = ["sh", "-c", '"$@"; echo "status $?"', "sh", *self.command, *arguments]
        output = run(status, seconds=300, env={**self.env, **env}).output
        is_refusal = text in output and output.endswith("status 1\n")
        expect(is_refusal, f"{self.command} {arguments} with {env} did not say {text!r}:\n{output}")


class Workspace:
    """A copy of the example and the scenarios, outside the checkout and with no Python on PATH."""

    def __init__(self, scratch: Path) -> None:
        self.folder = scratch / "workspace"
        path = distribution.path_without_python(scratch)
        self.env = {"PATH": path, "CARGO_TARGET_DIR": str(CACHE)}
        self.env.update(dict.fromkeys(("PYENV_ROOT", "UV_PYTHON_INSTALL_DIR"), str(scratch / "no")))
        for name in (EXAMPLE, SCENARIOS, "docs"):
            ignored = shutil.ignore_patterns("target", "Cargo.lock")
            shutil.copytree(ROOT / name, self.folder / name, ignore=ignored)
        shutil.copy(ROOT / "Cargo.lock", self.folder)
        (self.folder / "Cargo.toml").write_text(WORKSPACE)
        self.edit(re.compile(r"^\[workspace]$|^\[profile.*", re.MULTILINE | re.DOTALL), "")

    def edit(self, pattern: re.Pattern[str], replacement: str) -> None:
        """Change each member's Cargo.toml."""
        for member in (EXAMPLE, SCENARIOS):
            manifest = self.folder / member / "Cargo.toml"
            text, count = pattern.subn(replacement, manifest.read_text())
            expect(count > 0, f"{member}/Cargo.toml has no {pattern.pattern}")
            manifest.write_text(text)

    def cargo(self, *arguments: str, **env: str) -> Outcome:
        return run(["cargo", *arguments], seconds=800, cwd=self.folder, env={**self.env, **env})

    def succeeds(self, *arguments: str, **env: str) -> str:
        ok, output = self.cargo(*arguments, **env)
        expect(ok and "warning" not in output, f"cargo {' '.join(arguments)}:\n{output}")
        return output

    def fails(self, text: str, *arguments: str, **env: str) -> None:
        ok, output = self.cargo(*arguments, **env)
        expect(not ok and text in output, f"cargo {arguments} did not say {text!r}:\n{output}")

    def program(self, path: str, runner: Sequence[str] = ()) -> Program:
        """The built file, which must name no libpython."""
        file = CACHE / path
        needed = re.findall(r"NEEDED.*\[(.*)]", require("readelf", "--dynamic", file))
        expect("libc.so.6" in needed and "python" not in str(needed), f"{file} needs {needed}")
        return Program([*runner, file], self.env)


def example_output(venv: Venv) -> str:
    first = f"Python 3.{venv.minor} in {venv.folder}\n"
    return first + "refused: no values yet\nthe mean of 4 squares is 7.5\n"


def check_example(example: Program, venvs: Sequence[Venv]) -> None:
    """It runs on each Python that its ABI allows, and passes over the others."""
    for venv in venvs:
        if venv.problem:
            example.refuses(venv.problem, venv.chosen)
        else:
            example.prints(example_output(venv), venv.chosen)
    example.refuses("no usable Python was found", {})
    usable = next(venv for venv in venvs if not venv.problem)
    example.prints(example_output(usable), {"VIRTUAL_ENV": str(usable.folder)})
    in_order = [*(venv for venv in venvs if venv.problem), usable]
    path = os.pathsep.join(str(venv.folder / "bin") for venv in in_order)
    example.prints(example_output(usable), {"PATH": path})


def check_scenarios(scenarios: Program, venv: Venv, scratch: Path) -> None:
    """See the scenarios' main.rs for what each asserts."""

    def customized(name: str, code: str) -> dict[str, str]:
        (scratch / name).mkdir(exist_ok=True)
        (scratch / name / "sitecustomize.py").write_text(code)
        return {**venv.chosen, "PYTHONPATH": str(scratch / name)}

    for name in ("not-asked", "options", "python-capi-first", "before-the-start", "first-calls"):
        scenarios.prints("", venv.chosen, name)
    scenarios.prints("", venv.chosen, "legacy-flag")
    scenarios.prints(f"3.{venv.minor}\n", venv.chosen, "version")
    scenarios.prints("finalized\n", venv.chosen, "finalized")
    scenarios.prints("buffered, at exit\n", venv.chosen, "exit")
    out = scratch / "left-open"
    scenarios.prints("daemon: False\ndeleted\n", {**venv.chosen, "OUT": str(out)}, "saving")
    expect(out.read_text() == "early, late", f"exit left {out.read_text()!r} in an open file")
    out.unlink()
    slow = customized("slow", "import sys, time; time.sleep(0.1); sys.customized = True")
    scenarios.prints("", slow, "racing")
    failing = customized("failing", "raise SystemExit")
    scenarios.prints("", failing, "failed-start")
    scenarios.refuses("could not start", failing, "version")
    scenarios.refuses("no usable Python was found", {}, "version")
    if venv.minor >= 10:
        scenarios.refuses("calls PyNode_Free, which Python", venv.chosen, "missing-function")


def check_mistakes(workspace: Workspace, venv: Venv) -> None:
    """Each fault in the set-up has its message. A link that fails is tried with both linkers."""
    least = ["rustc", "--package=scenarios", "--example=least", "--"]
    workspace.succeeds(*least, "-Clink-arg=-Wl,--exclude-libs=ALL")
    workspace.program("debug/examples/least").refuses("does not export", venv.chosen)

    for flags in ([], [GNU_LD]):
        plugin = ["rustc", "--package=scenarios", "--example=plugin", "--", *flags]
        workspace.fails("works only in an executable", *plugin)
    script = workspace.folder / SCENARIOS / "build.rs"
    script.rename(script.with_suffix(".off"))
    for flags in ([], [GNU_LD]):
        workspace.fails("needs a build.rs that calls", *least, *flags)
    script.with_suffix(".off").rename(script)

    workspace.edit(re.compile(', "extension-module"'), "")
    config = pyo3_config(venv, workspace.folder)
    for flags in ([], [GNU_LD]):
        workspace.fails("still links to libpython", *least, *flags, **config)


def pyo3_config(venv: Venv, folder: Path) -> dict[str, str]:
    """Have PyO3 built as if it had found this Python."""
    assert venv.library
    name = venv.library.name[len("lib") :].partition(".so")[0]
    (folder / "pyo3.txt").write_text(
        f"implementation=CPython\nversion=3.{venv.minor}\nshared=true\n"
        f"lib_name={name}\nlib_dir={venv.library.parent}\n"
        f"build_flags={'Py_GIL_DISABLED' if venv.free_threaded else ''}\n"
    )
    return {"PYO3_CONFIG_FILE": str(folder / "pyo3.txt")}


def check_natively(workspace: Workspace, profile: str, venvs: Sequence[Venv]) -> None:
    """Run the example on every Python, and the scenarios on the oldest and the newest."""
    example = workspace.program(f"{profile}/pyo3-app")
    scenarios = workspace.program(f"{profile}/scenarios")
    expect(is_from_lld(example), "the default linker is no longer lld")
    check_example(example, venvs)
    oldest, newest = oldest_and_newest(venvs)
    for venv in (oldest, newest):
        check_scenarios(scenarios, venv, workspace.folder)
    unusable = [venv.folder for venv in venvs if venv.problem]
    scenarios.prints("", newest.chosen, "second-choice", *unusable)
    preloaded = {**newest.chosen, "LD_PRELOAD": str(newest.library)}
    scenarios.refuses("it was linked or preloaded", preloaded, "version")


def oldest_and_newest(venvs: Sequence[Venv]) -> tuple[Venv, Venv]:
    usable = sorted((venv for venv in venvs if not venv.problem), key=lambda venv: venv.minor)
    expect(bool(usable), "no interpreter from 3.9 on is installed: run `scripts/test --install`")
    return usable[0], usable[-1]


def is_from_lld(program: Program) -> bool:
    return "LLD" in require("readelf", "--string-dump=.comment", program.command[-1])


def from_packages(workspace: Workspace, venvs: Sequence[Venv]) -> None:
    """Do all that a user does with a package: build, test, and make mistakes."""
    _, venv = oldest_and_newest(venvs)
    workspace.edit(OUR_DEPENDENCY, r'\1 = "*"')
    with (workspace.folder / "Cargo.toml").open("a") as manifest:
        names = distribution.CORE + distribution.FOR_PYO3
        manifest.write(distribution.unpack_packages(names, CACHE, workspace.folder.parent))
    workspace.succeeds("fmt", "--check")
    workspace.succeeds("build", "--bins", "--example=extension")
    check_natively(workspace, "debug", venvs)

    shutil.copy(CACHE / "debug/examples/libextension.so", workspace.folder / "extension.so")
    code = "import extension; print(extension.double([1, 2]))"
    python = Program([venv.folder / "bin/python", "-c", code], workspace.env)
    python.prints("[2, 4]\n", {"PYTHONPATH": str(workspace.folder)})
    for tests in ("--test=user", "--doc"):
        output = workspace.succeeds("test", "--package=scenarios", tests, **venv.chosen)
        expect("ok. 0 passed" not in output, f"cargo test {tests} found nothing")

    workspace.succeeds("rustc", "--package=scenarios", "--bin=scenarios", "--", GNU_LD)
    scenarios = workspace.program("debug/scenarios")
    expect(not is_from_lld(scenarios), "GNU ld was not used")
    check_scenarios(scenarios, venv, workspace.folder)
    check_mistakes(workspace, venv)


def build_release_from_git(workspace: Workspace, *options: str, **env: str) -> None:
    workspace.edit(OUR_DEPENDENCY, rf"\1.git = '{distribution.commit_working_tree(CACHE)}'")
    workspace.edit(PYO3_VERSION, rf"\g<1>{EARLIER_PYO3}")
    workspace.succeeds("build", "--release", "--bins", *options, **env)


def on_arm(workspace: Workspace, venv: Venv) -> None:
    config = pyo3_config(venv, workspace.folder) if venv.free_threaded else {}
    build_release_from_git(workspace, f"--target={Arm.target}", **config)
    example, scenarios = (
        workspace.program(f"{Arm.target}/release/{name}", Arm.runner)
        for name in ("pyo3-app", "scenarios")
    )
    example.prints(example_output(venv), venv.chosen)
    check_scenarios(scenarios, venv, workspace.folder)


def main() -> None:
    """Make the build that the command line names."""
    parser = argparse.ArgumentParser()
    build = parser.add_mutually_exclusive_group().add_argument
    build("--arm", metavar="PYTHON", help="for this interpreter, which is installed")
    build("--release", action="store_true")
    options = parser.parse_args()
    drop_python_variables()
    for name in list(os.environ):
        if name in ("PYTHON_CAPI_PYTHON", "VIRTUAL_ENV", "CONDA_PREFIX") or "PYO3_" in name:
            del os.environ[name]
    os.environ.update({**toolchain.env(), **Arm().env()} if options.arm else {})
    venvs = [Venv.at(folder) for folder in NATIVE.installed_venvs()]
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder))
        try:
            if options.arm:
                on_arm(workspace, Venv.at(Arm.home / "venvs" / options.arm))
            elif options.release:
                build_release_from_git(workspace)
                check_natively(workspace, "release", venvs)
            else:
                from_packages(workspace, venvs)
        except Unavailable as failure:
            sys.exit(str(failure))


if __name__ == "__main__":
    main()
