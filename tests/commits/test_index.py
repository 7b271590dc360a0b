"""Scanning and searching commits."""

import os
import shutil
import time
from pathlib import Path

import pytest

from kcpgit import Store
from kcpgit.errors import KcpgitError
from kcpgit.git.code_history import ChangedFile, LoggedCommit
from kcpgit.history.commits import database, reading
from kcpgit.history.commits.noise import Noise, noise_of
from tests.commits.histories import CHUNKS, History
from tests.history.samples import TOKEN
from tests.mcp_server.client import in_process
from tests.world import write


def test_a_commit_is_found_read_and_promoted_by_its_hash(world, store, history):
    commit = history.commit(CHUNKS, {"upload.py": "CHUNK = 5\n"})
    assert world.json(store.root, "scan")["commits"] == 1
    assert world.json(store.root, "scan")["commits"] == 0

    (hit,) = world.json(store.root, "history", "search", "truncated invoice", "--kind", "commit")
    assert (hit["id"], hit["ts"], hit["files"]) == (commit, "2024-01-02T12:00:00Z", ["upload.py"])
    assert hit["snippet"].startswith("The gateway drops") and "example.invalid" not in str(hit)
    assert "arrived truncated" in world.kcp(store.root, "history", "show", commit[:10]).stdout
    assert world.json(store.root, "history", "search", "truncated invoice") == []

    memory = store.get(world.json(store.root, "promote", commit[:10])["id"])
    assert memory.paths == ["upload.py"] and commit[:12] in memory.content


def test_mcp_searches_and_reads_commits(store, history):
    commit = history.commit(CHUNKS, {"upload.py": "CHUNK = 5\n"})
    with in_process(store.checkout) as agent:
        assert [hit["id"] for hit in agent.call("history_search", query="gateway", kind="commit")] == [commit]
        assert [hit["id"] for hit in agent.call("history_search", query="", paths="upload.py")] == [commit]
        assert "over 8 MB" in agent.call("history_get", id=commit[:8])["text"]
        assert "no host" in agent.refused("history_search", query="gateway", kind="commit", host="codex")


def test_shared_files_and_age_break_ties(world, store, history, found):
    old = history.commit("Raise the timeout", {"net/client.py": "1"})
    new = history.commit("Raise the timeout", {"db/pool.py": "1"})
    assert found("timeout") == [new, old]
    assert found("timeout", paths=["net/client.py"]) == found("timeout", paths=["net"]) == [old, new]
    assert found("timeout", before="2024-01-03") == [old] and found("timeout", since="2024-01-03") == [new]
    from_a_folder = world.json(store.root / "net", "history", "search", "timeout", "--path", "client.py")
    assert from_a_folder[0]["id"] == old


def test_a_path_covers_the_files_former_names(history, found):
    old = history.commit("Sort by date", {"old.py": "a = 1\nb = 2\nc = 3\n"})
    history.git("mv", "old.py", "new.py")
    moved = history.commit("Move the module", {"new.py": "a = 1\nb = 2\nc = 3\nd\n"})
    assert found("", paths=["new.py"]) == [moved, old]


@pytest.mark.parametrize("query", ['"', "NOT", "a AND (b", "*", "subject:", "\ud800\0", "x " * 5000])
def test_any_text_is_a_query(found, query):
    assert found(query) == []


def test_odd_messages_and_file_names_are_read(history, found):
    history.commit("", {"empty.txt": "1"})
    odd = history.commit("修复上传超时\r\n\r\nPorque la conexión caía.\x01", {'a b\n"ñ".py': "1", "R100": "1"})
    assert found("超时") == found("conexion") == found("", paths=['a b\n"ñ".py']) == [odd]


def test_a_rebase_and_a_branch_switch_are_followed(history, found):
    history.git("switch", "-qc", "feature")
    before = history.commit("Cache the exchange rates")
    assert found("exchange rates") == [before]
    history.git("switch", "-q", "main")
    history.commit("Something else")
    assert found("exchange rates") == []
    history.git("rebase", "-q", "main", "feature")
    assert found("exchange rates") == [history.git("rev-parse", "HEAD")] != [before]


def test_old_tips_that_git_has_pruned_do_no_harm(history, found):
    history.commit("Cache the exchange rates")
    assert found("rates")
    history.git("commit", "-q", "--amend", "-m", "Fetch the exchange rates")
    history.git("reflog", "expire", "--expire=now", "--all")
    history.git("update-ref", "-d", "ORIG_HEAD")
    history.git("gc", "-q", "--prune=now")
    assert found("rates") == [history.git("rev-parse", "HEAD")]


