import pytest

from kcpgit import Store
from kcpgit.history import event_reader
from kcpgit.history.index import search
from kcpgit.history.index.scanning import scan
from tests.history.samples import Transcript


@pytest.fixture
def promote(world, root):
    Store.open(root).init()
    return lambda id, *options: Store.open(root).get(world.json(root, "promote", id, *options)["id"])


def test_a_failure_becomes_a_bugfix_that_its_error_brings_back(root, checkout, capture, promote):
    capture().command("make db", "Error: port is already allocated", 2)
    capture().command("docker stop old-db", "", 0)
    capture().command("make db", "", 0)
    memory = promote(
        event_reader.read(checkout)[0]["id"][:8], "--tag", "docker", "--note", "An old container holds the port."
    )
    assert (memory.category, memory.tags) == ("bugfix", ["docker"])
    assert memory.content.startswith("An old container") and "running `docker stop old-db`" in memory.content
    assert [found.id for found in Store.open(root).triggered_by("x\nError: port is already allocated")] == [memory.id]


def test_a_prompt_and_a_change_become_memories_of_their_kind(checkout, capture, promote):
    capture().prompt("We decided to keep sessions in Redis")
    capture().file_change("app.py", "a", "```b")
    prompt, change = (promote(event["id"]) for event in event_reader.read(checkout)[-2:])
    assert (prompt.category, prompt.content.strip()) == ("decision", "We decided to keep sessions in Redis")
    assert change.paths == ["app.py"] and "````diff\n" in change.content


def test_a_hit_of_history_search_can_be_promoted(world, root, checkout, promote):
    Transcript(world, root).says("The export needs the quokka encoding.")
    scan(checkout)
    assert (
        promote(search.search(checkout, "quokka")[0]["id"]).content.strip() == "The export needs the quokka encoding."
    )


def test_an_unknown_or_empty_event_is_refused(world, root, checkout, capture, promote):
    capture().session_end()
    for id, message in (("zz", "No event has the id"), (event_reader.read(checkout)[0]["id"], "holds no text")):
        done = world.kcp(root, "promote", id, check=False)
        assert done.returncode == 1 and message in done.stderr
