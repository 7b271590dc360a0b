"""review and check."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from tests import tools

SOURCE = "def login(user):\n    return check(user)\n\n\ndef logout(user):\n    return None\n"


@pytest.fixture
def cited(solo):
    solo.code("src/auth.py", SOURCE)
    citations = {"file": "src/auth.py", "symbol": "src/auth.py::login", "glob": "src/*.py"}
    return {name: solo.store.add(f"About the {name}", paths=[path]).id for name, path in citations.items()}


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
    assert [memory["id"] for memory in json.loads(solo.kcp("review", "main", "--json").stdout)["stale"]] == [
        cited["symbol"]
    ]


def test_review_lists_only_what_the_branch_itself_made_stale(solo):
    solo.code("src/auth.py", SOURCE)
    earlier, both = (solo.store.add(text).id for text in ("`logout` is a no-op.", "Pair `login` with `logout`."))
    solo.store.note("reviewer", "Watch calls of `login`.")
    solo.code("src/auth.py", SOURCE.replace("logout", "sign_out"))
    solo.git("switch", "-qc", "feature")
    solo.code("src/auth.py", SOURCE.replace("log", "sign_"))
    stale = solo.store.review().stale
    assert {memory.id for memory in stale} == {both, solo.store.page_items("reviewer")[0].id}
    assert {memory.stale_reason for memory in stale} == {
        f"login is gone from src/auth.py (removed in {solo.git('rev-parse', 'HEAD')[:8]})"
    }
    for id in (both, earlier):
        solo.store.update(id, confirm=True)
    review = solo.store.review()
    assert len(review.stale) == 1 and {memory.id for memory in review.confirmed} == {both, earlier}
    assert review.settings == {} and "### Confirmed" in review.markdown()


def test_review_says_that_superseding_a_rule_lifts_it(solo):
    rule = solo.store.add("Never destroy staging", deny=["terraform destroy"])
    solo.git("switch", "-qc", "feature")
    solo.store.add("Staging is disposable", supersedes=[rule.id])
    assert solo.store.review().guards == [f'Guard removed from {rule.id} "{rule.title}": deny terraform destroy']


def test_a_forges_trial_merge_is_reviewed_without_what_landed_meanwhile(solo):
    old_base = solo.git("rev-parse", "HEAD")
    solo.git("switch", "-qc", "feature")
    own = solo.store.add("The pull request's own fact")
    solo.git("switch", "-q", "main")
    other = solo.store.add("Something that landed meanwhile")
    solo.git("switch", "-q", "--detach")
    solo.git("merge", "-q", "--no-ff", "--no-edit", "feature")
    solo.git("update-ref", "refs/remotes/pull/1/merge", "HEAD")
    for base in ("HEAD^1", old_base):
        assert [memory.id for memory in solo.store.review(base).added] == [own.id]
    solo.git("switch", "-qc", "release")
    assert {memory.id for memory in solo.store.review(old_base).added} == {own.id, other.id}


@pytest.mark.parametrize(
    ("origin", "source"),
    [
        ({"url": "https://example.com/kcpgit-1-py3-none-any.whl"}, "https://example.com/kcpgit-1-py3-none-any.whl"),
        (
            {"url": "https://me:x@example.com/k.git", "vcs_info": {"commit_id": "abc"}},
            "git+https://example.com/k.git@abc",
        ),
        (
            {"url": "ssh://git@example.com/a/k.git", "vcs_info": {"commit_id": "abc"}},
            "git+https://example.com/a/k.git@abc",
        ),
        ({"url": "file:///home/someone/kcpgit", "dir_info": {}}, "./path/to/kcpgit.whl"),
    ],
)
def test_the_workflow_needs_no_variable_and_runs_in_a_merge_queue(solo, monkeypatch, origin, source):
    installed = SimpleNamespace(read_text=lambda name: json.dumps(origin))
    monkeypatch.setattr("importlib.metadata.distribution", lambda name: installed)
    solo.store.write_workflow()
    text = (solo.path / ".github/workflows/kcpgit.yml").read_text()
    workflow = yaml.load(text, yaml.BaseLoader)
    assert workflow["env"] == {"KCPGIT_SOURCE": source} and "vars." not in text
    assert set(workflow["on"]) == {"pull_request", "merge_group"}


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
