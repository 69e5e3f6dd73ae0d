"""Run CPython's regression suite, as Debian packages it, under its executable and under a host.

Run as `python3 -m testing.regression [test_NAME ...]`, from `scripts`. It names each test whose
result differs. Results stay in `target/regression`, so that a run can be resumed.
"""

from __future__ import annotations

import os
import re
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

from .binaries import WHOLE_WORKSPACE
from .shell import ROOT, drop_python_variables, require, run
from .sources import debian

HOME = ROOT / "target/regression"
# These take most of the suite's time, and spend it in other processes, compilers or arithmetic.
SLOW = re.compile(
    r"test_(compileall|concurrent_futures|distutils|gdb|lib2to3|multiprocessing_(forkserver|spawn)"
    r"|peg_generator|regrtest|tokenize|tools|unparse|venv)$"
)
# A network namespace does not confine these sockets.
IGNORED = ["--ignore", "*VSOCK*"]
# The tests get a network of their own, which leads nowhere, and no rights over the machine.
CONFINED = [
    "unshare",
    "--map-root-user",
    "--net",
    "sh",
    "-c",
    'ip link set lo up && exec "$@"',
    "-",
]


def _results(python: Path, host: str | None, name: str) -> dict[str, str]:
    """Run one file of tests in a new process, and give the outcome of each."""
    report = HOME / ("host" if host else "executable") / f"{name}.xml"
    log = report.with_suffix(".log")
    if not log.exists():
        report.parent.mkdir(exist_ok=True)
        arguments = ["regrtest", "--verbose3", "--junit-xml", str(report), *IGNORED, name]
        code = f"import sys; sys.argv = {arguments}; from test.libregrtest import main; main()"
        command = [*CONFINED, *([host] if host else [str(python), "-c"]), code]
        env = {"PYTHON_CAPI_PYTHON": str(python)}
        with tempfile.TemporaryDirectory() as folder:
            log.write_text(run(command, seconds=900, cwd=Path(folder), env=env).output)
    if not report.exists():
        return {name: "no report"}
    outcomes = {}
    for case in ElementTree.parse(report).iter("testcase"):
        marks = [it.tag for it in case if it.tag in ("error", "failure", "skipped")]
        outcomes[case.get("name", name)] = marks[0] if marks else "passed"
    return outcomes


def main() -> int:
    """Run both sides, and compare."""
    drop_python_variables()
    prefix = HOME / "debian"
    if not prefix.exists():
        debian("", prefix, "lib{}-testsuite")
    (python,) = prefix.glob("usr/bin/python3.*[0-9]")
    files = sorted(prefix.glob("usr/lib/python3.*/test/test_*"))
    usual = [it.stem for it in files if it.suffix in ("", ".py") and not SLOW.match(it.stem)]
    names = sys.argv[1:] or usual
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        plain = list(pool.map(lambda name: _results(python, None, name), names))
        require("cargo", "build", *WHOLE_WORKSPACE, "--example=run_code")
        host = str(ROOT / "target/debug/examples/run_code")
        hosted = list(pool.map(lambda name: _results(python, host, name), names))
    differences = 0
    for one, other in zip(plain, hosted):
        for test in sorted(it for it in {*one, *other} if one.get(it) != other.get(it)):
            print(f"{test}: {one.get(test)} under the executable, {other.get(test)} under a host")
            differences += 1
    counts = Counter(outcome for file in plain for outcome in file.values())
    print(f"{len(names)} files; under the executable {dict(counts)}; {differences} differences")
    return differences > 0


if __name__ == "__main__":
    sys.exit(main())
