"""Digests live on a ref of their own, are read like any memory, and travel with `sync`."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from kcpgit import Store
from kcpgit.errors import KcpgitError, NotFoundError
from kcpgit.tidy.concerns import Action, Verb
from tests.world import write

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


@pytest.fixture
def team(world):
    remote, clones = world.team(2)
    return remote, *map(Store.open, clones)


def digests(store):
    return sorted(digest.content for digest in store.recent(None, kind="session"))


def all_text(world, repository):
    return world.git(repository, "log", "--all", "--patch")


def test_status_and_sync_tell_of_digests(world, team):
    _, ana, ben = team
    ana.save_digest("s1", "Fixed the quokka redirect.")
    assert "Digests   1 not yet sent" in world.kcp(ana.root, "status").stdout
    ana.sync()
    assert ana.status()["digests_to_send"] == 0
    assert ben.sync().lines() == ["Took in 1 digest from origin"]
    assert ben.sync().lines() == ["Nothing to take in from origin, and nothing to send."]


def test_a_digest_changes_no_branch_and_no_file_and_outlives_its_worktree(world, store):
    head, side = world.git(store.root, "rev-parse", "HEAD"), world.root / "side"
    world.git(store.root, "worktree", "add", "-b", "fix", side)
    fields = {"paths": ["app.py"], "triggers": ["TooManyRedirects: 4 hops"]}
    saved = Store.open(side).save_digest("s1", "Fixed the quokka redirect.", **fields)
    assert (world.git(side, "rev-parse", "HEAD"), world.git(side, "status", "--porcelain")) == (head, "")

    world.git(store.root, "worktree", "remove", side)
    world.git(store.root, "branch", "-D", "fix")
    for found in (store.search("quokka"), store.covering("app.py"), store.triggered_by("TooManyRedirects: 4 hops")):
        assert [(digest.id, digest.kind, digest.trust) for digest in found] == [(saved.id, "session", "local")]
    assert store.status()["sessions"] == 1


def test_a_hook_that_has_cached_its_triggers_learns_of_a_new_digest(world, store):
    def read_app():
        tool = {"tool_name": "Read", "tool_input": {"file_path": str(store.root / "app.py")}, "tool_response": {}}
        event = {"hook_event_name": "PostToolUse", "session_id": "later", "cwd": str(store.root), **tool}
        return world.kcp(store.root, "hook", "claude-code", stdin=json.dumps(event)).stdout

    assert read_app() == ""
    store.save_digest("s1", "Fixed the quokka redirect.", paths=["app.py"])
    assert "quokka" in read_app()


def test_clones_that_sync_at_once_keep_each_others_digests(world, team):
    remote, ana, ben = team
    main = world.git(remote, "rev-parse", "main")
    for round in "12":
        ana.save_digest(f"ana{round}", f"Ana {round}")
        ben.save_digest(f"ben{round}", f"Ben {round}")
        with ThreadPoolExecutor() as pool:
            assert [report.digests_sent for report in pool.map(Store.sync, (ana, ben))] == [1, 1]
    ana.save_digest("ana1", "Ana 1, resumed")
    assert ana.sync().lines()[-1] == "Sent 1 digest to origin"  # Whether she takes one in depends on who won.
    assert ben.sync().digests_sent == 0
    assert digests(ana) == digests(ben) == ["Ana 1, resumed", "Ana 2", "Ben 1", "Ben 2"]
    assert {digest.trust for digest in ben.recent()} == {"shared"}
    assert world.git(remote, "for-each-ref", "--format=%(refname)").split() == [
        "refs/heads/main",
        "refs/kcpgit/sessions",
    ]
    assert world.git(remote, "rev-parse", "main") == main


def test_sync_sessions_off_keeps_digests_here_and_still_sends_a_deletion(world, team):
    remote, ana, _ = team
    shared = ana.save_digest("s0", "Found the quokka.")
    ana.sync()
    ana.configure("sync.sessions", False, "local")
    ana.save_digest("s1", "Fixed the quokka redirect.")
    ana.delete(shared.id)
    ana.sync()
    assert "quokka" not in all_text(world, remote)


def test_a_resumed_session_undoes_neither_a_correction_nor_a_deletion(world, team):
    remote, ana, ben = team
    first, second = (ana.save_digest(session, "Fixed the quokka redirect.") for session in ("s1", "s2"))
    ana.sync()
    ben.sync()
    ben.update(first.id, "Fixed a redirect.")
    ben.sync()
    assert world.git(remote, "rev-list", "--count", "refs/kcpgit/sessions") == "1"
    ben.delete(second.id)
    ben.sync()
    for turn in range(3):  # Twice before Ana has heard of it, and once after.
        for session in ("s1", "s2"):
            ana.save_digest(session, f"Fixed the quokka redirect, turn {turn}.")
        if turn:
            ana.sync()
    assert digests(ana) == ["Fixed a redirect."] and "quokka" not in all_text(world, remote)


def test_digests_that_were_taken_off_the_remote_stay_off(world, team):
    remote, ana, _ = team
    ana.save_digest("s1", "Fixed the quokka redirect.")
    ana.sync()
    world.git(remote, "update-ref", "-d", "refs/kcpgit/sessions")
    ana.save_digest("s2", "Later")
    assert ana.sync().digests_sent == 1 and "quokka" not in all_text(world, remote)
    assert ana.sync(republish=True).digests_sent == 1


def test_a_deleted_digest_leaves_the_remote_and_its_author_and_can_be_restored(world, team):
    remote, ana, ben = team
    id = ana.save_digest("s1", "Fixed the quokka redirect.").id
    ana.sync()
    ben.sync()
    assert ben.delete(id).action == "deleted"
    ben.sync()
    ana.sync()
    assert "quokka" not in all_text(world, remote)
    with pytest.raises(NotFoundError):
        ana.get(id)

    ana.restore(id)
    ana.sync()
    ben.sync()
    assert digests(ben) == ["Fixed the quokka redirect."]


def test_a_branch_serves_where_the_remote_refuses_the_ref_and_every_rewrite(world, team):
    remote, ana, ben = team
    world.protect(remote, "refs/kcpgit/*")
    world.git(remote, "config", "receive.denyNonFastForwards", "true")
    first = ana.save_digest("s1", "First")
    ana.sync()
    ana.delete(first.id)
    ana.save_digest("s2", "Second")
    assert ana.sync().notices == []
    ben.sync()
    assert digests(ben) == ["Second"]


def test_a_remote_that_takes_no_digests_does_not_fail_the_sync(world, team):
    remote, ana, _ = team
    world.protect(remote, "*/sessions")
    ana.save_digest("s1", "First")
    ana.add("A fact")
    report = ana.sync()
    assert len(report.sent) == 1 and "refused the digests" in report.notices[0]


def test_no_secret_reaches_the_ref(world, store):
    saved = store.save_digest("s1", f"Logged in with {TOKEN}.", title=f"Use {TOKEN}")
    store.update(saved.id, f"Then with {TOKEN}.")
    assert "Then with" in all_text(world, store.root) and TOKEN not in all_text(world, store.root)


def test_a_digest_can_neither_guard_nor_replace_and_under_review_only_ones_own_is_read(team):
    _, ana, ben = team
    fact = ana.add("Deploy on Tuesdays")
    theirs = ana.save_digest("s1", "Theirs", supersedes=[fact.id], deny=["make deploy"])
    with pytest.raises(KcpgitError, match="promote"):
        ana.update(theirs.id, deny=["make"])
    ana.sync()
    ben.save_digest("s2", "Mine")
    ben.sync()
    assert ben.get(fact.id).superseded_by == [] and ben.rules() == []
    ben.configure("sync.review", True, "local")
    assert digests(ben) == ["Mine"]


def test_a_digest_is_promoted_to_a_memory_on_the_branch(world, store):
    digest = store.save_digest("s1", "Fixed the quokka redirect.", paths=["app.py"])
    promoted = store.get(world.json(store.root, "promote", digest.id)["id"])
    assert (promoted.kind, promoted.paths) == ("memory", ["app.py"])
    assert world.git(store.root, "grep", "-l", "quokka", "HEAD") == f"HEAD:{promoted.path}"


def test_pruning_takes_old_digests_from_the_folder_and_the_ref_with_their_history(world, team):
    remote, ana, _ = team
    write(ana.root / "agent-memory/sessions/2020-01/a.md", "---\ncreated: 2020-01-05\n---\nIn the folder\n")
    ana.save_digest("old", "Fixed the quokka redirect.", created="2020-02-01")
    ana.save_digest("new", "Recent")
    ana.sync()
    [concern] = ana.tidy()
    assert len(concern.ids) == 2

    settled = ana.settle(Action(Verb.PRUNE, ("2021-01-01",)))
    ana.sync()
    assert digests(ana) == ["Recent"]
    assert "quokka" not in all_text(world, remote) + all_text(world, ana.root)
    ana.undo(settled)
    assert len(digests(ana)) == 3


def test_an_export_holds_the_digests_and_importing_it_again_puts_none_on_the_branch(world, store):
    store.save_digest("s1", "First wording")
    world.kcp(store.root, "export", "--output", world.root / "export.json")
    store.save_digest("s1", "Second wording")
    store.save_digest("s2", "Later")
    world.kcp(store.root, "import", world.root / "export.json", "--mode", "replace")
    assert digests(store) == ["First wording"]
    assert not (store.root / "agent-memory/sessions").exists()
