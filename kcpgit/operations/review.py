"""Memory in pull requests: the review, and the workflow that runs it."""

import contextlib
import importlib.metadata
import json
import os
import re
import urllib.parse
import urllib.request
from pathlib import Path

from kcpgit import files, places
from kcpgit.errors import KcpgitError
from kcpgit.git import refs
from kcpgit.git import review as git_review
from kcpgit.git.repo import Repo
from kcpgit.git.review import Review, RuleChange, StoreDiff
from kcpgit.memory.citations import covers
from kcpgit.memory.model import RULE_KEYS, Memory
from kcpgit.operations import read
from kcpgit.operations.indexing import with_local_catalog
from kcpgit.operations.workspace import Workspace
from kcpgit.search.catalog import Catalog
from kcpgit.staleness.verdict import Verdict

WORKFLOW = ".github/workflows/kcpgit.yml"

_MOST_COMPARED = 300
_PLACEHOLDER = "./path/to/kcpgit.whl"
_PLAIN_URL = re.compile(r"https://[\w.:-]+/[\w./%~+-]+")


def review(workspace: Workspace, base: str | None) -> Review:
    workspace.require_store()
    repo = workspace.repo
    tip = repo.commit_named(base) if base else refs.default_tip(repo, workspace.settings)
    head = repo.commit_named("HEAD")
    fork = git_review.fork_point(repo, head, tip)
    diff = git_review.compare(workspace.trees, fork, head)
    stale = _made_stale(workspace, fork)
    with read.snapshot(workspace):
        superseded = _superseded(workspace, diff)
        confirmed = _confirmed(workspace, diff)
    return Review(
        base=fork,
        added=diff.added(),
        changed=diff.changed(),
        superseded=superseded,
        deleted=diff.deleted(),
        stale=stale,
        confirmed=confirmed,
        near_duplicates=_near_duplicates(workspace, diff.added() + diff.changed()),
        rule_changes=diff.rule_changes() + _rules_retired_with(superseded),
        settings=diff.settings,
        unreadable=diff.unreadable,
    )


def _superseded(workspace: Workspace, diff: StoreDiff) -> list[Memory]:
    return [
        _lookup(workspace, id) or Memory(id, "", superseded_by=[successor])
        for id, successor in diff.superseded().items()
    ]


def _confirmed(workspace: Workspace, diff: StoreDiff) -> list[Memory]:
    """Not those that the branch wrote: a new text can bring a settlement of its own."""
    ids = dict.fromkeys(id for settlement in diff.new_settlements for id in settlement.ids)
    written = {memory.id for memory in diff.added() + diff.changed()}
    found = (_lookup(workspace, id) for id in ids if id not in written and "/" not in id)
    return [memory for memory in found if memory]


def _lookup(workspace: Workspace, id: str) -> Memory | None:
    with contextlib.suppress(KcpgitError):
        return read.get(workspace, id)
    return None


def _rules_retired_with(superseded: list[Memory]) -> list[RuleChange]:
    return [
        RuleChange(memory, key, pattern, is_new=False)
        for memory in superseded
        for key in RULE_KEYS
        for pattern in getattr(memory, key)
    ]


def _near_duplicates(workspace: Workspace, written: list[Memory]) -> list[tuple[Memory, Memory]]:
    """Each memory that the branch wrote, with each other one that says much the same. A pair is listed once."""
    pairs = []
    compared = set()
    memories = [memory for memory in written if memory.kind == "memory"]
    for new in memories[:_MOST_COMPARED]:
        compared.add(new.id)
        alike = read.same_as(workspace, new.content) + read.look_alikes(workspace, new.content)
        pairs += [(new, old) for old in alike if old.id not in compared and not old.superseded_by]
    return pairs


def _made_stale(workspace: Workspace, fork: str) -> list[Memory]:
    """Each memory's reason names only what this branch did."""
    own_commits = git_review.commits_since(workspace.repo, fork) | {""}
    changed_code = git_review.code_changed_since(workspace.repo, fork)
    judge = workspace.source.judge

    def by_this_branch(verdict: Verdict) -> Verdict:
        gone = [item for item in verdict.gone if item.commit in own_commits]
        edited = [item for item in verdict.edited if any(covers(item.citation, path) for path in changed_code)]
        return Verdict(tuple(gone), tuple(edited))

    def answer(catalog: Catalog) -> list[Memory]:
        judge.catch_up(may_fetch=True)
        stale = []
        for memory in catalog.select(catalog.everything):
            verdict = by_this_branch(judge.verdict(memory))
            if verdict.mark:
                memory.stale, memory.stale_reason = verdict.mark, verdict.reason
                stale.append(memory)
        return sorted(stale, key=lambda memory: (memory.stale != "stale", memory.path))

    return with_local_catalog(workspace, answer)


def write_workflow(workspace: Workspace) -> str:
    target = workspace.root / WORKFLOW
    if os.path.lexists(target) or not target.resolve().is_relative_to(workspace.root):
        return f"{WORKFLOW} is there already, or leads outside the repository, so it was left as it is."
    source = _installed_from()
    template = Path(places.bundled("templates"), "github-workflow.yml").read_text(encoding="utf-8")
    files.replace(target, template.replace(_PLACEHOLDER, source or _PLACEHOLDER).encode())
    if source:
        return (
            f"Wrote {WORKFLOW}, which installs kcpgit from {source}. Check that a runner can reach that, and commit it."
        )
    return f"Wrote {WORKFLOW}. Set KCPGIT_SOURCE in it to the git URL or wheel that you install from, and commit it."


def _installed_from() -> str:
    """What to give pip for this very kcpgit, if it came from the web. Pip records that as PEP 610 describes."""
    with contextlib.suppress(importlib.metadata.PackageNotFoundError, ValueError, KeyError):
        origin = json.loads(importlib.metadata.distribution("kcpgit").read_text("direct_url.json") or "{}")
        url, commit = origin["url"], origin.get("vcs_info", {}).get("commit_id")
        if "dir_info" in origin:
            url, commit = _origin_of_clone(urllib.request.url2pathname(urllib.parse.urlsplit(url).path))
        url = re.sub(r"^(?:https://(?:[^/]*@)?|(?:ssh://)?git@)([^/:]+)[:/](?!\d+/)", r"https://\1/", url)
        if _PLAIN_URL.fullmatch(url):
            return f"git+{url}@{commit}" if commit else str(url)
    return ""


def _origin_of_clone(folder: str) -> tuple[str, str]:
    """The URL that a clone of kcpgit came from, and the last commit that it shares with that."""
    checkout = places.enclosing(folder)
    if checkout is None or checkout.root != os.path.realpath(folder):
        return "", ""
    repo = Repo(checkout)
    commit = repo.ask("merge-base", "HEAD", "refs/remotes/origin/HEAD")
    if not commit:
        return "", ""
    return repo.config().get("remote.origin.url", ""), commit
