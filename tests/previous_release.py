"""The previous release, taken from this repository's history, for tests of teams in which not everyone has upgraded."""

import subprocess
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.world import write

COMMIT = "e5706e940e41b8942bf7bc85278f313658838b58"

_REPOSITORY = Path(__file__).parents[1]


def install(folder):
    """Install it in a new virtual environment that borrows this one's dependencies, and return its `bin` folder.

    PYTHONPATH would not do, because the hooks, the merge driver and the background jobs start Python with -E.
    """
    archive = subprocess.run(
        ["git", "archive", COMMIT, "kcpgit", "templates", "manifests"], cwd=_REPOSITORY, capture_output=True
    )
    if archive.returncode:
        pytest.skip(f"{archive.stderr.decode()}The tests need a full clone; run git fetch --unshallow.")
    source = folder / "source"
    source.mkdir()
    subprocess.run(["tar", "-xf", "-"], cwd=source, input=archive.stdout, check=True)

    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    write(packages / "kcpgit.pth", f"{source}\n{sysconfig.get_path('purelib')}\n")
    script = write(folder / "bin/kcpgit", f"#!{folder}/bin/python\nfrom kcpgit.__main__ import main\nmain()\n")
    script.chmod(0o755)
    return folder / "bin"
