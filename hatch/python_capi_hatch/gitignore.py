"""Which paths git ignores, or would if there were a repository."""

from __future__ import annotations

import contextlib
import functools
import os
import subprocess
from pathlib import Path
from typing import Sequence

from pathspec import GitIgnoreSpec

from .messages import fail
from .options import Options

# git sets these for its hooks. They would make it answer for another repository.
REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE")


class GitIgnore:
    """Unless `needs_git`, the .gitignore files stand in for a git that is absent or fails."""

    def __init__(self, options: Options, *, needs_git: bool) -> None:
        # The rules of the place where an sdist was unpacked are not its author's.
        self._top = options.project.resolve() if options.is_sdist else None
        self._needs_git = needs_git
        self._processes: dict[Path, subprocess.Popen[bytes]] = {}
        self._answers: dict[tuple[Path, Path], bool | None] = {}
        self._rules: dict[tuple[Path, Path], list[str]] = {}

    def close(self) -> None:
        for process in self._processes.values():
            process.communicate()

    def ignores(self, path: Path, root: Path) -> bool:
        """Judge a path and its target. A rule that ignores all of `root` does not count."""
        places = {path.parent.resolve() / path.name, Path(os.path.realpath(path))}
        return any(self._ignores(place, root.resolve()) for place in places)

    def _ignores(self, path: Path, root: Path) -> bool:
        folders = []
        for folder in path.parents:
            folders.append(folder)
            if (folder / ".git").exists():
                ignores_root = folder in root.parents and self._ask_git(folder, root)
                answer = None if ignores_root else self._ask_git(folder, path)
                if answer is not None:
                    return answer
                break
            if folder == self._top:
                break
        is_ignored = False
        for folder in reversed(folders):
            # Starting from `*` lets a `!` undo a rule from further up.
            lines = ["*"] * is_ignored + self._read_rules(folder, root)
            is_ignored = bool(lines) and _matches(lines, path, folder)
        return is_ignored

    def _read_rules(self, folder: Path, root: Path) -> list[str]:
        if (folder, root) not in self._rules:
            file = folder / ".gitignore"
            text = file.read_text("utf-8-sig", "surrogateescape") if os.path.isfile(file) else ""
            self._rules[folder, root] = [
                line
                for line in text.splitlines()
                if not (folder in root.parents and _matches([line], root, folder))
            ]
        return self._rules[folder, root]

    def _ask_git(self, repository: Path, path: Path) -> bool | None:
        """git also knows which files it tracks, and the rules that are in no .gitignore."""
        if (repository, path) not in self._answers:
            answer = None
            with contextlib.suppress(OSError):
                answer = self._check_ignore(repository, path)
            if answer is None and self._needs_git:
                fail(
                    f"git cannot say which files of {repository} it ignores: "
                    "put git on PATH, or mend what it reports above"
                )
            self._answers[repository, path] = answer
        return self._answers[repository, path]

    def _check_ignore(self, repository: Path, path: Path) -> bool | None:
        if repository not in self._processes:
            env = {key: it for key, it in os.environ.items() if key not in REPOSITORY_VARIABLES}
            self._processes[repository] = subprocess.Popen(
                ["git", "check-ignore", "--stdin", "-z", "--verbose", "--non-matching"],
                bufsize=0,
                cwd=repository,
                env={**env, "GIT_FLUSH": "1"},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
            )
        process = self._processes[repository]
        assert process.stdin and process.stdout
        # Without `./`, a name that starts with a colon has a meaning to git.
        process.stdin.write(os.fsencode(f"./{path.relative_to(repository).as_posix()}\0"))
        # The answer's fields are the rule's file, its line, the rule and the path.
        answer = b""
        while answer.count(b"\0") < 4:
            more = process.stdout.read(4096)
            if not more:
                return None
            answer += more
        return answer.split(b"\0")[2][:1] not in (b"", b"!")


def _matches(lines: Sequence[str], path: Path, folder: Path) -> bool:
    name = path.relative_to(folder).as_posix() + "/" * path.is_dir()
    return _compile(*lines).match_file(name)


@functools.lru_cache(maxsize=None)
def _compile(*lines: str) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(lines)
