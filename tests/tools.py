"""The programs that scripts/install-test-tools provides.

The folder is resolved on import, before any test replaces HOME.
"""

import os
from pathlib import Path

import pytest

FOLDER = Path(os.environ.get("KCPGIT_TEST_TOOLS") or Path.home() / ".cache/kcpgit-test-tools").resolve()
BIN = FOLDER / "bin"


def require(name):
    """The path of a tool. Without it the test is skipped, which in CI is a failure."""
    path = BIN / name
    if not path.exists():
        pytest.skip(f"{name} is not installed; run scripts/install-test-tools {name}")
    return path
