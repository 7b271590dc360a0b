"""A store of format 1, which every release must read the same way. Its files are never changed."""

import hashlib
import shutil
from pathlib import Path

import pytest

from kcpgit import Store
from tests.exchange.helpers import files_of, other_store
from tests.world import write

FROZEN = Path(__file__).parent / "format_1" / "agent-memory"

EXPECTED = {
    "k3f9x2ab": {
        "title": "Postgres port clashes with a local instance",
        "gist": "Tests need another port.",
        "content": "Set POSTGRES_PORT=5433 in .env.test.",
        "category": "bugfix",
        "pinned": True,
        "tags": ["docker", "tests"],
        "project": "api",
        "paths": ["app.py"],
        "triggers": ["port is already allocated"],
        "related": ["t7m2q9cd"],
        "supersedes": ["b4n8w1ef"],
        "agent": "backend-developer",
        "author": "Dev",
        "branch": "main",
        "session": "3853f1f5",
        "created": "2026-12-25T09:14:22Z",
        "updated": "2026-12-25T10:00:00Z",
    },
    "b4n8w1ef": {"title": "Stop the local Postgres before the tests.", "superseded_by": ["k3f9x2ab"]},
    "t7m2q9cd": {"category": "todo", "status": "open"},
    "r5d3y6gh": {"deny": ["make deploy"]},
    "7hq2m4cd": {"title": "JWT refactor", "kind": "session", "category": "session_summary"},
    "h2a9n4jk": {"title": "Fix: la señal", "tags": ["radio", "redes"], "created": "2026-02-03T00:00:00Z"},
    # These two ids are written nowhere, yet other memories may link to them.
    "y7sj7hzk": {"title": "A plain file", "path": "agent-memory/notes/plain.md", "category": "note"},
    "xgjq9586": {"content": "Money is an integer of cents.", "agent": "code-reviewer"},
}


@pytest.fixture
def frozen(world):
    root = world.repository()
    shutil.copytree(FROZEN, root / "agent-memory")
    world.commit_all(root)
    return Store.open(root)


def test_the_store_is_still_the_one_that_was_frozen():
    contents = sorted(path.read_bytes() for path in FROZEN.rglob("*") if path.is_file())
    assert hashlib.sha256(b"".join(contents)).hexdigest()[:16] == "745ed4355098f890"


def test_every_key_reads_as_it_did_and_reading_writes_nothing(world, frozen):
    assert {id: {key: getattr(frozen.get(id), key) for key in keys} for id, keys in EXPECTED.items()} == EXPECTED
    assert [memory.id for memory in frozen.search("postgres")] == ["k3f9x2ab"]
    assert [memory.id for memory in frozen.search("timezone")] == ["bvnx7cee"]
    assert (frozen.problems(), frozen.settings.problems) == ({}, [])
    assert (frozen.settings["lang"], frozen.settings["context.budget"]) == ("es", 6000)
    assert world.git(frozen.root, "status", "--porcelain") == ""


def test_its_rule_manifest_and_page_still_take_effect(world, frozen):
    assert world.json(frozen.root, "guard", "make deploy", check=False)["decision"] == "deny"
    assert world.json(frozen.root, "manifests", "--explain", "frobnicate")["manifest"] == "frobnicate"
    context = world.kcp(frozen.root, "context", "--agent", "code-reviewer").stdout
    assert all(text in context for text in ("integer of cents", "k3f9x2ab", "Pin the database image"))


def test_a_write_changes_only_its_own_lines(frozen):
    before = files_of(frozen)
    frozen.update("h2a9n4jk", "Cambia el cable.", updated="2026-12-26")
    path = "agent-memory/notes/by-hand.md"
    before[path] = before[path].replace(
        b"---\r\nReinicia la antena.", b"updated: 2026-12-26T00:00:00Z\r\n---\r\nCambia el cable."
    )
    assert files_of(frozen) == before


def test_an_export_of_format_1_still_imports(world, frozen):
    other = other_store(world)
    other.import_from(FROZEN.parent / "export.json")
    own = ("agent-memory/README.md", "agent-memory/config.yaml")
    assert files_of(other).items() >= {path: data for path, data in files_of(frozen).items() if path not in own}.items()


@pytest.mark.parametrize(
    "command", [["search", "port"], ["add", "x"], ["export"], ["import", "-"], ["status"], ["sync"]]
)
def test_a_newer_format_is_refused_with_the_advice_to_upgrade(world, frozen, command):
    write(frozen.root / "agent-memory/config.yaml", "format: 2\n")
    before = files_of(frozen)
    done = world.kcp(frozen.root, *command, stdin='[{"content": "x"}]', check=False)
    assert (done.returncode, "upgrade" in done.stderr, files_of(frozen)) == (1, True, before)
