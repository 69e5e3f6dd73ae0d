"""Build the extension with cargo, write its stub, and tag the wheel for every Python 3."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sysconfig
import tempfile
from importlib.machinery import ExtensionFileLoader, ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# A wheel's platform tag, by Rust's target. For macOS it has the oldest version that Rust supports.
PLATFORMS = {
    "aarch64-apple-darwin": "macosx_11_0_arm64",
    "x86_64-apple-darwin": "macosx_10_12_x86_64",
    "aarch64-pc-windows-msvc": "win_arm64",
    "x86_64-pc-windows-msvc": "win_amd64",
    "x86_64-pc-windows-gnu": "win_amd64",
    "aarch64-unknown-linux-gnu": "linux_aarch64",
    "x86_64-unknown-linux-gnu": "linux_x86_64",
}


class CargoHook(BuildHookInterface):  # type: ignore[type-arg]
    """Set `CARGO_BUILD_TARGET` to build for another platform."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if self.target_name == "sdist":
            build_data["force_include"][self.movable_manifest()] = "Cargo.toml"
            return
        host = self.run("rustc", "-vV").split("host: ")[1].split()[0]
        target = os.environ.get("CARGO_BUILD_TARGET", host)
        if target not in PLATFORMS and target != host:
            raise ValueError(f"add the wheel tag of {target} to PLATFORMS in hatch_build.py")
        platform = PLATFORMS.get(target) or re.sub(r"\W", "_", sysconfig.get_platform())

        library = self.build_library()
        file = self.config["module"].replace(".", "/") + (".pyd" if "windows" in target else ".so")
        in_source = Path(self.root, "python", file)
        # A library for another platform cannot run here, and gets the stub that was last written.
        if target == host:
            in_source.with_suffix(".pyi").write_bytes(self.stub(library).encode())
        if version == "editable":
            # Writing into the old file would crash a Python that has it loaded.
            os.replace(shutil.copy(library, f"{in_source}.new"), in_source)
        else:
            build_data["force_include"][library] = file
            build_data.update(tag=f"py3-none-{platform}", pure_python=False)

    def run(self, *command: str) -> str:
        if not shutil.which(command[0]):
            raise OSError(f"building needs {command[0]} on PATH: install Rust")
        return subprocess.check_output(command, cwd=self.root, encoding="utf-8")

    def build_library(self) -> str:
        """Return the path of the built library."""
        cargo = ["cargo", "build", "--lib", "--release", "--message-format=json-render-diagnostics"]
        messages = [json.loads(line) for line in self.run(*cargo).split("\n") if line[:1] == "{"]
        # The package's own artifact comes after those of its dependencies.
        files: list[str] = [each["filenames"] for each in messages if "filenames" in each][-1]
        for file in files:
            if file.endswith((".so", ".dylib", ".dll")):
                return file
        raise ValueError('Cargo.toml needs `crate-type = ["cdylib"]` under [lib]')

    def stub(self, library: str) -> str:
        loader = ExtensionFileLoader(self.config["module"], library)
        module = module_from_spec(ModuleSpec(loader.name, loader, origin=library))
        loader.exec_module(module)
        return str(module._stub(module))

    def movable_manifest(self) -> str:
        """An sdist is unpacked elsewhere, so make a dependency's `path = "../x"` absolute."""

        def absolute(path: re.Match[str]) -> str:
            return json.dumps(str(Path(self.root, path[1]).resolve()), ensure_ascii=False)

        text = Path(self.root, "Cargo.toml").read_text(encoding="utf-8")
        # It lives as long as this hook, until the archive is written.
        self.scratch = tempfile.TemporaryDirectory()
        copy = Path(self.scratch.name, "Cargo.toml")
        copy.write_text(re.sub(r'(?<=path = )"(\.\.[^"]*)"', absolute, text), encoding="utf-8")
        return str(copy)