def test_each_worktree_sees_its_own_branch_in_one_index(world, store, history, found):
    history.git("worktree", "add", "-q", "../other")
    theirs = History(world, world.root / "other").commit("Cache the exchange rates")
    for _ in range(2):
        assert found("rates", world.root / "other") == [theirs] and found("rates") == []
    assert len(list(store.root.glob(".git/**/commits-*.db"))) == 1


def test_secrets_reach_neither_the_results_nor_the_file(store, history, found):
    history.commit(f"Rotate {TOKEN}\n\nThe URL was postgres://app:s3cr3tPassw0rd@db/prod.", {"a.py": "1"})
    (hit,) = store.search_commits("rotate")
    assert "[REDACTED]" in hit["title"] and found("s3cr3tPassw0rd") == []
    stored = Path(database.path_of(store.checkout)).read_bytes().lower()
    assert b"s3cr3t" not in stored and b"a1b2c3d4" not in stored


def test_merges_and_our_own_commits_are_left_out(store, history, found):
    history.git("switch", "-qc", "feature")
    real = history.commit("memory: fix a leak in the invoice parser")
    history.git("switch", "-q", "main")
    store.add("The invoice parser needs UTF-8.")
    history.git("merge", "-q", "--no-ff", "-m", "Merge the invoice parser", "feature")
    assert found("invoice parser") == [real]


@pytest.mark.parametrize(
    ("subject", "details", "noise"),
    [
        ("Handle retries", {"author": "renovate[bot]"}, Noise.BOT),
        ("Handle retries", {"author": "copilot-swe-agent[bot]"}, None),
        ("Handle retries", {"author": "Ben Cabot"}, None),
        ("Bump requests from 2.31.0 to 2.32.0 (#12)", {}, Noise.VERSION),
        ("chore(release): 1.4.0", {}, Noise.VERSION),
        ("v2.0.1", {}, Noise.VERSION),
        ("Bump urllib3 to 2.1", {"body": "Because 2.0 drops the proxy's credentials."}, None),
        ("Bump the retry limit to five", {}, None),
        ("Bump the timeout to 2.5 seconds", {}, None),
        ("Release the lock before 1.5 s have passed", {}, None),
        ("Run black", {}, Noise.COSMETIC),
        ("style: sort imports", {}, Noise.COSMETIC),
        ("Fix typos in comments", {}, Noise.COSMETIC),
        ("Adopt prettier in the checkout module", {"files": 40}, Noise.COSMETIC),
        ("Strip whitespace from header values", {}, None),
        ("Fix the date format", {}, None),
        ("Write logs in JSON format", {"files": 40}, None),
        ("Reformat dates in the export", {}, None),
        ("Reformat with black", {"body": "So that diffs stay small."}, Noise.COSMETIC),
        ("Support 3.12", {}, None),
        ('Revert "Bump requests from 2.31.0 to 2.32.0"', {}, None),
    ],
)
def test_what_counts_as_noise(subject, details, noise):
    files = [ChangedFile(f"{number}.py") for number in range(details.get("files", 1))]
    commit = LoggedCommit("0" * 40, 0, details.get("author", "Dev"), subject, details.get("body", ""), files)
    assert noise_of(commit) is noise


def test_a_reverted_change_is_shown_as_tried_and_taken_back(world, store, history):
    tried = history.commit("Cache prices in each worker")
    revert = history.revert(tried, "Customers saw two prices after a change.")
    shown = world.kcp(store.root, "history", "search", "--kind", "commit", "cache prices").stdout
    assert f"Tried and taken back: reverted by {revert[:10]} on 2024-01-03. Customers saw two" in shown
    assert store.commit_details(revert)["reverts"] == [tried]

    history.revert(revert, "The workers share one cache.")
    assert store.commit_details(tried)["reverted_by"] is None


@pytest.mark.parametrize(
    "message",
    [
        'Revert "Cache prices (#7)"\n\nThis reverts commit 0123abc0123abc.',
        "fix: revert #7 (#9)",
        "revert: Cache prices (#7)",
        'Revierte "Cache prices (#7)"',
        "Revert the cache\n\nReverts a/b#7",
    ],
)
def test_a_revert_is_matched_without_the_hash(store, history, message):
    tried = history.commit("Cache prices (#7)", {"prices.py": "1"})
    namesake = history.commit("Cache prices", {"other.py": "1"})
    revert = history.commit(message, {"prices.py": "2"})
    again = history.commit("Cache prices", {"prices.py": "3"})
    assert store.commit_details(tried)["reverted_by"]["id"] == revert
    assert store.commit_details(namesake)["reverted_by"] is store.commit_details(again)["reverted_by"] is None


