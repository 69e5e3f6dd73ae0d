#!/usr/bin/env python3
"""Check the plugin in `hatch/` on small projects. Arguments go to unittest.

Their crates do not depend on python-capi. Each library has one C function, which returns a text
made from whatever the case is about.
"""

from __future__ import annotations

import os
import shutil
import sys
import tarfile
import tempfile
import unittest
import zipfile
from pathlib import Path
from typing import Mapping

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from testing import wheel
from testing.distribution import commit_working_tree
from testing.install import tool
from testing.shell import require, run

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

    def move_to_sdist(self) -> set[str]:
        """Go on in the unpacked sdist, with nothing else left. Return the names of its files."""
        elsewhere = Path(tempfile.mkdtemp(dir=self.scratch))
        built = self.build("sdist")
        with tarfile.open(built) as archive:
            names = [name.partition("/")[2] for name in archive.getnames()]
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


class Sdist(Case):
    def test_build_gives_the_same_library_as_build_wheel(self) -> None:
        self.write(
            {
                "build.rs": WRITES_CFG,
                "data/table.txt": "table",
                "src/lib.rs": library('(cfg!(scripted), include_str!("../data/table.txt"))'),
                # cargo's files are there whatever hatchling selects.
                "pyproject.toml": ONLY_PYTHON,
            }
        )
        libraries = []
        for options in (["--wheel"], []):
            self.python("-m", "build", "--no-isolation", *options)
            (built,) = self.project.glob("dist/*.whl")
            self.assertEqual(self.text(built), '(true, "table")')
            with zipfile.ZipFile(built) as archive:
                libraries.append(archive.read("demo/_native.so"))
            built.unlink()
        self.assertTrue(libraries[0] == libraries[1], "the libraries differ")

    def test_targets_that_cargo_would_not_package(self) -> None:
        rest = f'include = ["src", "examples/found.rs"]\n{CDYLIB}[[example]]\nname = "declared"'
        self.write(
            {
                "Cargo.toml": manifest("demo", rest),
                "build.rs": WRITES_CFG,
                "examples/declared.rs": "fn main() {}",
                "examples/found.rs": "fn main() {}",
                "src/lib.rs": library("cfg!(scripted)"),
                "pyproject.toml": ONLY_PYTHON,
            }
        )
        names = self.check_both_ways("true")
        self.assertLessEqual({"examples/declared.rs", "examples/found.rs", "Cargo.lock"}, names)

    def test_path_crates_inside_and_outside(self) -> None:
        far = self.project.parent / "far away/absolute"
        rest = f"""{CDYLIB}
            [workspace]
            [dependencies]
            inside.path = "crates/inside"
            renamed = {{ package = "outside", path = '../a/outside' }}
            patched = "1"
            [target.'cfg(unix)'.dependencies.absolute]
            path = "{far}"
            [dev-dependencies]
            for_tests = {{ path = "../for_tests" }}
            [patch.crates-io]
            patched = {{ path = "../patched" }}
        """
        needs_twin = '[dependencies]\ntwin = { path = "../../b/outside" }'
        self.write(
            {
                "Cargo.toml": manifest("demo", rest),
                "src/lib.rs": library(
                    "[inside::TEXT, renamed::TEXT, absolute::TEXT, patched::TEXT]"
                ),
                **helper("crates/inside"),
                **helper("../a/outside", needs_twin, "twin::TEXT"),
                # Another crate in a folder of the same name.
                "../b/outside/Cargo.toml": manifest("twin"),
                "../b/outside/src/lib.rs": 'pub const TEXT: &str = include_str!("../link.txt");',
                "../b/linked.txt": "linked",
                **helper(str(far)),
                **helper("../for_tests"),
                **helper("../patched"),
            }
        )
        (self.project / "../b/outside/link.txt").symlink_to("../linked.txt")
        names = self.check_both_ways('["inside", "linked", "absolute", "patched"]')
        self.assertIn("crates/inside/src/lib.rs", names)
        self.assertNotIn(str(self.scratch), (self.project / "Cargo.toml").read_text())

    def test_a_dependency_in_another_workspace(self) -> None:
        root = '[workspace]\nmembers = ["*"]\npackage.version = "7.0.0"\ndependencies.b.path = "b"'
        text = 'pub const TEXT: [&str; 2] = [env!("CARGO_PKG_VERSION"), b::TEXT];'
        inherits = "[dependencies]\nb.workspace = true"
        rest = f'{CDYLIB}[workspace]\n[dependencies]\na.path = "../other/a"'
        self.write(
            {
                "Cargo.toml": manifest("demo", rest),
                "src/lib.rs": library("a::TEXT"),
                "../other/Cargo.toml": root,
                "../other/a/Cargo.toml": manifest("a", inherits, "version.workspace = true"),
                "../other/a/src/lib.rs": text,
                **helper("../other/b"),
                **helper("../other/unused"),
            }
        )
        names = self.check_both_ways('["7.0.0", "b"]')
        self.assertFalse([name for name in names if "unused" in name])

    def test_a_member_of_a_workspace(self) -> None:
        # The root's edition chooses the resolver that keeps a build-dependency's features apart.
        root = """
            [workspace]
            members = ["my projéct", "core_crate", "unused"]
            default-members = ["unused"]
            package.version = "2.0.0-rc.1"
            dependencies.core_crate.path = "core_crate"
            [profile.release]
            debug-assertions = true
        """
        rest = f"""{CDYLIB}
            [dependencies]
            core_crate.workspace = true
            [build-dependencies]
            core_crate = {{ workspace = true, features = ["extra"] }}
        """
        parts = 'cfg!(debug_assertions), env!("SETTING"), include_str!("../../shared.txt")'
        features = 'if cfg!(feature = "extra") { "unified" } else { "apart" }'
        self.write(
            {
                "../Cargo.toml": manifest("private_program", root),
                "../src/main.rs": "fn main() {}",
                "../.cargo/config.toml": '[env]\nSETTING = "set"',
                "../shared.txt": "shared",
                **helper("../core_crate", "[features]\nextra = []", features),
                **helper("../unused"),
                "Cargo.toml": manifest("demo", rest, "version.workspace = true"),
                "src/lib.rs": library(f"({parts}, core_crate::TEXT)"),
                "pyproject.toml": pyproject('include = ["../shared.txt"]'),
            }
        )
        names = self.check_both_ways('(true, "set", "shared", "apart")')
        self.assertEqual(self.project.name, "demo-2.0.0rc1")
        self.assertIn("local-crates/the disk/Cargo.lock", names)
        self.assertFalse(
            [it for it in names if "unused" in it or "main.rs" in it or it[:4] == "src/"]
        )
        # An sdist of the sdist.
        self.assertEqual(self.move_to_sdist(), names)

    def test_a_workspace_inside_the_project(self) -> None:
        shutil.rmtree(self.project / "src")
        rest = f'{CDYLIB}[dependencies]\nplain.path = "../plain"'
        self.write(
            {
                "Cargo.toml": '[workspace]\nmembers = ["crates/*"]\npackage.version = "3.1.0"',
                "crates/py/Cargo.toml": manifest("demo", rest, "version.workspace = true"),
                "crates/py/src/lib.rs": library("plain::TEXT"),
                **helper("crates/plain"),
            }
        )
        self.check_refused("has no [package]: set `manifest-path`")
        self.write({"pyproject.toml": pyproject('manifest-path = "crates/py/Cargo.toml"')})
        self.assertIn("crates/py/src/lib.rs", self.check_both_ways('"plain"'))
        self.assertEqual(self.project.name, "demo-3.1.0")

    def test_what_is_left_out_with_and_without_git(self) -> None:
        exclude = '[tool.hatch.build.targets.sdist]\nexclude = ["private.txt"]'
        unwanted = ["private.txt", "notes.log", "target/old", "python/demo/_native.so"]
        self.write(dict.fromkeys([*unwanted, "tracked.log", "python/demo/_native.pyi"], ""))
        self.write({".gitignore": "*.log\n*.pyi", "pyproject.toml": pyproject(rest=exclude)})
        wanted = {".gitignore", "Cargo.toml", "PKG-INFO", "pyproject.toml", "src/lib.rs"}
        wanted |= {"python/demo/__init__.py", "python/demo/_native.pyi"}
        with tarfile.open(self.build("sdist")) as archive:
            self.assertEqual({name.partition("/")[2] for name in archive.getnames()}, wanted)
        self.commit("tracked.log")
        self.assertEqual(self.move_to_sdist(), wanted | {"tracked.log"})

    def test_a_shared_target_folder_gives_no_old_library(self) -> None:
        self.move_to_sdist()
        self.assertEqual(self.text(self.build("wheel")), '"plain"')
        self.setUp()
        self.write({"src/lib.rs": library('"changed"')})
        self.move_to_sdist()
        self.assertEqual(self.text(self.build("wheel")), '"changed"')

    def test_warnings(self) -> None:
        self.build("sdist")
        self.assertNotIn("warning", self.output)
        by_path = pyproject().replace('-hatch"', '-hatch @ file:///plugin"')
        self.write({"pyproject.toml": by_path, "../.cargo/config.toml": ""})
        self.build("sdist")
        self.assertIn("builds only where file:///plugin exists", self.output)
        self.assertIn("config.toml applies to builds here", self.output)


