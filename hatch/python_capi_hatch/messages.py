"""What the plugin tells its user."""

import sys
from typing import NoReturn


def fail(message: str) -> NoReturn:
    """End the build. An exception would bury the message under a traceback."""
    sys.exit(f"error: python-capi-hatch: {message}")


def warn(message: str) -> None:
    print(f"warning: python-capi-hatch: {message}", file=sys.stderr)
