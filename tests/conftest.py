"""Every test runs in a scratch HOME and a scratch folder, in process or not."""

import os

import pytest

from kcpgit import Store
from tests.world import Shortcuts, World

_INHERITED = ("GIT_", "XDG_", "KCPGIT_", "CLAUDE", "ANTHROPIC_", "OPENCODE", "KIMI_", "CODEX_", "GEMINI_")


@pytest.fixture(scope="session")
def shortcuts(tmp_path_factory):
    shortcuts = Shortcuts(tmp_path_factory.mktemp("shortcuts"))
    yield shortcuts
    shortcuts.close()


@pytest.fixture(autouse=True)
def world(tmp_path, monkeypatch, shortcuts):
    world = World(tmp_path, shortcuts)
    for name in [name for name in os.environ if name.startswith(_INHERITED)]:
        monkeypatch.delenv(name)
    for name, value in world.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(world.root)
    return world


@pytest.fixture
def project(world):
    """A code repository with a store."""
    return world.project()


@pytest.fixture
def store(world):
    """An open `Store` in a code repository; its checkout is `store.root`."""
    return Store.open(world.project())
