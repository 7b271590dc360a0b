"""This repository's own GitHub Actions workflow."""

import sys
from pathlib import Path

from tests import tools

ROOT = Path(__file__).parents[1]


def test_it_passes_actionlint(world):
    world.run(world.root, tools.require("actionlint"), ROOT / ".github/workflows/test.yml")


def test_the_smoke_test_that_it_runs_on_other_systems_passes_here(world):
    assert world.run(world.root, sys.executable, ROOT / "scripts/smoke_test.py").stdout == "ok\n"
