import json

import pytest

from kcpgit import KcpgitError, importers
from tests.exchange.helpers import TOKEN, by_title, changed, commits, files_of
from tests.world import write

RECORDS = [
    {"id": "hadoop/1", "title": "Checksums", "text": "hsync does not sync", "created": "2020-01-03T11:02:00"},
    {"ID": 2, "Body": "Año nuevo", "Tags": "A, #b", "date": "3 Feb 2021", "related": ["hadoop/1", "lost"], "os": "mac"},
]
SPELLINGS = {
    "list": json.dumps(RECORDS).encode(),
    "wrapped": json.dumps({"count": 2, "memories": RECORDS}).encode(),
    "lines": "\n".join(map(json.dumps, RECORDS)).encode(),
    "windows lines": ("\ufeff" + "\r\n\r\n".join(map(json.dumps, RECORDS))).encode(),
    "CR lines": "\r".join(map(json.dumps, RECORDS)).encode(),
    "utf-16": json.dumps(RECORDS, ensure_ascii=False, indent=1).encode("utf-16"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_records_read_alike_in_any_spelling(world, store, spelling):
    store.import_from(write(world.root / "records", SPELLINGS[spelling]))
    found = by_title(store)
    assert (found["Checksums"].id, found["Checksums"].created) == ("hadoop/1", "2020-01-03T11:02:00Z")
    second = found["Año nuevo"]
    assert (second.tags, second.created, second.related) == (["a", "b"], "2021-02-03T00:00:00Z", ["hadoop/1"])
    assert b"os: mac" in files_of(store)[second.path]


def test_distinct_records_never_overwrite_each_other(store):
    ids = ["same", "same", "SAME", "a/b", "a-b", "../../x", "", None, 1, 1.5, "con", "é" * 300, "a, b", "-f", "\ud800"]
    records = [
        {"id": id, "title": "One title", "content": f"Fact {n}", "created": "2024-01-01"} for n, id in enumerate(ids)
    ]
    records += [{"id": f"twin-{n}", "content": "The very same words"} for n in range(2)]
    assert changed(store.import_from(records)) == {"added": 17}
    assert changed(store.import_from(records)) == {"unchanged": 17}
    later = [record | {"content": f"Another {n}"} for n, record in enumerate(records)]
    assert changed(store.import_from(later)) == {"added": 17}
    assert len({store.get(memory.id).path for memory in store.recent(None)}) == 34


def test_what_the_store_says_already_is_not_added_again(store):
    saved = store.add("Use port 5433.", tags=["db"])
    records = [{"id": 1, "content": "use port 5433", "tags": ["docker"]}, {"content": "Use port 5434", "related": 1}]
    assert changed(store.import_from(records)) == {"added": 1, "updated": 1}
    assert store.get(saved.id).tags == ["db", "docker"]
    assert by_title(store)["Use port 5434"].related == [saved.id]


def test_bad_records_are_named_by_position_and_the_rest_comes_in(world, project):
    records = [{"content": "Good"}, {"title": None}, 7, {"content": ["x"]}, {"content": "x", "created": "01/02/2024"}]
    records += [{"content": "x" * (1024**2 + 1)}, {"content": "<private>all</private>"}]
    done = world.kcp(project, "import", write(world.root / "in.json", json.dumps(records)))
    assert [line.split(":")[0] for line in done.stderr.splitlines()] == [f"Skipped record {n}" for n in range(2, 8)]
    assert done.stdout == "Imported from JSON: 1 added, 6 skipped.\n"


def test_a_bad_line_is_named_by_its_number(store):
    report = store.import_from(b'{"text": "One"}\n\n{"text": \n{"text": "Two"}\n')
    assert (changed(report), report.skipped) == (
        {"added": 2},
        [{"position": "line 3", "reason": "it is not valid JSON"}],
    )


@pytest.mark.parametrize("mode", ["merge", "replace"])
@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b'[\n{"content": "One"}\n,{"content": "Tw', "line 3"),
        (b"", "empty"),
        (b"\x89PNG\0\0\1\2" * 3 + b"\xff", "not"),
        (b'{"name": "x"}', "no list"),
        (b"[1, 2]", "record 1"),
        (b"[" * 100_000, "nested"),
        (b"SQLite format 3\0 and then rubbish" * 50, "SQLite"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_changes_nothing(world, store, data, reason, mode):
    write(store.root / "agent-memory/notes/a.md", "Keep me")
    before = files_of(store), commits(world, store)
    with pytest.raises(KcpgitError, match=f"Nothing was imported.*{reason}"):
        store.import_from(write(world.root / "in.json", data), mode)
    assert (files_of(store), commits(world, store)) == before


@pytest.mark.parametrize("records", [[], [{"content": "Good"}, {}]])
def test_replace_takes_a_source_whole_or_not_at_all(store, records):
    store.add("Keep me")
    with pytest.raises(KcpgitError, match="Nothing was imported"):
        store.import_from(records, "replace")
    assert set(by_title(store)) == {"Keep me"}


def test_replace_leaves_pages_and_unreadable_files_and_can_be_undone(world, store):
    old = store.add("Old")
    store.note("reviewer", "A bullet")
    broken = write(store.root / "agent-memory/notes/broken.md", "---\ntitle: never closed\n")
    assert changed(store.import_from([{"content": "New"}], "replace")) == {"added": 1, "deleted": 1}
    assert set(by_title(store)) == {"New"} and "A bullet" in store.agent_page("reviewer") and broken.exists()
    world.git(store.root, "revert", "--no-edit", "HEAD")
    assert store.get(old.id).content == "Old"


def test_a_dry_run_says_what_would_change(world, store):
    store.add("Old")
    before = files_of(store), commits(world, store)
    done = world.kcp(store.root, "import", "-", "--replace", "--dry-run", stdin='[{"content": "New"}]')
    assert [line.split()[::2] for line in done.stdout.splitlines()[:2]] == [["deleted", "Old"], ["added", "New"]]
    assert done.stdout.endswith("Would import from JSON: 1 added, 1 deleted.\n")
    assert (files_of(store), commits(world, store)) == before


def test_secrets_are_taken_out_of_every_field(world, store):
    record = dict.fromkeys(("id", "title", "content", "gist", "tags", "project", "extra"), f"see {TOKEN}")
    nested = {"content": "x <private>hidden</private>", "deep": {"list": [TOKEN]}, "password": "hunter" + "22"}
    report = store.import_from([record, nested, {"id": TOKEN, "content": "y"}])
    assert report.commit and "token" in report.notices[0]
    everything = world.git(store.root, "log", "-p", "--all").lower()
    assert not [secret for secret in (TOKEN[4:].lower(), "hidden", "hunter22") if secret in everything]
    assert world.git(store.root, "status", "--porcelain") == ""


def test_code_is_left_as_it_was(world, store):
    write(store.root / "app.py", "staged\n")
    world.git(store.root, "add", "app.py")
    before = world.code_state(store.root)
    store.import_from([{"content": "One"}])
    assert world.code_state(store.root) == before


def test_a_file_over_the_limit_is_refused_unread(world, store):
    with (world.root / "huge.json").open("wb") as file:
        file.truncate(importers.MAX_JSON_BYTES + 1)
    with pytest.raises(KcpgitError, match="256 MiB"):
        store.import_from(world.root / "huge.json")


def test_import_needs_a_store_or_global(world):
    done = world.kcp(world.repository(), "import", "-", stdin='[{"content": "x"}]', check=False)
    assert done.returncode == 1 and "init" in done.stderr
    assert world.json(world.root, "import", "-", "--global", stdin='[{"content": "x"}]')["added"] == 1


def test_json_lines_that_are_all_bad_are_refused_for_their_own_fault(store):
    with pytest.raises(KcpgitError, match=r"line 1.*not a date"):
        store.import_from(b'{"text": "One", "date": "01/02/2024"}\n{"text": "Two", "date": "01/02/2024"}')
