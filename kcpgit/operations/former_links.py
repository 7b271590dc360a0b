"""Memory that was never sent, in the clone of a link that is gone from the settings or has another URL now."""

import contextlib
import os
import shlex

from kcpgit import files
from kcpgit.errors import KcpgitError
from kcpgit.git import worktree
from kcpgit.operations import sync
from kcpgit.operations.workspace import Workspace, clone_of
from kcpgit.settings import safeguards
from kcpgit.settings.links import Link


def remember(workspace: Workspace, link: Link) -> None:
    """The settings keep no trace of a link that the team has changed or taken out."""
    files.save_json(_path(workspace), files.load_json(_path(workspace)) | {link.url: link.name})


def with_unsent_memory(workspace: Workspace) -> list[str]:
    """A sentence for each. The others are forgotten, unless another branch's settings may still name them."""
    in_use = [linked.checkout.root for linked in workspace.links()]
    known = files.load_json(_path(workspace))
    accepted = safeguards.load_accepted(workspace.checkout).get("links", [])
    sentences = []
    kept = dict(known)
    for url, name in known.items():
        former = Workspace(clone_of(Link(name, url)), workspace.options, link=name)
        if former.checkout.root in in_use:
            continue
        with contextlib.suppress(KcpgitError):
            if former.exists and _has_unsent_memory(former):
                sentences.append(_sentence(workspace, former, url))
            elif str(Link(name, url)) not in accepted:
                del kept[url]
    if kept != known:
        with contextlib.suppress(OSError):  # In a sandbox, .git may be read-only.
            files.save_json(_path(workspace), kept)
    return sentences


def _has_unsent_memory(former: Workspace) -> bool:
    plan = sync.preview(former)
    return bool(plan.sent or plan.digests_sent or worktree.changed(former.repo))


def _sentence(workspace: Workspace, former: Workspace, url: str) -> str:
    folder = shlex.quote(former.checkout.root)
    advice = f"`kcpgit --store {folder} sync` sends it"
    if workspace.settings["sync.review"]:  # That holds only for a store that is reached through the project.
        advice = "link that URL again, under any name, and sync"
    sentence = f"Memory for {former.link} ({url}) was never sent; {advice}."
    if successor := workspace.settings.links.get(former.link):
        move = f"git -C {folder} remote set-url origin {shlex.quote(successor.url)}"
        sentence += f" If that store has moved, first run `{move}`."
    return sentence


def _path(workspace: Workspace) -> str:
    return os.path.join(workspace.checkout.state, "linked.json")