class Version(Case):
    def version(self, line: str) -> str:
        self.write({"Cargo.toml": manifest("demo", CDYLIB, line)})
        return self.python("-m", "hatchling", "version").strip()

    def test_not_that_of_a_dependency(self) -> None:
        first = '[dependencies.log]\nversion = "0.4"\n[workspace.package]\nversion = "5.6.7"\n'
        self.write({"Cargo.toml": first + manifest("demo", CDYLIB, "version.workspace = true")})
        self.assertEqual(self.build("sdist").name, "demo-5.6.7.tar.gz")

    def test_pre_releases(self) -> None:
        for cargo, python in (
            ("1.0.0-alpha.1", "1.0.0a1"),
            ("1.0.0-beta", "1.0.0b0"),
            ("1.0.0-dev.3+git.abc", "1.0.0.dev3+git.abc"),
        ):
            self.assertEqual(self.version(f'version = "{cargo}"'), python)

    def test_those_that_python_lacks(self) -> None:
        for line, message in (
            ('version = "1.0.0-1"', "no version that means 1.0.0-1"),
            ('version = "1.0.0-nightly"', "no version that means 1.0.0-nightly"),
            ("", "has no version"),
        ):
            self.write({"Cargo.toml": manifest("demo", CDYLIB, line)})
            self.check_refused(message)


