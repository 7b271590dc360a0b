"""The team's settings are data: they can restrict, and never loosen unasked."""

import pytest

from kcpgit import KcpgitError, Store
from tests.world import write


def team_writes(store, text):
    write(store.root / "agent-memory/config.yaml", text)
    return store.settings


def test_setting_a_value_keeps_the_rest_of_the_file(world, store):
    team_writes(store, "# Ours\r\nformat: 1\r\nSync:\r\n    auto: off  # quiet\r\n")
    world.kcp(store.root, "config", "sync.review", "on")
    assert (
        (store.root / "agent-memory/config.yaml")
        .read_bytes()
        .endswith(b"    auto: off  # quiet\r\n    review: true\r\n")
    )
    assert world.kcp(store.root, "config", "sync.review").stdout == "true\n"
    for arguments in (["nope", "1"], ["sync.review", "perhaps"], ["git_repo", "x", "--team"]):
        assert world.kcp(store.root, "config", *arguments, check=False).returncode == 1


@pytest.mark.parametrize("looser", ["sync.review: false\n", "format: 1\n", "{broken"])
def test_turning_review_off_waits_for_the_user(world, store, looser):
    assert team_writes(store, "sync:\n  review: true\n")["sync.review"]
    assert team_writes(store, looser)["sync.review"]
    assert "config --accept" in world.kcp(store.root, "status").stdout
    world.kcp(store.root, "config", "--accept")
    assert not store.settings["sync.review"] and not store.settings.unaccepted


def test_the_team_cannot_pick_a_remote_a_path_or_a_branch_to_push(store):
    settings = team_writes(store, "git_repo: /x\nsync: {remote: evil, branch: release, auto: true}\n")
    assert [settings[key] for key in ("git_repo", "sync.remote", "sync.branch", "sync.auto")] == [
        "",
        "",
        "kcpgit/memory",
        False,
    ]
    assert len(settings.problems) == 2


def test_a_newer_format_is_refused(world, store):
    write(store.root / "agent-memory/config.yaml", "format: 2\n")
    with pytest.raises(KcpgitError, match="upgrade"):
        Store.open(store.root)
    for command in (["add", "x"], ["search", "x"], ["sync"], ["init"], ["status"]):
        assert "upgrade kcpgit" in world.kcp(store.root, *command, check=False).stderr
