"""The records that release 0.2 added keep their meaning. scripts/freeze_records.py tells how they came about.

Nothing in these tests depends on today's date.
"""

import hashlib
import json
from pathlib import Path

import pytest

from tests.contract.freezing import thaw
from tests.contract.surface import INSTALLATION

FROZEN = Path(__file__).parent / "records_0_2"
IDS = json.loads((FROZEN / "ids.json").read_bytes())


@pytest.fixture
def clone(world):
    repositories = json.loads((FROZEN / "repositories.json").read_bytes())
    thaw(FROZEN, world, INSTALLATION | {"{root}": str(world.root)}, repositories)
    yield world.root / "clone"
    assert world.error_log() == ""


def found(world, clone, query):
    return [memory["id"] for memory in world.json(clone, "search", query)]


def test_the_clone_is_still_the_one_that_was_frozen():
    contents = sorted(path.read_bytes() for path in FROZEN.rglob("*") if path.is_file())
    assert hashlib.sha256(b"".join(contents)).hexdigest()[:16] == "7c2111cceb4df2b6"


def test_records_alone_keep_the_deleted_out_when_an_old_branch_is_squashed_in(world, clone):
    teammate = world.clone(world.root / "remote.git", "teammate")
    world.git(teammate, "merge", "--squash", "-X", "theirs", "origin/before-the-deletions")
    world.git(teammate, "commit", "-qm", "Land an old branch")
    assert "walrus" in world.git(teammate, "grep", "-h", "", "HEAD")

    world.kcp(teammate, "sync")
    text = world.git(teammate, "grep", "-h", "", "HEAD")
    assert "cents" in text
    assert "walrus" not in text and "tabulators" not in text


def test_what_was_settled_stays_settled(world, clone):
    concerns = [concern for concern in world.json(clone, "tidy") if IDS["digest"] not in concern["ids"]]
    assert [concern["ids"] for concern in concerns] == [[IDS["stale"]]]


def test_the_digest_is_read_from_its_ref_here_and_in_a_new_clone(world, clone):
    teammate = world.clone(world.root / "remote.git", "teammate")
    world.kcp(teammate, "sync")
    for reader in (clone, teammate):
        (digest,) = world.json(reader, "get", IDS["digest"])
        assert digest["paths"] == ["tokens.py"]
        assert "token_expiry" in digest["triggers"][0]


def test_the_warning_and_the_form_of_messages_still_hold(world, clone):
    assert world.json(clone, "guard", "make migrate", check=False)["decision"] == "warn"
    world.kcp(clone, "add", "Logs are in UTC.")
    assert world.git(clone, "diff", "--cached", "--name-only").count("logs-are-in-utc") == 1
    world.kcp(clone, "commit")
    assert world.git(clone, "log", "-1", "--format=%s").startswith("chore(memory): ")


def test_the_link_is_read_and_sends_what_was_waiting(world, clone):
    assert found(world, clone, "sandboxes") == [IDS["linked"]]
    world.kcp(clone, "sync")
    assert "throttles" in world.git(world.root / "link.git", "grep", "-h", "", "main")


def test_what_was_staged_and_then_dropped_can_be_restored(world, clone):
    world.kcp(clone, "restore", IDS["staged and dropped"])
    assert found(world, clone, "axolotl") == [IDS["staged and dropped"]]