class Wheel(Case):
    def test_features_and_profile(self) -> None:
        features = '[features]\ndefault = ["a"]\na = []\nb = []'
        options = 'features = ["b"]\ndefault-features = false\nprofile = "dev"'
        text = '[cfg!(feature = "a"), cfg!(feature = "b"), cfg!(debug_assertions)]'
        self.write({"Cargo.toml": manifest("demo", CDYLIB + features), "src/lib.rs": library(text)})
        self.assertEqual(self.text(self.build("wheel")), "[true, false, false]")
        self.write({"pyproject.toml": pyproject(options)})
        self.assertEqual(self.text(self.build("wheel")), "[false, true, true]")

    def test_editable(self) -> None:
        in_source = self.project / "python/demo/_native.so"
        for text in ('"first"', '"second"'):
            self.write({"src/lib.rs": library(text)})
            with zipfile.ZipFile(self.build("wheel:editable")) as archive:
                self.assertNotIn("demo/_native.so", archive.namelist())
            self.assertEqual(self.python("-c", CALL, in_source), text)
        # What that left must not reach a wheel.
        self.write({"src/lib.rs": library('"third"'), "python/demo/_native.pyd": ""})
        built = self.build("wheel")
        self.assertEqual(self.text(built), '"third"')
        with zipfile.ZipFile(built) as archive:
            names = [name for name in archive.namelist() if name.startswith("demo/")]
        self.assertEqual(sorted(names), ["demo/__init__.py", "demo/_native.so"])

    def test_the_plugin_from_git_and_no_python_code(self) -> None:
        url = f"git+{commit_working_tree(self.scratch)}#subdirectory=hatch"
        bare = pyproject().partition("module =")[0].replace('-hatch"', f'-hatch @ {url}"')
        shutil.rmtree(self.project / "python")
        rest = f'{CDYLIB}name = "_native"'
        self.write({"pyproject.toml": bare, "Cargo.toml": manifest("demo", rest)})
        require(tool("uv"), "build", "--python", PYTHON, cwd=self.project, env=ENV)
        (built,) = self.project.glob("dist/*.whl")
        self.assertEqual(self.text(built, "_native.so"), '"plain"')

    def test_the_target_in_cargos_settings_chooses_the_tag(self) -> None:
        host = require("cargo", "-vV").split("host: ")[1].split()[0]
        self.write(
            {
                ".cargo/config.toml": f'build.target = "{host}"',
                "pyproject.toml": pyproject(f'platform-tags = {{ "{host}" = "own_tag" }}'),
            }
        )
        self.assertEqual(self.build("wheel").name, "demo-1.2.3-py3-none-own_tag.whl")

    def test_tags_of_targets_that_cannot_be_built_here(self) -> None:
        program = """if True:
            from python_capi_hatch.tags import Library, platform_tag
            for cpu in ("aarch64", "x86_64"):
                print(platform_tag(Library(None, f"{cpu}-apple-darwin", False), {}))
        """
        for oldest, tags in (
            ("10.9", ["macosx_11_0_arm64", "macosx_10_12_x86_64"]),
            ("10.15", ["macosx_11_0_arm64", "macosx_10_15_x86_64"]),
            ("13", ["macosx_13_0_arm64", "macosx_13_0_x86_64"]),
        ):
            output = self.python("-c", program, MACOSX_DEPLOYMENT_TARGET=oldest)
            self.assertEqual(output.split(), tags)


