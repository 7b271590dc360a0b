import os

import pytest

from kcpgit import KcpgitError
from kcpgit.errors import NotFoundError
from tests.search.notes import fill, ids, note
from tests.world import write


def test_get_takes_a_unique_prefix(store):
    for id in ("abc", "abcd1", "abcd2"):
        note(store, id, f"Text of {id}")
    assert [store.get(id).id for id in ("abc", "ABCD1")] == ["abc", "abcd1"]
    with pytest.raises(KcpgitError, match="more than one"):
        store.get("abcd")
    for unknown in ("zzz", ""):
        with pytest.raises(NotFoundError):
            store.get(unknown)


def test_a_superseded_memory_leaves_every_list(store):
    cues = {"paths": ["app.py"], "triggers": ["refused"], "deny": ["rm"], "pinned": True, "tags": ["db"]}
    note(store, "oldfact1", "The postgres port is 5432.", **cues)
    note(store, "newfact1", "The postgres port is 5433.", supersedes=["oldf"], **cues)
    lists = [
        store.search("postgres"),
        store.relevant("which postgres port?"),
        store.recent(),
        store.timeline("newfact1"),
        store.covering("app.py"),
        store.triggered_by("refused"),
        store.rules(),
    ]
    assert [ids(found) for found in lists] == [["newfact1"]] * len(lists)
    assert (store.count(), store.facets()["tag"]) == (1, {"db": 1})
    assert len(store.search("postgres", superseded=True)) == 2
    assert store.get("oldfact1").superseded_by == ids(store.referrers("oldfact1")) == ["newfact1"]


def test_of_two_that_supersede_each_other_the_newer_stays(store):
    note(store, "older", "one", supersedes=["newer"], created="2020-01-01")
    note(store, "newer", "two", supersedes=["older", "newer"], created="2021-01-01")
    assert ids(store.recent()) == ["newer"]


def test_recent_and_timeline_follow_time(store):
    for day in (3, 1, 5, 2, 4):
        note(store, f"day{day}", "text", created=f"2025-01-0{day}")
    os.utime(note(store, "undated", "text"), (0, 1_600_000_000))
    assert ids(store.recent(2, offset=1)) == ["day4", "day3"]
    assert store.recent(None)[-1].created == "2020-09-13T12:26:40Z"
    assert ids(store.timeline("day3", before=1, after=5)) == ["day2", "day3", "day4", "day5"]


def test_memories_of_one_second_keep_the_order_of_their_saving(store):
    saved = [store.add(text, created="2025-01-01").id for text in ("zebra", "apple", "mango")]
    assert ids(store.recent()) == saved[::-1]


def test_each_bullet_of_a_page_is_found_but_only_listed_for_its_agent(store):
    write(store.root / "agent-memory/reviewer/MEMORY.md", "## Conventions\n- Use tabs\n- Avoid globals\n")
    assert [(m.content, m.agent) for m in store.search("globals")] == [("Avoid globals", "reviewer")]
    assert [m.content for m in store.page_items("reviewer")] == ["Use tabs", "Avoid globals"]
    assert (store.count(), store.count(agent="reviewer")) == (0, 2)


def test_covering_puts_the_most_specific_first(store):
    for id, path in {"file": "src/db/pool.py::connect", "folder": "src", "other": "docs/*.md"}.items():
        note(store, id, "text", paths=[path])
    assert ids(store.covering("src/db/pool.py")) == ["file", "folder"]


def test_triggers_are_plain_text(store):
    note(store, "port", "text", triggers=["Port is  already allocated"])
    note(store, "signs", "text", triggers=["a.*(b"])
    assert ids(store.triggered_by("Error: port is already\nallocated, a then b")) == ["port"]
    assert ids(store.triggered_by("a.*(b")) == ["signs"]


def test_duplicates_and_look_alikes(store):
    fill(store, 70)
    note(store, "first", "The staging database listens on port 5433 behind the proxy.", created="2025-02-01")
    assert ids(store.same_as("the staging database listens on port 5433, behind the proxy")) == ["first"]
    changed = "The staging database listens on port 5434 behind the proxy."
    assert store.same_as(changed) == []
    assert store.add("The staging proxy needs a new certificate every spring.").related == []
    second = store.add(changed)
    assert second.related == ["first"]
    assert ("first", second.id) in [(a.id, b.id) for a, b in store.near_duplicates()]
