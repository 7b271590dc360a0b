import json
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kcpgit import KcpgitError, importers
from kcpgit.importers.plan import plan_for
from kcpgit.memory import export_format
from tests.exchange.helpers import TOKEN, by_title, changed, commits, files_of, other_store
from tests.world import write

HAND_MADE = {
    "notes/plain.md": "# A plain file\n\nNo frontmatter here.",
    "notes/odd.md": "\ufeff---\r\n# why\r\nID: 42\r\nTitle: Fix: it\r\nowner: {team: a}\r\n"
    "related: [gone]\r\n---\r\n\r\nBody\r\n",
    "notes/wide.md": "---\ntags: año, b\n---\nSeñal\n".encode("utf-16"),
    "notes/windows.md": "Café – crème\n".encode("cp1252"),
    "notes/empty.md": "",
    "reviewer/topic.md": "---\ncategory: todo\n---\nCheck the locks\n",
    "reviewer/MEMORY.md": "---\nlang: en\n---\n# Reviewer\n\n## Own heading\n* A bullet\n",
    "manifests/make.yaml": "command: make\n",
}


@pytest.fixture
def full(store):
    old = store.add("Use port 5432", category="decision", tags=["db"], project="api", created="2024-05-06")
    store.add("Port is now 5433", title="Port", supersedes=[old.id], pinned=True, triggers=["a, b"], deny=["psql"])
    write(store.root / "agent-memory/sessions/2026-01/tokens.md", "---\nid: tokens\n---\nRefactored the tokens.\n")
    for path, content in HAND_MADE.items():
        write(store.root / "agent-memory" / path, content)
    return store


@pytest.mark.parametrize("mode", ["merge", "replace"])
def test_every_file_comes_back_byte_for_byte_in_one_commit(world, full, mode):
    other = other_store(world)
    before = commits(world, other)
    world.kcp(full.root, "export", world.root / "backup.json")
    world.kcp(other.root, "import", world.root / "backup.json", "--mode", mode)
    assert files_of(other) == files_of(full)
    assert commits(world, other) == before + 1
    assert world.git(other.root, "status", "--porcelain") == ""
    assert changed(other.import_from(world.root / "backup.json", mode)) == {"unchanged": 11}
    assert commits(world, other) == before + 1


def test_export_pipes_into_import(world, full):
    other = other_store(world)
    report = world.json(other.root, "import", "-", stdin=world.kcp(full.root, "export").stdout)
    assert (report["added"], report["source"]) == (11, "kcpgit export")


