"""Decisions that depend on refs, however git keeps them. Every command given to a guard is only a string."""

import json

import pytest

from kcpgit.history import event_reader
from kcpgit.hooks import entry
from tests import tools
from tests.guard.conftest import GuardedProject
from tests.world import write


@pytest.fixture(params=["loose", "packed", "reftable"])
def guarded(request, world, monkeypatch):
    """`merged`, `pushed` and `tagged` are held elsewhere. `spike` and `twin` share a commit. `docs` is a folder too."""
    if request.param == "reftable":
        world.env |= {
            "PATH": f"{tools.require('recent-git')}:{world.env['PATH']}",
            "GIT_DEFAULT_REF_FORMAT": "reftable",
        }
        monkeypatch.setenv("PATH", world.env["PATH"])
    root = write(world.root / "project/docs/a", "").parent.parent
    script = """
        git init -q && git commit -q --allow-empty -m Start
        commit() { git commit-tree -p main -m $1 main^{tree}; }
        git branch merged && git branch docs && git branch upgrade-next.js
        for name in pushed tagged spike alone; do git branch $name $(commit $name); done
        git branch twin spike && git tag v1 tagged
        git update-ref refs/remotes/origin/pushed pushed && git update-ref refs/kcpgit/saved alone
    """
    world.run(root, "sh", "-ec", script)
    if request.param == "packed":
        world.git(root, "pack-refs", "--all")
    assert (root / ".git/reftable").exists() == (request.param == "reftable")
    return GuardedProject(root)


def test_a_branch_may_be_deleted_only_if_something_else_holds_its_commits(guarded):
    lost = [
        "git branch -D alone",
        "git branch --delete --force merged alone",
        "git branch -df alone",
        "git update-ref -d refs/heads/alone",
        "git branch -D spike twin",
        "git branch -D spike; git branch -D twin",
        "git push origin --delete pushed && git branch -D pushed",
        "git merge --squash alone && git branch -D alone",
        "git branch | xargs git branch -D",
    ]
    kept = [
        "git branch -D merged pushed tagged spike missing",
        "git branch -d alone",
        "git branch -Dr origin/pushed",
        "git merge alone && git branch -D alone",
        "git tag archive alone && git branch -D alone",
        "git push origin alone && git branch -D alone",
    ]
    assert guarded.blocked(*lost, *kept) == lost
    assert "1 commit " in guarded.decide("git branch -D alone").reason


def test_checkout_tells_a_branch_from_a_path(guarded):
    write(guarded.root / "lib/a", "")
    write(guarded.root / "origin/a", "")
    paths = ["git checkout lib", "git checkout origin"]
    assert guarded.blocked("git checkout docs", "git checkout upgrade-next.js", *paths) == paths


def test_a_leased_push_depends_on_the_branch(guarded, world):
    assert guarded.blocked("git push --force-with-lease")
    world.git(guarded.root, "switch", "-q", "pushed")
    assert not guarded.blocked("git push --force-with-lease")
    world.git(guarded.root, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/pushed")
    assert guarded.blocked("git push --force-with-lease")


def test_events_record_the_branch(guarded, world):
    payload = {"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(guarded.root), "source": "startup"}
    entry.answer("claude-code", json.dumps(payload).encode(), {})
    assert [event["branch"] for event in event_reader.read(guarded.checkout) if "branch" in event] == ["main"]
    world.git(guarded.root, "switch", "-q", "--detach")
    assert guarded.checkout.branch == ""