def test_a_conventional_revert_names_its_commit_in_a_footer(store, history):
    tried = history.commit("feat: cache prices")
    revert = history.commit(f"revert: let us never cache again\n\nRefs: {tried[:7]}")
    assert store.commit_details(tried)["reverted_by"]["id"] == revert


def test_a_shallow_clone_gives_what_it_has_and_more_once_deepened(world, store, history, found):
    old = history.commit(CHUNKS, {"upload.py": "CHUNK = 5\n"})
    new = history.commit("Log the gateway's answer", {"log.py": "1"})
    clone = world.clone(f"file://{store.root}", "shallow", "--depth=1")
    assert found("gateway", clone) == [new] and found("", clone, paths=["upload.py"]) == []
    assert Store.open(clone).why("upload.py:1").commits == []
    world.git(clone, "fetch", "-q", "--unshallow")
    assert found("", clone, paths=["upload.py"]) == [old] and found("", clone, paths=["log.py"]) == [new]


@pytest.mark.parametrize("omitted", ["blob:none", "tree:0"])
def test_a_partial_clone_fetches_nothing(world, store, history, found, omitted):
    old = history.commit(CHUNKS, {"old.py": "CHUNK = 5\nRETRIES = 2\nDELAY = 1\n"})
    history.git("mv", "old.py", "upload.py")
    history.commit("Move it", {"upload.py": "CHUNK = 5\nRETRIES = 2\nDELAY = 3\n"})
    history.git("config", "uploadpack.allowFilter", "true")
    clone = world.clone(f"file://{store.root}", "partial", f"--filter={omitted}")
    packs = sorted(os.listdir(clone / ".git/objects/pack"))
    assert found("gateway", clone) == [old]
    assert "whole file" in Store.open(clone).why("upload.py:1").notices[0]
    assert sorted(os.listdir(clone / ".git/objects/pack")) == packs


@pytest.mark.parametrize("lost", ["HEAD~1:old.py", "HEAD~1^{tree}"])
def test_a_lost_object_costs_only_the_files_of_the_commits_that_need_it(store, history, found, lost):
    log = history.commit("Log each answer", {"log.py": "1"})
    history.commit("Add the uploader", {"old.py": "CHUNK = 5\nRETRIES = 2\nDELAY = 1\n"})
    history.git("mv", "old.py", "upload.py")
    moved = history.commit(CHUNKS, {"upload.py": "CHUNK = 5\nRETRIES = 2\nDELAY = 3\n"})
    name = history.git("rev-parse", lost)
    (store.root / ".git/objects" / name[:2] / name[2:]).unlink()
    assert store.suggestions() == []
    assert found("gateway") == [moved] and found("", paths=["log.py"]) == [log]


def test_a_repository_without_commits_has_none(world, found):
    world.git(world.root, "init", "-q", "new")
    assert found("anything", world.root / "new") == []


def test_the_index_is_a_cache(store, history, found):
    commit = history.commit(CHUNKS)
    assert found("gateway") == [commit]
    write(Path(database.path_of(store.checkout)), "not a database" * 100)
    assert found("gateway") == [commit]
    shutil.rmtree(store.checkout.shared_cache)
    assert found("gateway") == [commit]


def test_a_scan_that_fails_midway_is_finished_by_the_next(store, history, found, monkeypatch):
    history.pad(30)
    monkeypatch.setattr(reading, "_BATCH", 7)
    batches = reading.batches

    def failing(repo, commits):
        yield next(batches(repo, commits))
        raise KcpgitError("Interrupted.")

    with monkeypatch.context() as patch, pytest.raises(KcpgitError, match="Interrupted"):
        patch.setattr(reading, "batches", failing)
        found("describe")
    assert found("describe", limit=100) == history.git("rev-list", "-30", "HEAD").split()


@pytest.mark.parametrize("command", [["init"], ["install", "claude-code"]])
def test_init_and_install_start_the_scan_of_a_long_history(world, command):
    root = world.repository()
    History(world, root).pad(400)
    world.kcp(root, *command)
    deadline = time.monotonic() + 120
    with database.opened(Store.open(root).checkout) as index:
        while time.monotonic() < deadline and not index.rows("SELECT 1 FROM state WHERE is_complete"):
            time.sleep(0.1)
        assert len(list(index.commits("noise = ''"))) == 401
