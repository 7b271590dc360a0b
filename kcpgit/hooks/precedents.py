"""Telling an agent what earlier commits and conversations have on its prompt, its error or its edit.

Most edits have nothing to be told, so each heavier step is imported only when the one before it says that it may.
"""

import contextlib
import os

from kcpgit import cache
from kcpgit.errors import KcpgitError
from kcpgit.history.commits import database, edits
from kcpgit.hooks.call import Call
from kcpgit.places import STORE, Checkout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from kcpgit.memory.model import Memory

_LARGEST_FILE = 1024**2


def about_text(call: Call, text: str, memories: "Sequence[Memory]") -> None:
    """`memories` are those that the same prompt brought up."""
    from kcpgit.context import precedents

    call.give(precedents.about_text(call.store, text, call.event.session, call.session.shown, memories), "prompt")


def about_error(call: Call, error: str, memories: "Sequence[Memory]") -> None:
    """`error` is the specific part of the message, which a failure such as `Error 1` lacks."""
    if error and call.cached.recalls_history:
        from kcpgit.context import precedents

        call.give(precedents.about_error(call.store, error, call.event.session, call.session.shown, memories), "error")


def about_edit(call: Call, path: str) -> None:
    """`path` is from the checkout's root."""
    checkout = call.checkout
    if checkout is None or path.startswith(f"{STORE}/") or not call.cached.recalls_history:
        return
    with contextlib.suppress(KcpgitError, OSError):  # The index is busy, or the file is not in git.
        _scan_if_head_moved(call, checkout)
        if not _touched(call, checkout, path):
            return
        from kcpgit.context import precedents
        from kcpgit.history.commits import scanning

        if scanning.catch_up(checkout, call.store.settings):  # Another worktree may have used the index since.
            touched = _not_of_this_session(call, _touched(call, checkout, path))
            call.give(precedents.about_edit(path, touched, call.session.shown), "file")


def _scan_if_head_moved(call: Call, checkout: Checkout) -> None:
    def scan(sources: cache.Sources) -> bool:
        from kcpgit.history.commits import scanning

        sources.watch(os.path.join(checkout.git_dir, name) for name in ("HEAD", "logs/HEAD", "reftable"))
        return scanning.catch_up(checkout, call.store.settings)

    cache.get(checkout, "hook-commits", scan)


def _touched(call: Call, checkout: Checkout, path: str) -> list[edits.Touched]:
    with database.opened(checkout, timeout=0.1) as index:
        changes = edits.changes_to(index, path)
        if any(change.patch is None for change in changes):
            from kcpgit.git.repo import Repo
            from kcpgit.history.commits import patches

            patches.read(index, Repo(checkout), changes)
            changes = edits.changes_to(index, path)
        if not changes or os.path.getsize(os.path.join(checkout.root, path)) > _LARGEST_FILE:
            return []
        with open(os.path.join(checkout.root, path), encoding="utf-8", errors="replace") as file:
            after = file.read()
        return edits.touched(index, changes, _text_before(call, checkout, path, after), after)


def _text_before(call: Call, checkout: Checkout, path: str, after: str) -> str:
    """Where the event does not tell, the file as it was committed."""
    event = call.event
    if event.old is not None and event.new and after.count(event.new) == 1:
        return after.replace(event.new, event.old)
    if event.old and "\n" in event.old and not event.new:  # Lines are compared wherever they stand.
        return f"{after}\n{event.old}"
    from kcpgit.git import code_history
    from kcpgit.git.repo import Repo

    return code_history.committed_text(Repo(checkout), path)


def _not_of_this_session(call: Call, touched: list[edits.Touched]) -> list[edits.Touched]:
    """An agent knows why it made its own commits."""
    from kcpgit.history import event_log, event_reader

    log = event_reader.of_session(call.checkout, call.event.session, event_log.SEGMENT_BYTES)
    commands = [event["cmd"] for event in log if "git commit" in event.get("cmd", "")]
    return [touch for touch in touched if not any(touch.commit.subject in command for command in commands)]
