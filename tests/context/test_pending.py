"""A memory with a correction pending in a pull request says so."""

import pytest

from kcpgit import Store
from kcpgit.context import start

PENDING = "a correction is pending on fix-port"


@pytest.fixture
def team(world):
    """Both have a pin and a page on main. Ana is on a branch."""
    _, clones = world.team()
    ana, ben = map(Store.open, clones)
    id = ana.add("The port is 5433.", pinned=True).id
    ana.note("reviewer", "Use tabs")
    ana.note("reviewer", "Be kind")
    world.git(ana.root, "push", "-q")
    world.git(ben.root, "pull", "-q")
    world.git(ana.root, "switch", "-qc", "fix-port")
    return ana, ben, id


def propose(world, ana, ben):
    world.git(ana.root, "push", "-q", "origin", "fix-port")
    world.git(ben.root, "fetch", "-q")


CORRECTIONS = {
    "reworded": lambda store, id: store.update(id, "The port is 5434."),
    "superseded": lambda store, id: store.add("We moved to 5434.", supersedes=[id]),
    "deleted": lambda store, id: store.delete(id),
}


@pytest.mark.parametrize("how", CORRECTIONS)
def test_it_says_so_until_the_correction_lands(world, team, how):
    ana, ben, id = team
    CORRECTIONS[how](ana, id)
    propose(world, ana, ben)
    assert f"The port is 5433. (reviewed, {PENDING})" in start.build(ben).text
    assert PENDING in world.kcp(ben.root, "search", "port").stdout
    assert "pending" not in start.build(ana).text

    world.git(ana.root, "switch", "-q", "main")
    world.git(ana.root, "merge", "-q", "--squash", "fix-port")
    world.commit_all(ana.root)
    world.git(ana.root, "push", "-q")
    world.git(ben.root, "fetch", "-q")
    assert "pending" not in start.build(ben).text and "5433" not in start.build(ben).text


@pytest.mark.parametrize("how", ["reworded", "superseded"])
def test_under_review_the_branch_is_not_named(world, team, how):
    ana, ben, id = team
    CORRECTIONS[how](ana, id)
    propose(world, ana, ben)
    ben.configure("sync.review", True, "local")
    text = start.build(ben).text
    assert "a correction is pending on another branch" in text and "fix-port" not in text and "5434" not in text


def test_a_new_tag_is_no_correction(world, team):
    ana, ben, id = team
    ana.update(id, tags=["db"])
    propose(world, ana, ben)
    assert ben.get(id).correction_on == ""


def test_only_the_corrected_bullet_of_a_page_says_so(world, team):
    ana, ben, _ = team
    ana.update(ana.search("tabs")[0].id, "Use spaces")
    propose(world, ana, ben)
    text = start.build(ben, "reviewer").text
    assert f"- Use tabs [kcpgit: {PENDING}]\n" in text and "- Be kind\n" in text
