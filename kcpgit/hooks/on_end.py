"""When a turn, an agent or a session ends: commits, digests, and the work that goes on in the background."""

from typing import TYPE_CHECKING

from kcpgit import background
from kcpgit.history import digest, ended_sessions
from kcpgit.hooks import fail_open
from kcpgit.hooks.call import Call

if TYPE_CHECKING:
    from kcpgit.places import Checkout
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
    if call.checkout and call.has_store:
        with fail_open():
            _commit_edits(call)
        finish(call.store, call.checkout, call.event.session)


def catch_up(call: Call) -> None:
    """At a session's start: the digests of those that never said they had ended, and the team's news."""
    if not (call.checkout and call.has_store):
        return
    commits = [
        _digest(call.store, call.checkout, over) for over in ended_sessions.sessions(call.checkout, call.event.session)
    ]
    if commit := next(filter(None, reversed(commits)), ""):
        call.tell(_COMMITTED.format(what="an earlier session's digest", commit=commit))
    call.store.sync_in_background()


def finish(store: "Store", checkout: "Checkout", session: str) -> None:
    with fail_open():
        _digest(store, checkout, session)
    store.sync_in_background()
    if store.settings["history.auto_scan"]:
        background.start("kcpgit", "scan", cwd=checkout.root)


def _close_turn(call: Call) -> None:
    if call.checkout and call.has_store and call.event.is_last and call.pid:
        background.start("kcpgit.hooks.last_turn", call.event.session, cwd=call.checkout.root)
    _commit_edits(call)


def _commit_edits(call: Call) -> None:
    """The notice waits for the main agent's next event: text in this reply would force another turn."""
    if call.has_store and (commit := call.store.commit(agent=call.event.agent, automatic=True).commit):
        call.session.postpone([_COMMITTED.format(what="the edits under agent-memory/", commit=commit)], for_main=True)


def _digest(store: "Store", checkout: "Checkout", session: str) -> str:
    """Returns the commit, if one was made."""
    found = digest.build(checkout, session, store.settings)
    commit = store.save_digest(session, found.content, **found.fields).commit if found else ""
    ended_sessions.mark_done(checkout, session)
    return commit