class Mistakes(Case):
    def test_in_pyproject(self) -> None:
        plain = pyproject()
        for text, message in (
            (pyproject('feature = ["a"]'), "has no key `feature`"),
            (pyproject('features = "a"'), "must be a list of strings"),
            (pyproject('features = ["absent"]'), "`cargo build` failed"),
            (pyproject('manifest-path = "rust/Cargo.toml"'), "there is no file"),
            (pyproject('stub = "_stub"'), "calling demo._native._stub for the stub failed"),
            (plain.replace("demo._native", "demo/_native"), "must be a name to import"),
            (plain.replace("demo._native", "demo._other"), "`extension!(_other, ...)`"),
            (plain.replace('packages = ["python/demo"]', ""), 'packages = ["python/demo"]'),
            (plain.replace("build.hooks", "build.targets.wheel.hooks"), "and nowhere else"),
        ):
            self.write({"pyproject.toml": text})
            self.check_refused(message)
        self.write({"pyproject.toml": pyproject('include = ["absent"]')})
        self.check_refused("names absent, but there is no file", "sdist")

    def test_elsewhere(self) -> None:
        self.check_refused("needs cargo on PATH", PATH=str(self.scratch))
        self.write({"Cargo.toml.orig": ""})
        self.check_refused("delete its Cargo.toml.orig", "sdist")
        self.write({".cargo/config.toml": 'patch.crates-io.log.path = "../log"'})
        self.check_refused("config.toml replaces crates by path", "sdist")
        self.write({"python/demo/_native.abi3.so": ""})
        self.check_refused("_native.abi3.so in place of the new library")
        self.write({"Cargo.toml": manifest("demo")})
        self.check_refused('needs `crate-type = ["cdylib"]`')


if __name__ == "__main__":
    wheel.install_tools()
    unittest.main()
