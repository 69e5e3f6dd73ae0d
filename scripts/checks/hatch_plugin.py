#!/usr/bin/env python3
"""Check the plugin in `hatch/` on small projects. Arguments go to unittest."""

from __future__ import annotations

import json
import shutil
import sys
import unittest
import zipfile
from hashlib import sha256
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from testing import wheel
from testing.distribution import commit_working_tree
from testing.hatch_projects import (
    CALL,
    CDYLIB,
    ENV,
    ONLY_PYTHON,
    PYTHON,
    WRITES_CFG,
    Case,
    helper,
    library,
    manifest,
    pyproject,
)
from testing.install import tool
from testing.shell import require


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
        wanted |= {"python/demo/__init__.py", "python/demo/_native.pyi", "python-capi-files.txt"}
        self.assertEqual(self.names(), wanted)
        self.commit("tracked.log")
        self.assertEqual(self.move_to_sdist(), wanted | {"tracked.log"})

    def test_a_member_that_only_the_root_depends_on(self) -> None:
        root = '[workspace]\n[dependencies]\ndemo.path = "my projéct"'
        self.write({"../Cargo.toml": manifest("program", root), "../src/main.rs": ""})
        self.move_to_sdist()
        self.assertEqual(self.python("-m", "hatchling", "version").strip(), "1.2.3")

    def test_links_become_files(self) -> None:
        forced = '[tool.hatch.build.targets.sdist.force-include]\n"../link" = "forced"'
        self.write(
            {
                "../Cargo.toml": '[workspace]\nmembers = ["my projéct"]',
                "../README.md": "Shared",
                "pyproject.toml": pyproject(rest=forced).replace(
                    "[project]", '[project]\nreadme = "README.md"'
                ),
            }
        )
        links = ["README.md", "LICENSE", "python/demo/data.txt"]
        for name in (*links, "../link"):
            (self.project / name).symlink_to(self.project.parent / "README.md")
        (self.project / "dangling").symlink_to("absent")
        self.move_to_sdist()
        self.assertIn("dangling, which is neither", self.output)
        for name in (*links, "forced"):
            self.assertEqual((self.project / name).read_text(), "Shared")

    def test_vendored_crates(self) -> None:
        config = 'source.crates-io.replace-with = "copies"\nsource.copies.directory = '
        checksums = {"files": {"data.log": sha256(b"vendored").hexdigest()}}
        self.write(
            {
                "../Cargo.toml": '[workspace]\nmembers = ["my projéct"]',
                "../.cargo/config.toml": f'{config}"{self.project.parent}/vendor"',
                "../.gitignore": "*.log",
                **helper("../vendor/dep", text='include_str!("../data.log")'),
                "../vendor/dep/.cargo-checksum.json": json.dumps(checksums),
                "../vendor/dep/data.log": "vendored",
                "../vendor/secret.log": "",
                "Cargo.toml": manifest("demo", f'{CDYLIB}[dependencies]\ndep = "1"'),
                "src/lib.rs": library("dep::TEXT"),
            }
        )
        self.check_refused("make that path relative", "sdist")
        self.write({"../.cargo/config.toml": f'{config}"vendor"'})
        self.assertFalse([name for name in self.move_to_sdist() if "secret" in name])
        self.assertEqual(self.text(self.build("wheel")), '"vendored"')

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


