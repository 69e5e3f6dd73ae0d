"""Cross-compile `examples/wheel` for Windows, and install it under Wine. Run it with `-m`."""

from __future__ import annotations

from .. import wheel
from ..install import Installer
from . import toolchain
from .windows import Windows


def main() -> None:
    """Build the wheel once, and use it on each interpreter."""
    windows = Windows()
    installer = Installer(windows)
    pythons = installer.install(wheel.PYTHONS, unusable=False)
    for missing in installer.left_out:
        print(f"left out: windows {missing}")
    with wheel.copied_project() as project:
        env = {**toolchain.env(), "CARGO_BUILD_TARGET": windows.target}
        built = wheel.build(project, "win_amd64", env, "--wheel", "--no-isolation")
        for python in pythons:
            wheel.install_and_use(built, windows, python.name, python.executable)


if __name__ == "__main__":
    main()
