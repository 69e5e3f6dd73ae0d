"""Small projects for the plugin in `hatch/`, and a test case that builds them.

Their crates do not depend on python-capi. Each library has one C function, which returns a text
made from whatever the case is about.
"""

from __future__ import annotations

import os
import shutil
import tarfile
import tempfile
import unittest
import zipfile
from pathlib import Path
from typing import Mapping

from . import wheel
from .shell import require, run

PYTHON = wheel.TOOLS / "python"
# One for all cases, as a user may have one for all projects.
ENV = {"CARGO_TARGET_DIR": str(wheel.CACHE / "plugin-target"), "CARGO_NET_OFFLINE": "true"}
CALL = """
import ctypes, sys
text = ctypes.CDLL(sys.argv[1]).text
text.restype = ctypes.c_char_p
print(text().decode(), end="")
"""
CDYLIB = '[lib]\ncrate-type = ["cdylib"]\n'
WRITES_CFG = 'fn main() { println!("cargo::rustc-cfg=scripted"); }'


def manifest(name: str, rest: str = "", version: str = 'version = "1.2.3"') -> str:
    return f'[package]\nname = "{name}"\nedition = "2021"\n{version}\n{rest}\n'


def library(text: str = '"plain"') -> str:
    return f"""
        #![allow(unexpected_cfgs)]
        #[no_mangle] extern "C" fn PyInit__native() {{}}
        #[no_mangle] extern "C" fn text() -> *const std::ffi::c_char {{
            std::ffi::CString::new(format!("{{:?}}", {text})).unwrap().into_raw()
        }}
    """


def pyproject(options: str = "", rest: str = "") -> str:
    return f"""
        [build-system]
        requires = ["hatchling", "python-capi-hatch"]
        build-backend = "hatchling.build"
        [project]
        name = "demo"
        dynamic = ["version"]
        [tool.hatch.version]
        source = "python-capi"
        [tool.hatch.build.hooks.python-capi]
        module = "demo._native"
        {options}
        [tool.hatch.build.targets.wheel]
        packages = ["python/demo"]
        {rest}
    """


def helper(folder: str, rest: str = "", text: str = "") -> dict[str, str]:
    """A crate whose `TEXT` is its name, unless given."""
    name = Path(folder).name
    text = text or f'"{name}"'
    return {
        f"{folder}/Cargo.toml": manifest(name, rest),
        f"{folder}/src/lib.rs": f"pub const TEXT: &str = {text};",
    }


ONLY_PYTHON = pyproject(rest='[tool.hatch.build.targets.sdist]\nonly-include = ["python"]')


class Case(unittest.TestCase):
    """Starts with a plain project. Its parent folder stands for the rest of the author's disk."""

    maxDiff = None

    def setUp(self) -> None:
        # Outside the checkout, whose workspace and git would take the projects in.
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.scratch = Path(scratch.name).resolve()
        self.project = self.scratch / "the disk/my projéct"
        self.write(
            {
                "pyproject.toml": pyproject(),
                "Cargo.toml": manifest("demo", CDYLIB),
                "src/lib.rs": library(),
                "python/demo/__init__.py": "",
            }
        )

    def write(self, files: Mapping[str, str]) -> None:
        for name, text in files.items():
            file = Path(os.path.normpath(self.project / name))
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(text.encode())

    def commit(self, *ignored_files: str) -> None:
        git = ["git", "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
        require(*git, "init", cwd=self.project)
        require(*git, "add", "--all", cwd=self.project)
        require(*git, "add", "--force", "Cargo.toml", *ignored_files, cwd=self.project)
        require(*git, "commit", "--no-verify", "--message=All", cwd=self.project)

    def python(self, *arguments: str | Path, **env: str) -> str:
        return require(PYTHON, *arguments, cwd=self.project, env={**ENV, **env})

    def build(self, target: str, **env: str) -> Path:
        """Build into an empty `dist`, in one process, which is quicker than `python -m build`."""
        shutil.rmtree(self.project / "dist", ignore_errors=True)
        self.output = self.python("-m", "hatchling", "build", "--target", target, **env)
        (built,) = self.project.glob("dist/*")
        return built

    def names(self, target: str = "sdist") -> set[str]:
        """Build, and return the names of the archive's files."""
        built = self.build(target)
        if target == "wheel":
            with zipfile.ZipFile(built) as wheel_archive:
                return set(wheel_archive.namelist())
        with tarfile.open(built) as archive:
            return {name.partition("/")[2] for name in archive.getnames()}

    def move_to_sdist(self) -> set[str]:
        """Go on in the unpacked sdist, with nothing else left. Return the names of its files."""
        elsewhere = Path(tempfile.mkdtemp(dir=self.scratch))
        built = self.build("sdist")
        with tarfile.open(built) as archive:
            names = [name.partition("/")[2] for name in archive.getnames()]
            self.assertEqual([it.name for it in archive if not it.isfile()], [])
        self.assertEqual(sorted(names), sorted(set(names)))
        require("tar", "xf", built, "-C", elsewhere)
        for other in set(self.scratch.iterdir()) - {elsewhere}:
            shutil.rmtree(other)
        (self.project,) = elsewhere.iterdir()
        return set(names)

    def text(self, built: Path, name: str = "demo/_native.so") -> str:
        with zipfile.ZipFile(built) as archive:
            return self.python("-I", "-S", "-c", CALL, archive.extract(name, self.scratch / "out"))

    def check_both_ways(self, text: str) -> set[str]:
        """Check the library of the project and that of its sdist. Return the sdist's names."""
        self.assertEqual(self.text(self.build("wheel")), text)
        names = self.move_to_sdist()
        self.assertEqual(self.text(self.build("wheel")), text)
        return names

    def check_refused(self, message: str, target: str = "wheel", **env: str) -> None:
        command = [str(PYTHON), "-m", "hatchling", "build", "--target", target]
        ok, output = run(command, seconds=120, cwd=self.project, env={**ENV, **env})
        self.assertFalse(ok, output)
        self.assertIn(message, output.partition("error: python-capi-hatch: ")[2], output)
