"""Staleness, review and check."""

import json
from pathlib import Path

import pytest
import yaml

from tests import tools
from tests.world import write

SOURCE = "def login(user):\n    return check(user)\n\n\ndef logout(user):\n    return None\n"


@pytest.fixture
def cited(solo):
    solo.code("src/auth.py", SOURCE)
    citations = {"file": "src/auth.py", "symbol": "src/auth.py::login", "glob": "src/*.py"}
    ids = {name: solo.store.add(f"About the {name}", paths=[path]).id for name, path in citations.items()}
    return lambda: {name: solo.store.get(id).stale for name, id in ids.items()}


def test_cited_code_that_changes_or_goes_marks_the_memory(solo, cited):
    assert cited() == {"file": "", "symbol": "", "glob": ""}
    solo.code("src/auth.py", SOURCE.replace("None", "True"))
    assert cited() == {"file": "changed", "symbol": "", "glob": "changed"}
    write(solo.path / "src/auth.py", SOURCE.replace("check", "verify"))
    assert cited()["symbol"] == "changed" and "changed since" in solo.kcp("search", "symbol").stdout
    write(solo.path / "src/auth.py", SOURCE.replace("login", "sign_in"))
    assert cited()["symbol"] == "stale"
    solo.git("rm", "-rf", "src")
    assert set(cited().values()) == {"stale"} and "stale" in solo.kcp("context").stdout


def test_renames_are_followed(solo, cited):
    solo.git("mv", "src", "lib")
    solo.git("commit", "-m", "Move")
    solo.git("mv", "lib/auth.py", "lib/sessions.py")
    assert cited() == {"file": "", "symbol": "", "glob": ""}
    assert "src/auth.py is now lib/sessions.py" in [memory.stale_reason for memory in solo.store.recent()]


def test_a_fix_that_is_committed_after_its_memory_does_not_outdate_it(solo):
    write(solo.path / "app.py", "fixed\n")
    saved = solo.store.add("Why the fix works", paths=["app.py"])
    solo.world.commit_all(solo.path)
    assert solo.store.get(saved.id).stale == ""
    solo.code("app.py", "changed again\n")
    assert solo.store.get(saved.id).stale == "changed"
    solo.store.update(saved.id, "Why the new fix works")
    assert solo.store.get(saved.id).stale == ""


def test_review_tells_a_pull_requests_whole_story(solo, cited):
    old, gone, edited = (solo.store.add(text) for text in ("Deploy on Fridays", "Redis caches it", "Port is 5433"))
    solo.git("switch", "-qc", "feature")
    solo.store.add("Never ship before weekends", supersedes=[old.id], agent="releaser")
    solo.store.add("<img src=x> @boss [click](http://example.invalid)", deny=["terraform destroy"])
    solo.store.delete(gone.id)
    solo.store.update(edited.id, "Port is 6000")
    solo.store.add("Port is 6001")
    solo.store.note("reviewer", "Check the cents")
    solo.store.configure("sync.review", "on")
    solo.code("src/auth.py", SOURCE.replace("login", "sign_in"))
    text = solo.kcp("review").stdout
    sections = {part.partition("\n")[0]: part for part in text.split("### ")[1:]}
    assert "login is gone from src/auth.py" in sections["Made stale by this change"]
    assert (
        "terraform destroy" in sections["Guards and settings"] and "+  review: true" in sections["Guards and settings"]
    )
    assert "**releaser**" in sections["Added"] and "Check the cents" in sections["Added"]
    assert old.id in sections["Superseded"] and gone.id in sections["Deleted"]
    assert edited.id in sections["Changed"] and edited.id in sections["Near-duplicates"]
    assert "<img" not in text and " @boss" not in text and "[click](" not in text
    assert len(json.loads(solo.kcp("review", "main", "--json").stdout)["stale"]) == 3


@pytest.mark.parametrize(
    ("name", "text", "line", "kind"),
    [
        ("memories/x.md", "---\nid: x\nnever closed\n", 1, "broken"),
        ("memories/x.md", "---\ncreated: 01/02/2026\n---\nText\n", 2, "broken"),
        ("memories/x.md", "---\ntitle: Twin\nid: good\n---\nText\n", 3, "duplicate-id"),
        ("memories/x.md", "---\nrelated:\n  - good\n  - nowhere\n---\nText\n", 4, "dangling-link"),
        ("memories/x.md", "a\n<<<<<<< HEAD\nb\n=======\nc\n>>>>>>> x\n", 2, "conflict"),
        ("memories/x.md", "a\n\npostgres://app:" + "s3cr3tpw@db/app\n", 3, "secret"),
        ("memories/x.md", "a\nb\u202ec\n", 2, "hidden-character"),
        ("reviewer/MEMORY.md", "- x\n" * 201, 201, "size"),
        ("memories/x.md", "---\nid: rule1\ndeny: ['(a+)+$']\n---\nA runaway pattern\n", 1, "broken"),
        ("config.yaml", "sync:\n  review: perhaps\n", 1, "broken"),
    ],
)
def test_check_names_the_file_and_the_line(solo, name, text, line, kind):
    solo.write("memories/good.md", "---\nid: good\n---\nFamily: 👨‍👩‍👧, and می‌خواهم\n")
    assert solo.store.check() == []
    solo.write(name, text)
    assert [problem[:3] for problem in solo.store.check()] == [(f"agent-memory/{name}", line, kind)]


def test_check_exits_1_and_annotates_without_showing_the_secret(solo):
    solo.kcp("check")
    solo.write("memories/a,b.md", "postgres://app:" + "s3cr3tpw@db/app\n")
    done = solo.kcp("check", "--github", check=False)
    assert done.returncode == 1 and "s3cr3tpw" not in done.stdout
    assert done.stdout.startswith("::error file=agent-memory/memories/a%2Cb.md,line=1,")


@pytest.mark.hosts
def test_the_workflow_passes_actionlint_and_is_not_committed(solo):
    solo.kcp("init", "--github")
    assert solo.git("status", "--porcelain") == "?? .github/"
    solo.world.run(solo.path, tools.require("actionlint"))


def test_the_pre_commit_hook_runs_check(solo):
    (hook,) = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    solo.write("memories/x.md", "---\nrelated: [nowhere]\n---\nText\n")
    assert solo.world.run(solo.path, *hook["entry"].split(), check=False).returncode == 1
