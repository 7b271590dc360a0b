"""Where the checkout stands with the remote as it was last fetched."""

import os
from typing import Any

from kcpgit import files
from kcpgit.errors import KcpgitError
from kcpgit.git import names
from kcpgit.git.combine import combine
from kcpgit.git.history import Past
from kcpgit.git.trees import Trees
from kcpgit.git.withdrawn import Withdrawn
from kcpgit.memory import layout
from kcpgit.places import Place
from kcpgit.settings import Settings


def describe(trees: Trees, settings: Settings) -> dict[str, Any]:
    repo = trees.repo
    last = files.load_json(last_sync_path(repo.place))
    facts = {
        "remote": "",
        "to_send": 0,
        "to_take": 0,
        "withheld": [],
        "last_sync": last.get("at", ""),
        "sync_error": last.get("error", ""),
    }
    config, head = repo.config(), repo.head()
    try:
        remote = names.choose_remote(config, repo.branch(), settings)
    except KcpgitError:
        return facts
    tips = names.fetched_tips(repo, remote)
    known = names.work_out(repo, config, settings, remote, tips)
    fork = head and known.default_ref in tips and repo.merge_base(head, tips[known.default_ref])
    followed = tips.get(known.upstream or (known.default_ref if known.branch == known.default else "")) or fork or None
    theirs = list(filter(None, [followed, tips.get(known.memory_ref)]))
    with Past(repo, manual_commits=not settings["commit"]) as past:
        past.learn(head, *theirs)
        incoming = combine(past, trees, [head, *theirs]).changes
        there = trees.edit(trees.of(theirs[0]), combine(past, trees, theirs).changes) if theirs else None
        merged = trees.edit(trees.of(head), incoming)
        withheld = Withdrawn(repo, remote).left_out(past, trees, merged, there)
    outgoing = list(trees.diff(there, trees.edit(merged, withheld)))
    upstream = tips.get(known.upstream) if known.upstream == f"refs/heads/{known.branch}" else None
    carries_digests = upstream and trees.code(trees.of(upstream)) == trees.code(trees.of(head))
    if known.memory_ref.startswith(names.BRANCH_REFS) and not carries_digests:
        outgoing = [path for path in outgoing if layout.kind_of(path) != "session"]
    return facts | {"remote": remote, "to_send": len(outgoing), "to_take": len(incoming), "withheld": list(withheld)}


def last_sync_path(place: Place) -> str:
    return os.path.join(place.state, "last-sync.json")
