import json

import pytest

from tests.contract.surface import AREAS, INSTALLATION, snapshot

PROMISED_HOOKS = sorted(line.removeprefix("hook ") for line in snapshot("installed") if line.startswith("hook "))


@pytest.mark.parametrize("area", AREAS)
def test_nothing_that_was_promised_is_gone(world, area):
    promised = snapshot(area)
    assert promised, "run `python -m scripts.refresh_contract`"
    assert sorted(promised - set(AREAS[area](world))) == []


@pytest.mark.parametrize(
    "command", [hook for hook in PROMISED_HOOKS if " kimi " not in hook and " opencode " not in hook]
)
def test_a_hook_that_an_earlier_release_installed_still_gives_context(world, store, command):
    store.configure("history.auto_scan", False, "user")
    store.add("The port is 5433", pinned=True)
    for name, value in INSTALLATION.items():
        command = command.replace(name, value)
    payload = {"hook_event_name": "SessionStart", "session_id": "s1", "source": "startup", "cwd": str(store.root)}
    assert "5433" in world.run(store.root, "sh", "-c", command, stdin=json.dumps(payload)).stdout
