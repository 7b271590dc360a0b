"""When a turn, an agent or a session ends: commits, digests, and the work that goes on in the background."""

import subprocess
import sys
from typing import TYPE_CHECKING

from kcpgit.activity import digest, pending
from kcpgit.hooks.call import Call, Shield

if TYPE_CHECKING:
    from kcpgit.places import Place
    from kcpgit.store import Store

_COMMITTED = (
    "kcpgit committed {what} as {commit:.8}. While that commit is on top, `git commit --amend` and "
    "`git reset HEAD~1` would act on it, and not on your own last commit."
)


def turn_end(call: Call) -> None:
    call.capture.turn_end(call.event.text, call.event.transcript)
    _close_turn(call)


def turn_failed(call: Call) -> None:
    call.capture.failed_turn(call.event.text)
    _close_turn(call)


def agent_stop(call: Call) -> None:
    call.capture.subagent_stop(call.event.text)
    _commit_edits(call)


def end(call: Call) -> None:
    call.capture.session_end(call.event.source)
    if call.place and call.has_store:
        with Shield():
            _commit_edits(call)
        finish(call.store, call.place, call.event.session)


def catch_up(call: Call) -> None:
    """At a session's start: the digests of those that never said they had ended, and the team's news."""
    if not (call.place and call.has_store):
        return
    commits = [_digest(call.store, call.place, over) for over in pending.sessions(call.place, call.event.session)]
    if commit := next(filter(None, reversed(commits)), ""):
        call.tell(_COMMITTED.format(what="an earlier session's digest", commit=commit))
    call.store.sync_in_background()


def finish(store: "Store", place: "Place", session: str) -> None:
    with Shield():
        _digest(store, place, session)
    store.sync_in_background()
    if store.settings["history.auto_scan"]:
        _detach(place, "kcpgit", "scan")


def _close_turn(call: Call) -> None:
    if call.place and call.has_store and call.event.is_last and call.pid:
        _detach(call.place, "kcpgit.hooks.last_turn", call.event.session)
    _commit_edits(call)


def _commit_edits(call: Call) -> None:
    """The notice waits for the main agent's next event: text in this reply would force another turn."""
    if call.has_store and (commit := call.store.commit(agent=call.event.agent, automatic=True).commit):
        call.session.postpone([_COMMITTED.format(what="the edits under agent-memory/", commit=commit)], for_main=True)


def _digest(store: "Store", place: "Place", session: str) -> str:
    """Returns the commit, if one was made."""
    found = digest.build(place, session, store.settings)
    commit = store.save_digest(session, found.content, **found.fields).commit if found else ""
    pending.mark_done(place, session)
    return commit


def _detach(place: "Place", module: str, *arguments: str) -> None:
    """Start a job that outlives the hook. A host waits for any child that keeps the hook's own streams."""
    subprocess.Popen(
        [sys.executable, "-EP", "-m", module, *arguments],
        cwd=place.root,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
    )
