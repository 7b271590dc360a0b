"""Where the checkout stands with the remote as it was last fetched."""

import os
from typing import Any

from kcpgit import files
from kcpgit.errors import KcpgitError
from kcpgit.git import refs
from kcpgit.git.history import Past
from kcpgit.git.trees import Trees
from kcpgit.memory import layout
from kcpgit.places import Checkout
from kcpgit.settings import Settings
from kcpgit.sync.merge_commits import combine
from kcpgit.sync.withdrawn import Withdrawn


def describe(trees: Trees, settings: Settings) -> dict[str, Any]:
    repo = trees.repo
    last = files.load_json(last_sync_path(repo.checkout))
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
        remote = refs.choose_remote(config, repo.branch(), settings)
    except KcpgitError:
        return facts
    tips = refs.fetched_tips(repo, remote)
    known = refs.work_out(repo, config, settings, remote, tips)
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
    if known.memory_ref.startswith(refs.BRANCH_REFS) and not carries_digests:
        outgoing = [path for path in outgoing if layout.kind_of(path) != "session"]
    return facts | {"remote": remote, "to_send": len(outgoing), "to_take": len(incoming), "withheld": list(withheld)}


def last_sync_path(checkout: Checkout) -> str:
    return os.path.join(checkout.state, "last-sync.json")
