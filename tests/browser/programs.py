"""System programs that the browser tests need."""

import os
import shutil

import pytest


def find_program(*names):
    """Return the path of the first installed program in `names`. If none is, fail in CI and skip elsewhere."""
    for name in names:
        if path := shutil.which(name):
            return path
    message = f"{names[0]} is not installed. scripts/test installs it when run as root on Debian."
    if os.environ.get("CI", "").lower() in ("true", "1"):
        pytest.fail(message)
    pytest.skip(message)
