"""Every test runs in a scratch HOME and a scratch folder, in process or not."""

import copy
import os

import pytest

from kcpgit import Store
from tests import previous_release
from tests.world import Shortcuts, World

_INHERITED = ("GIT_", "XDG_", "KCPGIT_", "CLAUDE", "ANTHROPIC_", "OPENCODE", "KIMI_", "CODEX_", "GEMINI_", "COPILOT_")


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return _fail_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return _fail_if_skipped_in_ci((yield))


def _fail_if_skipped_in_ci(report):
    expected_failure = hasattr(report, "wasxfail")  # Pytest reports those as skipped too.
    if os.environ.get("CI") and report.skipped and not expected_failure:
        _, _, reason = report.longrepr
        report.outcome = "failed"
        report.longrepr = f"Nothing may be skipped in CI. {reason}"
    return report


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


@pytest.fixture(scope="session")
def previous_release_bin(tmp_path_factory):
    return previous_release.install(tmp_path_factory.mktemp("previous-release"))


@pytest.fixture
def not_upgraded(world, previous_release_bin):
    """The same world for someone who still runs the previous release: `not_upgraded.kcp(clone, "sync")`."""
    other = copy.copy(world)
    other.env = world.env | {"PATH": f"{previous_release_bin}:{world.env['PATH']}"}
    return other
