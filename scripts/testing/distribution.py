"""The crates as a stranger gets them, packaged or from git, and a PATH with no Python."""

from __future__ import annotations

import os
import shutil
import sys
from pathlib import Path
from typing import Sequence

from .shell import ROOT, require

CORE = ("python-capi", "python-capi-macros", "python-capi-manifest")
FOR_PYO3 = ("python-capi-pyo3", "python-capi-pyo3-build")


def unpack_packages(names: Sequence[str], cache: Path, scratch: Path) -> str:
    """Package the workspace, and return the part of Cargo.toml that takes `names` from there."""
    shutil.rmtree(cache / "package", ignore_errors=True)
    package = ["cargo", "package", "--workspace", "--allow-dirty", "--no-verify"]
    require(*package, "--target-dir", cache)
    lines = ["[patch.crates-io]"]
    for name in names:
        (archive,) = cache.glob(f"package/{name}-[0-9]*.crate")
        # `m` dates the files now; with the archive's fixed date cargo would reuse an old build.
        require("tar", "xmf", archive, "-C", scratch)
        lines.append(f"{name} = {{ path = '{scratch / archive.stem}' }}")
    return "\n".join(lines)


def commit_working_tree(cache: Path) -> str:
    """Commit the working tree to a repository of its own, and return that one's URL."""
    repository = cache / "repository"
    shutil.rmtree(repository, ignore_errors=True)
    require("git", "init", "--quiet", repository)
    git = ["git", f"--git-dir={repository}/.git", f"--work-tree={ROOT}"]
    require(*git, "add", "--all")
    anyone = ["-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    require(*git, *anyone, "commit", "--quiet", "--no-verify", "--message=The working tree")
    return repository.as_uri()


def path_without_python(scratch: Path) -> str:
    """Make a folder with every program on PATH, except Python's."""
    folder = scratch / "bin"
    folder.mkdir()
    for program in (p for entry in os.get_exec_path() for p in Path(entry).resolve().glob("*")):
        link = folder / program.name
        if not (program.name.startswith(("py", "pip")) or link.is_symlink()):
            link.symlink_to(program)
    return str(folder)


def expect(condition: bool, complaint: str) -> None:
    """Fail the check unless `condition` holds."""
    if not condition:
        sys.exit(complaint)