def test_export_writes_to_a_pipe_and_leaves_it_a_pipe(world, store):
    os.mkfifo(pipe := world.root / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        world.kcp(store.root, "export", pipe)
        assert json.load(reader)["count"] == 0
    assert pipe.is_fifo()


def test_another_store_is_read_like_its_export(world, full):
    other = other_store(world)
    other.import_from(full.root)
    assert files_of(other) == files_of(full)


def test_a_memory_that_kcpgit_wrote_is_plain_fields(store):
    saved = store.add("Use port 5433", tags=["db"])
    assert store.export()["memories"] == [
        {"id": saved.id, "path": saved.path, "title": "Use port 5433", "category": "note", "tags": ["db"]}
        | {"created": saved.created, "content": "Use port 5433"}
    ]


def test_an_edited_field_wins_over_the_carried_file(world, full):
    document = full.export()
    odd = next(entry for entry in document["memories"] if entry["id"] == "42")
    odd.update(content="New body", tags=["x"])
    other = other_store(world)
    other.import_from(document)
    assert (other.get("42").content, other.get("42").tags) == ("New body", ["x"])
    assert b"# why\r\nID: 42\r\n" in files_of(other)["agent-memory/notes/odd.md"]


def test_the_newer_version_of_a_memory_wins(world, store):
    saved = store.add("First", created="2024-01-01")
    older = store.export()
    store.update(saved.id, "Second")
    other = other_store(world)
    other.import_from(older)
    assert changed(other.import_from(store.export())) == {"updated": 1}
    assert changed(other.import_from(older)) == {"kept": 1}
    assert other.get(saved.id).content == "Second"


def test_a_different_file_at_the_same_path_is_not_overwritten(world, store):
    other = other_store(world)
    write(store.root / "agent-memory/notes/todo.md", "Theirs")
    write(other.root / "agent-memory/notes/todo.md", "Ours")
    assert changed(other.import_from(store.export())) == {"added": 1}
    assert changed(other.import_from(store.export())) == {"unchanged": 1}
    assert set(by_title(other)) == {"Ours", "Theirs"}


def test_pages_are_joined_by_merge_and_replaced_by_replace(world, store):
    other = other_store(world)
    store.note("reviewer", "Theirs")
    other.note("reviewer", "Ours")
    other.note("auditor", "Only here")
    other.add("A memory only here")
    other.import_from(store.export())
    assert "- Ours" in other.agent_page("reviewer") and "- Theirs" in other.agent_page("reviewer")
    assert changed(other.import_from(store.export())) == {"unchanged": 1}
    other.import_from(store.export(), "replace")
    assert files_of(other) == files_of(store)


def test_export_redacts_and_names_what_it_cannot_read(world, store):
    write(store.root / "agent-memory/notes/secret.md", f"Use {TOKEN} <private>mine</private>")
    write(store.root / "agent-memory/notes/broken.md", "---\ntitle: never closed\n")
    (store.root / "agent-memory/notes/link.md").symlink_to(write(world.root / "outside.md", "far away"))
    done = world.kcp(store.root, "export")
    assert [entry["content"] for entry in json.loads(done.stdout)["memories"]] == ["Use [REDACTED]"]
    assert TOKEN not in done.stdout and "mine" not in done.stdout
    assert "broken.md" in done.stderr and "secret.md" in done.stderr


def test_export_of_one_project(full):
    assert [entry["content"] for entry in full.export("API")["memories"]] == ["Use port 5432"]


def test_a_newer_export_is_refused(store):
    with pytest.raises(KcpgitError, match="upgrade"):
        store.import_from({"kcpgit_export": 2, "memories": [{"content": "x"}]})
    store.import_from({"kcpgit_export": "1", "memories": [{"content": "x"}]})
    assert store.count() == 1


@pytest.mark.parametrize(
    "path",
    [
        "../out.md",
        "/tmp/out.md",
        "agent-memory/../app.md",
        "agent-memory/.git/x.md",
        "agent-memory/config.yaml",
        "a.py",
        "agent-memory/config.yaml/MEMORY.md",
        "agent-memory/\ud800/MEMORY.md",
        pytest.param(f"agent-memory/{'x' * 300}/a.md", id="long"),
    ],
)
def test_a_path_in_an_export_never_leads_elsewhere(world, store, path):
    before = files_of(store)
    document = {
        "kcpgit_export": 1,
        "memories": [{"path": path, "content": "x"}],
        "files": [{"path": path, "file": "x"}],
    }
    report = store.import_from(document)
    assert [problem["position"] for problem in report.skipped] == ["file 1"]
    (new,) = world.git(store.root, "show", "--name-only", "--format=").split()
    assert new.startswith("agent-memory/memories/")
    assert files_of(store).items() > before.items()
    assert world.git(store.root, "status", "--porcelain") == "" and not (world.root / "out.md").exists()


def test_a_symlink_in_the_store_is_never_written_through(world, store):
    (outside := world.root / "outside").mkdir()
    (store.root / "agent-memory/away").symlink_to(outside)
    document = {"kcpgit_export": 1, "memories": [{"path": "agent-memory/away/x.md", "content": "x"}]}
    with pytest.raises(KcpgitError, match="symlink"):
        store.import_from(document)
    assert not list(outside.iterdir())


_LINES = st.sampled_from(
    ["---", "id: a", "title: x: y", "tags: [a, B]", "date: soon", "k: {a: 1}", "# h", "", "related: z"]
)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(_LINES | st.text(max_size=8), max_size=7), st.sampled_from(["\n", "\r\n"]))
def test_any_readable_file_survives(lines, newline):
    held = {"agent-memory/notes/a.md": newline.join(lines).encode()}
    document = json.loads(json.dumps(export_format.document(held)))
    source = importers.read(document)
    assert plan_for(source, source.records, {}, {}, replace=False).changes == ({} if document["skipped"] else held)