class Ignored(Case):
    """No file whose name has `secret` may be shipped."""

    def check_secrets(self, *wanted: str, target: str = "sdist") -> None:
        names = self.names(target)
        self.assertEqual([name for name in names if "secret" in name], [])
        self.assertLessEqual(set(wanted), names)

    def git(self, *arguments: str) -> None:
        require("git", *arguments, cwd=self.project.parent)

    def test_by_every_gitignore_of_a_workspace(self) -> None:
        self.write(
            {
                "../Cargo.toml": '[workspace]\nmembers = ["my projéct", "core"]',
                "../.gitignore": "secret*\n*.txt",
                ".gitignore": "/dist",
                "python/.gitignore": "*.secret\n!kept.txt",
                "Cargo.toml": manifest("demo", f'{CDYLIB}[dependencies]\ncore.path = "../core"'),
                **helper("../core"),
                **dict.fromkeys(["secret", "../core/secret", "python/demo/a.secret"], ""),
                **dict.fromkeys(["python/demo/kept.txt", "secrets/clone/file"], ""),
            }
        )
        self.git("init", "my projéct/secrets/clone")
        (self.project / "link-to-secret").symlink_to("../core/secret")
        # With no repository, then with nothing added, then with everything added.
        for command in (["version"], ["init"], ["add", "."]):
            self.git(*command)
            self.check_secrets("python/demo/kept.txt", "local-crates/the disk/core/src/lib.rs")
        self.check_secrets("demo/kept.txt", target="wheel")

    def test_though_cargo_includes_them(self) -> None:
        artifacts = '[tool.hatch.build]\nartifacts = ["made.py"]'
        self.write(
            {
                "Cargo.toml": manifest("demo", f'include = ["src", "python"]\n{CDYLIB}'),
                "pyproject.toml": pyproject(rest=artifacts),
                ".gitignore": "secret.py\ntracked.rs\nmade.py",
                **dict.fromkeys(["python/demo/secret.py", "python/demo/made.py"], ""),
                "src/tracked.rs": "",
            }
        )
        self.commit("src/tracked.rs")
        self.write({".git/info/exclude": "secret.rs", "src/secret.rs": ""})
        self.check_secrets("src/tracked.rs", "python/demo/made.py")
        self.assertRegex(self.output, "git ignores.*python/demo/secret.py, src/secret.rs")

    def test_rust_that_cargo_does_not_list_is_named(self) -> None:
        self.write({".gitignore": "made", "src/made/a.rs": "", "src/made/b.rs": ""})
        self.write({"pyproject.toml": pyproject('include = ["src/made/a.rs"]')})
        self.commit()
        self.assertNotIn("src/made/b.rs", self.names())
        self.assertIn("git ignores them: src/made/b.rs.", self.output)

    def test_cargos_exclude_does_not_bind_hatchling(self) -> None:
        rest = f'exclude = ["python"]\n{CDYLIB}[dependencies]\ncore.path = "../core"'
        self.write({"Cargo.toml": manifest("demo", rest), "../core/secret": ""})
        self.write(helper("../core", 'exclude = ["secret"]'))
        self.check_secrets("python/demo/__init__.py")

    def test_in_an_included_folder(self) -> None:
        wanted = ["../proto/a.proto", "../proto/secre.t", "made/a.rs"]
        self.write(
            {
                "pyproject.toml": pyproject('include = ["../proto", "../proto/secre.t", "made"]'),
                ".gitignore": "made",
                "../proto/.gitignore": "secre*",
                **dict.fromkeys([*wanted, "../proto/secret", "made/.hg/secret"], ""),
            }
        )
        self.git("init", "proto")
        self.write({"../proto/.git/secret": ""})
        (self.project / "made/loop").symlink_to(".")
        top = "local-crates/the disk"
        self.check_secrets(
            f"{top}/proto/a.proto", f"{top}/proto/secre.t", f"{top}/my projéct/made/a.rs"
        )

    def test_settings(self) -> None:
        config = ".cargo/config.toml"
        self.write({config: '[registries.own]\ntoken = "made up"'})
        self.check_refused("config.toml holds a token", "sdist")
        exclude = '[tool.hatch.build.targets.sdist]\nexclude = [".cargo"]'
        for ignored, rest in ((".cargo", ""), ("", exclude)):
            self.write({".gitignore": ignored, "pyproject.toml": pyproject(rest=rest)})
            self.assertNotIn(config, self.names())
            self.assertIn("config.toml applies to builds here", self.output)
        self.write({"tools/.cargo/credentials.toml": 'registry.token = "made up"'})
        self.write({"pyproject.toml": pyproject(), ".gitignore": "/.cargo"})
        self.check_refused("credentials.toml holds a token", "sdist")

    def test_not_those_of_an_unpacked_sdist(self) -> None:
        self.write(
            {
                "pyproject.toml": pyproject('include = ["src/made.log"]'),
                ".gitignore": "*.log",
                **dict.fromkeys(["src/made.log", "tracked.log", "src/other.rs"], ""),
            }
        )
        self.commit("tracked.log")
        names = self.move_to_sdist()
        self.write({"secret.log": ""})
        self.assertEqual(self.names(), names)
        self.write({"../.gitignore": "*.rs\n*.py\ndemo-*"})
        self.git("init")
        self.assertEqual(self.names(), names)

    def test_not_a_whole_project(self) -> None:
        self.write({"../.gitignore": "secret\n*", "secret": "", "src/other.rs": ""})
        self.git("init")
        self.check_secrets("src/other.rs", "python/demo/__init__.py")

    def test_when_git_cannot_answer(self) -> None:
        self.write({".git": "not a repository"})
        self.check_refused("git cannot say which files", "sdist")
        self.assertIn("demo/__init__.py", self.names("wheel"))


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

    def test_the_stub_step_imports_from_the_build_environment(self) -> None:
        # The module's `_stub` is that of the Python module `required`.
        source = """
            extern "C" {
                fn PyImport_ImportModule(name: *const u8) -> usize;
                fn PyModule_AddObject(module: usize, name: *const u8, value: usize) -> i32;
                fn PyModule_Create2(definition: *mut usize, api_version: i32) -> usize;
                fn PyObject_GetAttrString(object: usize, name: *const u8) -> usize;
            }
            #[no_mangle] unsafe extern "C" fn PyInit__native() -> usize {
                let required = PyImport_ImportModule(b"required\\0".as_ptr());
                if required == 0 { return 0; }
                let definition = Box::leak(Box::new([0; 13]));
                (definition[0], definition[5]) = (1, b"_native\\0".as_ptr() as usize);
                let module = PyModule_Create2(definition.as_mut_ptr(), 1013);
                let name = b"_stub\\0".as_ptr();
                PyModule_AddObject(module, name, PyObject_GetAttrString(required, name));
                module
            }
        """
        self.write(
            {
                "src/lib.rs": source,
                "pyproject.toml": pyproject('stub = "_stub"'),
                "../packages/required.py": "from tags import _stub",
                # The plugin has a module of this name too.
                "../packages/tags.py": "def _stub(module): return 'x: int'",
            }
        )
        self.build("wheel", PYTHONPATH=str(self.project.parent / "packages"))
        self.assertEqual((self.project / "python/demo/_native.pyi").read_text(), "x: int")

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

    def test_a_package_with_the_modules_name(self) -> None:
        self.write({"pyproject.toml": pyproject().replace('module = "demo._native"', "")})
        self.check_refused('module = "demo.demo"')
        self.write({"pyproject.toml": pyproject(), "python/demo/_native/__init__.py": ""})
        self.check_refused('module = "demo._native._native"', "sdist")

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
