import json
from pathlib import Path

import pytest

from kcpgit.config_edits.piece import is_our_hook
from tests.contract.surface import AREAS, INSTALLATION, snapshot
from tests.world import write

PROMISED_HOOKS = sorted(line.removeprefix("hook ") for line in snapshot("installed") if line.startswith("hook "))


@pytest.mark.parametrize("area", AREAS)
def test_nothing_that_was_promised_is_gone(world, area):
    promised = snapshot(area)
    assert promised, "run `python -m scripts.refresh_contract`"
    gone = promised - set(AREAS[area](world))
    # A new install may write other hook lines. The test below runs each promised one.
    assert sorted(gone - {f"hook {command}" for command in PROMISED_HOOKS}) == []


@pytest.mark.parametrize("command", PROMISED_HOOKS)
def test_a_hook_that_an_earlier_release_installed_still_gives_context(world, store, command):
    store.configure("history.auto_scan", False, "user")
    store.add("The port is 5433", pinned=True)
    for name, value in (INSTALLATION | {"{home}": str(world.home)}).items():
        command = command.replace(name, value)
    if "--only-in" in command:
        write(Path(command.partition("--only-in ")[2].split()[0]), f"{store.checkout.common_dir}\n")
    payload = {"hook_event_name": "SessionStart", "session_id": "s1", "source": "startup", "cwd": str(store.root)}
    if " kimi " in command:
        payload |= {"hook_event_name": "UserPromptSubmit", "prompt": "Hello"}
    elif " opencode " in command:
        payload["hook"] = "session.start"
    assert "5433" in world.run(store.root, "sh", "-c", command, stdin=json.dumps(payload)).stdout
    assert is_our_hook({"command": command}), "install and uninstall must know it"
