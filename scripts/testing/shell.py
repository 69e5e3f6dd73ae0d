"""Run a command under a time limit."""

from __future__ import annotations

import contextlib
import fcntl
import os
import select
import signal
import subprocess
import time
from pathlib import Path
from typing import Iterator, Mapping, NamedTuple, Sequence

ROOT = Path(__file__).resolve().parents[2]

_running: set[int] = set()


class Unavailable(Exception):
    """This machine cannot provide an interpreter, a package or a tool."""


class Outcome(NamedTuple):
    """How a command ended, and what it wrote to both streams."""

    ok: bool
    output: str


def drop_python_variables() -> None:
    """Keep the caller's `PYTHON*` variables from every job, but for this project's own switches.

    They change what the tests can see: `PYTHONUNBUFFERED` hides every fault of flushing.
    """
    for name in list(os.environ):
        if name.startswith("PYTHON") and not name.startswith("PYTHON_CAPI_"):
            del os.environ[name]


def run(
    command: Sequence[str | Path],
    *,
    seconds: int,
    cwd: Path = ROOT,
    env: Mapping[str, str] | None = None,
) -> Outcome:
    """Run `command` with `env` added to the environment, and end whatever it leaves running."""
    try:
        # A pipe and not a file, with which Python does not start under Wine.
        process = subprocess.Popen(
            [str(word) for word in command],
            cwd=cwd,
            env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    except OSError as error:
        return Outcome(False, f"cannot run {command[0]}: {error.strerror}")
    _running.add(process.pid)
    with process:
        try:
            output = _read_until_exit(process, seconds).decode(errors="replace")
            status = process.poll()
        finally:
            _kill_group(process.pid)
            _running.discard(process.pid)
    if status is None:
        return Outcome(False, f"{output}\nstopped after {seconds} s")
    return Outcome(status == 0, output + (f"\nended by signal {-status}" if status < 0 else ""))


def _read_until_exit(process: subprocess.Popen[bytes], seconds: int) -> bytes:
    """Do not wait for the end of the output: a stray grandchild may keep the pipe open."""
    assert process.stdout is not None
    pipe, chunks, deadline = process.stdout.fileno(), [], time.monotonic() + seconds
    while time.monotonic() < deadline:
        has_ended = process.poll() is not None
        if select.select([pipe], [], [], 0 if has_ended else 0.05)[0]:
            chunks.append(os.read(pipe, 1 << 16))
            if not chunks[-1]:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(deadline - time.monotonic())
                break
        elif has_ended:
            break
    return b"".join(chunks)


def require(
    *command: str | Path, cwd: Path = ROOT, env: Mapping[str, str] | None = None, seconds: int = 600
) -> str:
    """Return the output of `command`, or raise `Unavailable` with the end of it."""
    ok, output = run(command, seconds=seconds, cwd=cwd, env=env)
    if not ok:
        last_lines = output.strip().splitlines()[-8:]
        raise Unavailable(f"{Path(command[0]).name} failed: " + "\n    ".join(last_lines))
    return output


@contextlib.contextmanager
def locked(folder: Path, name: str) -> Iterator[None]:
    """Be alone in installing `name`: several checkouts may share `folder` through a link."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / f".{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def stop_all() -> None:
    """End the commands that other threads are running; Ctrl-C does not reach their sessions."""
    for group in list(_running):
        _kill_group(group)


def _kill_group(group: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)
