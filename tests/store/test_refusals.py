"""What the store will not do: it says why, and changes nothing."""

import pytest

from kcpgit import KcpgitError, Store
from tests.world import write

REFUSED = {
    "restore what never was": (lambda store, _: store.restore("nosuchid"), "nosuchid"),
    "restore the only version": (lambda store, id: store.restore(id), "no earlier version"),
    "restore from before it was saved": (lambda store, id: store.restore(id, at="HEAD~2"), "HEAD~2"),
    "write to a past commit": (lambda store, _: store.at("HEAD").add("Too late"), "past commit"),
    "supersede itself": (lambda store, id: store.update(id, supersedes=[id]), "itself"),
    "tag a bullet": (lambda store, _: store.update(store.search("cents")[0].id, tags=["money"]), "only its text"),
    "clear an unknown agent": (lambda store, _: store.clear_agent("nobody"), "nobody"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_request_that_makes_no_sense(world, store, name):
    request, words = REFUSED[name]
    saved = store.add("Postgres listens on port 5433.")
    store.note("reviewer", "Money is an integer of cents.")
    head = world.git(store.root, "rev-parse", "HEAD")
    with pytest.raises(KcpgitError, match=words):
        request(store, saved.id)
    assert world.git(store.root, "rev-parse", "HEAD") == head
    assert world.git(store.root, "status", "--porcelain") == ""


@pytest.mark.parametrize("command", [["init"], ["add", "A fact"], ["search", "fact"]], ids=lambda command: command[0])
def test_a_symlink_in_the_stores_place_is_never_followed(world, command):
    root = world.repository()
    elsewhere = write(world.root / "elsewhere/fact.md", "A private fact\n").parent
    (root / "agent-memory").symlink_to(elsewhere)
    done = world.kcp(root, *command, check=False)
    assert (done.returncode, done.stdout) == (1, "") and "symlink" in done.stderr
    assert [path.name for path in elsewhere.iterdir()] == ["fact.md"]


def test_a_folder_outside_git_is_no_store(world):
    with pytest.raises(KcpgitError, match="git init"):
        Store.open(world.home)


def test_a_restore_does_not_overwrite_a_memory_that_took_its_file_name(store):
    saved = store.add("The staging server is called walrus.")
    store.delete(saved.id)
    write(store.root / saved.path, "---\nid: newcomer\n---\nBackups run at midnight.\n")
    store.commit()
    store.restore(saved.id)
    assert "walrus" in store.get(saved.id).content
    assert "midnight" in store.get("newcomer").content


def test_the_workflow_is_written_once_and_an_edited_one_is_kept(world, project):
    world.kcp(project, "init", "--github")
    (workflow,) = (project / ".github/workflows").iterdir()
    assert "kcpgit" in workflow.read_text()
    write(workflow, "# Ours\n")
    world.kcp(project, "init", "--github")
    assert workflow.read_text() == "# Ours\n"
