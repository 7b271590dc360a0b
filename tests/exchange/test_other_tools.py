import json
import os
import sqlite3

import pytest

from tests.exchange.helpers import by_title, changed, commits, files_of
from tests.world import write

UUIDS = [f"00000000-0000-4000-8000-00000000000{n}" for n in range(3)]
KIMI = [
    {"id": 1, "uuid": UUIDS[1], "content": "Usa el puerto 5433", "category": "decision", "project": "api"}
    | {"tags": ["db", "año"], "related_ids": [2], "created_at": 1700000000, "updated_at": 1700003600},
    {"id": 2, "uuid": UUIDS[2], "content": "Restart after --- migrating", "category": None, "project": None}
    | {"tags": [], "related_ids": [1], "created_at": 1600000000, "updated_at": 1600000000},
]


def kimi_json(folder):
    return write(folder / "kimi.json", json.dumps([record | {"gist": None} for record in KIMI]))


def kimi_database(folder):
    """Its rows are still in the write-ahead log, as they are while kimi-memory runs."""
    live = sqlite3.connect(folder / "live.db")
    live.executescript(
        "PRAGMA journal_mode=WAL; CREATE TABLE memories (id, content, category, project, created_at, updated_at, uuid);"
        "CREATE TABLE memory_tags (memory_id, tag); CREATE TABLE memory_relations (memory_id, related_memory_id);"
    )
    for row in KIMI:
        live.execute("INSERT INTO memories VALUES (:id,:content,:category,:project,:created_at,:updated_at,:uuid)", row)
        live.executemany("INSERT INTO memory_tags VALUES (?, ?)", [(row["id"], tag) for tag in row["tags"]])
        live.execute("INSERT INTO memory_relations VALUES (?, ?)", (row["id"], *row["related_ids"]))
    live.commit()
    for suffix in ("", "-wal"):
        write(folder / f"kimi-db/memory.db{suffix}", (folder / f"live.db{suffix}").read_bytes())
    live.close()
    return folder / "kimi-db/memory.db"


def kimi_folder(folder):
    write(folder / "kimi/README.md", "Not a memory")
    for row in KIMI:
        keys = {key: row[key] or "" for key in ("uuid", "category", "project", "created_at", "updated_at")}
        keys |= {"tags": row["tags"], "related_uuids": [UUIDS[id] for id in row["related_ids"]]}
        front = "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in keys.items())
        write(folder / f"kimi/memories/{row['uuid']}.md", f"---\n{front}---\n\n{row['content']}")
    return folder / "kimi"


@pytest.mark.parametrize("make", [kimi_json, kimi_database, kimi_folder])
def test_kimi_memory_keeps_dates_tags_and_relations(world, store, make):
    before = commits(world, store)
    report = store.import_from(make(world.root))
    assert report.source.startswith("kimi-memory") and changed(report) == {"added": 2}
    first, second = (by_title(store)[row["content"]] for row in KIMI)
    assert (first.category, first.project, sorted(first.tags)) == ("decision", "api", ["año", "db"])
    assert (first.created, first.updated) == ("2023-11-14T22:13:20Z", "2023-11-14T23:13:20Z")
    assert (first.related, second.related, second.category) == ([second.id], [first.id], "note")
    assert commits(world, store) == before + 1


def test_the_three_forms_of_kimi_memory_are_the_same_memories(world, store):
    store.import_from(kimi_json(world.root))
    database = kimi_database(world.root)
    assert (
        changed(store.import_from(database)) == changed(store.import_from(kimi_folder(world.root))) == {"unchanged": 2}
    )
    assert sorted(os.listdir(database.parent)) == ["memory.db", "memory.db-wal"]


def test_a_later_export_updates_what_changed_there(store):
    store.import_from(KIMI)
    assert changed(store.import_from([KIMI[0] | {"content": "Usa 6000", "updated_at": 1800000000}])) == {"updated": 1}
    assert changed(store.import_from(KIMI)) == {"kept": 1, "unchanged": 1}
    assert "Usa 6000" in by_title(store)


@pytest.fixture
def vault(world):
    notes = {
        "Deploys.md": "---\ntags:\n  - Ops\ncreated: 2024-03-01\nowner: platform\n---\n"
        "See [[db/Postgres#Ports|the database]], [[pg]], [[Missing]] and [x](Release%20steps.md). #release/weekly\n"
        "Fixes #12, colour #ff00aa.\n```sh\n[[ -f Rollback ]] && [[Rollback]] #comment\n```\n",
        "db/Postgres.md": "---\naliases: [pg]\ndate: '{{date}}'\nrelated: '[[Rollback]]'\n---\nPort 5433.",
        "Release steps.md": "---\ntitle: Fix #7: releases\ntype: guide\npermalink: guides/release\n---\n"
        "- relates_to [[deploys]]",
        "Rollback.md": "# Rolling back\n\nAs in [[guides/release]].",
        "Untitled.md": "",
        ".obsidian/hidden.md": "Settings",
        "picture.png": b"\x89PNG",
    }
    for path, text in notes.items():
        write(world.root / "vault" / path, text)
    os.utime(world.root / "vault/Rollback.md", (1500000000, 1500000000))
    (world.root / "vault/link.md").symlink_to(write(world.root / "outside.md", "Far away"))
    return world.root / "vault"


