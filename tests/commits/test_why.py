import pytest

from tests.commits.histories import CHUNKS
from tests.mcp_server.client import in_process


@pytest.fixture
def explained(history):
    """The commit behind line 2 of src/upload.py."""
    history.commit("Add the uploader", {"upload.py": "import os\nsizes = {'chunk': 50}\nRETRIES = 2\nDELAY = 1\n"})
    commit = history.commit(CHUNKS, {"upload.py": "import os\nsizes = {'chunk': 5}\nRETRIES = 2\nDELAY = 1\n"})
    (history.root / "src").mkdir()
    history.git("mv", "upload.py", "src")
    history.commit("Move the code into src", {"src/__init__.py": ""})
    history.commit("Run black", {"src/upload.py": 'import os\nsizes = {"chunk": 5}\nRETRIES = 2\nDELAY = 1\n'})
    return commit


def test_lines_are_traced_through_a_rename_and_past_a_reformat(world, store, explained):
    (commit,) = world.json(store.root / "src", "why", "upload.py:2")["commits"]
    assert (commit["id"], commit["lines"]) == (explained, 1)
    assert "over 8 MB" in world.kcp(store.root, "why", "src/upload.py:2-99").stdout
    assert [commit["title"] for commit in store.why("src/upload.py:3-4").commits] == ["Add the uploader"]


def test_the_projects_own_list_of_reformats_is_honoured(store, history, explained):
    sweep = history.commit("Prefer dict()", {"src/upload.py": "import os\nsizes = dict(chunk=5)\n"})
    history.commit("List it", {".git-blame-ignore-revs": f"# dict\n{sweep}\nnonsense\n{'1' * 40}\n"})
    assert [commit["id"] for commit in store.why("src/upload.py:2").commits] == [explained]


def test_a_file_gives_memories_digests_and_its_most_telling_commits(world, store, explained):
    memory = store.add("Uploads are resumable.", paths=["upload.py"])
    digest = store.save_digest("s1", "Made the uploader retry.", paths=["src/upload.py"])
    found = world.json(store.root, "why", "src/upload.py", "--limit", "1")
    assert [note["id"] for note in found["memories"] + found["digests"]] == [memory.id, digest.id]
    assert [commit["id"] for commit in found["commits"]] == [explained] and found["more_commits"] == 2

    with in_process(store.checkout) as agent:
        rows = agent.call("history_search", query="src/upload.py:2", kind="why")
    assert [(row["kind"], row["id"]) for row in rows] == [
        ("memory", memory.id),
        ("session", digest.id),
        ("commit", explained),
    ]


def test_uncommitted_lines_shift_nothing(world, store, explained):
    path = store.root / "src/upload.py"
    path.write_text("import sys\n" + path.read_text())
    assert [commit["id"] for commit in store.why("src/upload.py:3").commits] == [explained]
    assert "No memory and no commit" in world.kcp(store.root, "why", "src/upload.py:1").stderr


def test_it_needs_no_store(world):
    assert "Start" in world.kcp(world.repository(), "why", "app.py:1").stdout


@pytest.mark.parametrize(
    ("target", "advice"),
    [
        ("nothing.py", "check the path"),
        ("nothing.py:3", "check the path"),
        ("app.py:9", "ends at line 1"),
        ("app.py:0", "counted from 1"),
        ("app.py:5-2", "counted from 1"),
        ("../elsewhere.py", "not inside this repository"),
    ],
)
def test_a_wrong_place_is_refused(world, project, target, advice):
    done = world.kcp(project, "why", target, check=False)
    assert done.returncode == 1 and advice in done.stderr