def test_notes_keep_dates_and_tags_and_links_become_relations(store, vault):
    assert changed(store.import_from(vault)) == {"added": 4}
    found = by_title(store)
    deploys, postgres, release, rollback = map(found.get, ("Deploys", "Postgres", "Fix #7: releases", "Rolling back"))
    assert (deploys.tags, deploys.created) == (["ops", "release/weekly"], "2024-03-01T00:00:00Z")
    assert deploys.related == [postgres.id, release.id]
    assert (postgres.related, release.related, rollback.related) == ([rollback.id], [deploys.id], [release.id])
    assert (release.category, rollback.created) == ("guide", "2017-07-14T02:40:00Z")
    assert b"owner: platform" in files_of(store)[deploys.path]


def test_notes_add_nothing_the_second_time_even_from_a_copy(world, store, vault):
    store.import_from(vault)
    os.utime(vault / "Rollback.md")
    assert changed(store.import_from(vault)) == {"unchanged": 4}
    assert changed(store.import_from(vault.rename(world.root / "moved"))) == {"unchanged": 4}


def test_an_edit_on_one_side_wins_and_edits_on_both_are_both_kept(store, vault):
    store.import_from(vault)
    id = by_title(store)["Rolling back"].id
    write(vault / "Rollback.md", "# Rolling back\n\nEdited there")
    assert changed(store.import_from(vault)) == {"updated": 1, "unchanged": 3}
    assert store.get(id).created == "2017-07-14T02:40:00Z"
    store.update(id, "Edited here")
    assert changed(store.import_from(vault)) == {"kept": 1, "unchanged": 3}
    write(vault / "Rollback.md", "# Rolling back\n\nEdited there again")
    assert store.import_from(vault).counts["added"] == 1
    assert store.import_from(vault).counts["added"] == 0
    assert store.get(id).content == "Edited here"


def test_notes_of_the_same_name_in_two_folders_are_both_kept(world, store):
    for name in ("one", "two"):
        store.import_from(write(world.root / name / "notes/todo.md", f"Do {name}").parent)
    assert store.count() == 2


def test_a_broken_note_is_named_and_the_rest_comes_in(store, vault):
    write(vault / "db/broken.md", "---\ntitle: never closed\n")
    report = store.import_from(vault)
    assert ([problem["position"] for problem in report.skipped], changed(report)) == (["db/broken.md"], {"added": 4})


def test_claude_codes_auto_memory(world, store):
    folder = world.home / ".claude/projects/-home-dev-project/memory"
    write(folder / "MEMORY.md", "# Memory\n- [No mocks](no-mocks.md) — they hid a bug\n- [Role](role.md) — who\n")
    front = "name: no-mocks\ndescription: Test on a real database\nmetadata:\n  type: feedback\n  modified: 2025-02-03"
    write(folder / "no-mocks.md", f"---\n{front}\n---\nNever mock it. See [[user-role]].\n")
    write(folder / "role.md", "---\nname: user-role\nmetadata: {type: user}\n---\nA data engineer.\n")
    assert changed(store.import_from(folder)) == {"added": 2}
    mocks, role = by_title(store)["No mocks"], by_title(store)["Role"]
    assert (mocks.category, mocks.gist, mocks.related) == ("feedback", "Test on a real database", [role.id])
    assert (mocks.created, mocks.agent, store.agents()) == ("2025-02-03T00:00:00Z", "", [])


def test_facts_written_straight_into_the_index_are_kept(world, store):
    store.import_from(write(world.root / "memory/MEMORY.md", "# Notes\n- Builds need pnpm\n").parent)
    assert "Builds need pnpm" in store.get(store.search("pnpm")[0].id).content


@pytest.mark.parametrize("named", [".", ".claude", ".claude/agent-memory", ".claude/agent-memory/reviewer"])
def test_claude_codes_agent_memory_joins_the_agents_page(store, named):
    store.note("reviewer", "Already here")
    write(store.root / ".claude/agents/reviewer.md", "A prompt")
    folder = store.root / ".claude/agent-memory/reviewer"
    write(folder / "MEMORY.md", "## Habits\n- Check nulls\n- [Locks](locks.md) — order matters\n")
    write(folder / "locks.md", "Take A before B.")
    assert changed(store.import_from(store.root / named)) == {"added": 1, "updated": 1}
    page = store.agent_page("reviewer")
    assert "- Already here" in page and "## Habits\n- Check nulls\n- [Locks](locks.md) — order matters" in page
    assert (store.root / "agent-memory/reviewer/locks.md").exists()
    assert by_title(store)["Locks"].agent == "reviewer"
    assert changed(store.import_from(store.root / named)) == {"unchanged": 2}
